#include "update/golden_location.h"

#include <algorithm>
#include <format>

#include "base/quoting.h"
#include "base/strings.h"
#include "os/file_trees.h"
#include "os/paths.h"
#include "parse/txtar.h"

namespace cliscript::update {

namespace {

[[noreturn]] void throw_not_a_golden(const std::string& path) {
  throw UpdateError(
      std::format("{} is neither an unchanged section of the script nor a file under $SCRIPT_DIR",
                  os::get_base_name(path)));
}

bool is_golden_file(engine::State& state, const std::string& path, const std::string& real_path) {
  const std::string script_directory = state.get_script().get_directory();
  const std::string& root = state.get_workspace().get_root();
  const bool is_beside_script = (os::is_within(script_directory, path) && !os::is_within(root, path)) ||
                                os::is_within(script_directory, real_path);
  const os::FileKind kind = os::get_file_info(real_path).kind;
  return is_beside_script && !os::is_within(root, real_path) &&
         (kind == os::FileKind::regular || kind == os::FileKind::missing) &&
         real_path != os::find_real_path(state.get_script().get_path());
}

GoldenLocation locate_new_section(engine::State& state, const std::string& real_path) {
  const auto& unpacked = state.get_provenance().find_extensible_unpack();
  const std::string& work_directory = state.get_workspace().get_work_directory();
  if (!unpacked || !os::is_within(work_directory, real_path)) throw_not_a_golden(real_path);
  const std::string directory = os::resolve_symlinks(unpacked->directory);
  const bool is_below = os::is_within(directory, real_path);
  // Variables are expanded in a section's name.
  const std::string name =
      (is_below ? "" : "$WORK/") +
      replace_all(make_relative_name(is_below ? directory : work_directory, real_path), "$", "$$");
  if (!is_valid_section_name(name))
    throw UpdateError(std::format("a section cannot be named {}", quote(name)));
  if (std::ranges::contains(state.get_script().get_directives().axes, name, &parse::Axis::table))
    throw UpdateError(std::format("{} is the name of a table; rename the table or the golden", quote(name)));
  return {.kind = GoldenLocation::Kind::section, .name = name, .path = real_path, .unpack = unpacked->unpack};
}

// The number of steps before `line` that are Unpack steps, or else that are not.
std::size_t count_earlier_steps(const engine::State& state, std::size_t line, bool is_unpack) {
  return static_cast<std::size_t>(
      std::ranges::count_if(state.get_script().get_document().steps, [&](const parse::Step& step) {
        return step.line < line && (step.get_unpack() != nullptr) == is_unpack;
      }));
}

}  // namespace

GoldenLocation locate_section(const engine::State& state, const parse::Section& section,
                              const std::string& real_path) {
  GoldenLocation location{.kind = GoldenLocation::Kind::section,
                          .name = std::string(section.name),
                          .path = real_path,
                          .section = &section};
  for (const parse::Step& step : state.get_script().get_document().steps) {
    if (step.get_unpack() == nullptr) continue;
    for (const parse::Section& other : step.get_unpack()->sections) {
      if (other.line < section.line && other.name == section.name) ++location.index;
    }
  }
  return location;
}

GoldenLocation locate_inline_golden(const engine::State& state, const parse::Step& step) {
  return {.kind = GoldenLocation::Kind::transcript,
          .name = std::format("line {}", step.line),
          .index = count_earlier_steps(state, step.line, false)};
}

GoldenLocation locate_directory(engine::State& state, const std::string& real_path) {
  const std::string& root = state.get_workspace().get_root();
  if (!os::is_within(root, real_path)) return {.name = real_path, .path = real_path};
  // Each block of a Markdown file may add sections to the directory.
  return {.kind = GoldenLocation::Kind::section,
          .name = real_path.substr(root.size()) + '/',
          .path = real_path,
          .index = count_earlier_steps(state, state.get_position().trace.front().line, true)};
}

bool is_valid_section_name(const std::string& name) {
  return !name.contains('\n') && parse::parse_marker(std::format("-- {} --", name)) == name;
}

std::string make_relative_name(const std::string& directory, const std::string& path) {
  std::string name = path.substr(directory.size() + (directory.ends_with(os::get_path_separator()) ? 0 : 1));
  std::ranges::replace(name, os::get_path_separator(), '/');
  return name;
}

GoldenLocation locate_golden(engine::State& state, const std::string& path,
                             const std::optional<os::Content>& content) {
  const std::string real_path = os::resolve_symlinks(path);
  if (const parse::Section* section = state.get_provenance().find_section(real_path)) {
    const bool is_unchanged = content && engine::has_text(*content, section->content);
    if (!is_unchanged && !(content && engine::has_text(*content, parse::unquote_section(section->content))))
      throw_not_a_golden(path);
    GoldenLocation location = locate_section(state, *section, real_path);
    location.is_quoted = !is_unchanged;
    return location;
  }
  const auto suite_directory = state.get_scope().variables.get("SUITE_DIR");
  if (state.get_settings().suite.is_configured() && suite_directory &&
      os::is_within(*suite_directory, real_path)) {
    throw UpdateError(
        std::format("{} is under $SUITE_DIR, which is removed after the run; edit the suite setup, or move "
                    "the golden into the test",
                    os::get_base_name(path)));
  }
  if (is_golden_file(state, path, real_path)) return {.name = real_path, .path = real_path};
  if (content) throw_not_a_golden(path);
  return locate_new_section(state, real_path);
}

}  // namespace cliscript::update
