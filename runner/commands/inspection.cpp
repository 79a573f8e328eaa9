#include <algorithm>
#include <array>

#include <format>
#include "base/quoting.h"
#include "base/strings.h"
#include "commands/rows.h"
#include "os/file_trees.h"
#include "os/paths.h"
#include "text/excerpt.h"

namespace cliscript::commands {
namespace {

using os::FileKind;

Outcome make_missing_failure(const std::string& name, const std::string& path) {
  return Outcome::from_check(false, std::format("{} does not exist", name), [path](Diagnostic& diagnostic) {
    if (os::get_link_info(path).kind == FileKind::link) {
      diagnostic.reason += std::format(": it is a link to the missing {}", os::read_link(path));
    } else if (os::get_file_info(os::get_parent_path(path)).kind == FileKind::directory) {
      std::vector<std::string> names;
      os::walk_tree(os::get_parent_path(path), [&names](const std::string& entry, FileKind) {
        if (entry != ".tmp") names.push_back(entry);
        return false;
      });
      diagnostic.notes.push_back(
          os::get_parent_path(path) +
          (names.empty() ? " is empty" : std::format(" holds: {}", text::clip_line(join(names, ", "), 300))));
    }
  });
}

constexpr auto kFileTypes = std::to_array<std::string_view>({"file", "directory", "symlink", "fifo"});

std::string_view read_file_type(std::string_view name) {
  if (!std::ranges::contains(kFileTypes, name))
    throw_script_error("{} is not a type; write file, directory, symlink or fifo", quote(name));
  return name;
}

std::string_view get_file_type(const os::FileInfo& info) {
  if (info.kind == FileKind::regular) return "file";
  if (info.kind == FileKind::directory) return "directory";
  if (info.kind == FileKind::link) return "symlink";
  return info.is_fifo ? "fifo" : "device or socket";
}

std::size_t read_link_count(std::string_view text) {
  return parse::parse_integer(text, "a number of links, from 1 up", 1, engine::kAny);
}

std::string format_file_size(const os::FileInfo& info) {
  return std::format("{} {}", info.size, info.size == 1 ? "byte" : "bytes");
}

void require_file_with_size(const std::string& name, const os::FileInfo& info) {
  if (info.kind == FileKind::regular) return;
  throw os::FileError("read the size of", name,
                      info.kind == FileKind::missing ? "no such file" : "it is not a regular file");
}

Outcome check_attributes(const Call& call, const std::string& name, const os::FileInfo& info) {
  std::vector<std::string> attributes;
  if (const auto type = call.get_flag("type")) {
    attributes.push_back(std::format("type {}", get_file_type(info)));
    if (get_file_type(info) != *type)
      return Outcome::fail(std::format("{} has {}, not {}", name, attributes.back(), *type));
  }
  if (const auto count = call.get_flag("links")) {
    attributes.push_back(format_count(static_cast<std::size_t>(info.link_count), "hard link", "hard links"));
    if (info.link_count != read_link_count(*count))
      return Outcome::fail(std::format("{} has {}, not {}", name, attributes.back(), *count));
  }
  if (const auto mode = call.get_flag("mode")) {
    const unsigned expected = read_mode(*mode);
    // A directory may have inherited its set-group-id bit from wherever the work directory lies.
    const unsigned inherited = info.kind == FileKind::directory ? os::kSetGroupIdBit & ~expected : 0;
    const unsigned found = (info.mode | info.special_mode) & ~inherited;
    attributes.push_back(std::format("mode {:03o}", found));
    if (((expected ^ found) & os::get_supported_mode_bits()) != 0)
      return Outcome::fail(std::format("{} has {}, not {}", name, attributes.back(), *mode));
  }
  if (const auto size = call.get_flag("size")) {
    const auto [min_size, max_size] = parse::parse_size_range(*size);
    require_file_with_size(name, info);
    attributes.push_back(format_file_size(info));
    if (info.size < min_size || info.size > max_size)
      return Outcome::fail(std::format("{} has {}, not {}", name, attributes.back(), *size));
  }
  return Outcome::pass(std::format("{} unexpectedly has {}", name, join(attributes, " and ")));
}

Outcome check_one_exists(State& state, const Call& call, const std::string& name) {
  const bool requires_directory = engine::names_directory(name);
  const std::string path = requires_directory ? os::make_absolute(state.get_scope().directory, name)
                                              : state.get_files().resolve_readable_path(name);
  // Under !, a dangling link counts: it is there.
  const bool has_attributes =
      call.has_flag("mode") || call.has_flag("size") || call.has_flag("type") || call.has_flag("links");
  const os::FileInfo info =
      (call.has_flag("type") || (call.is_negated() && !has_attributes)) && !requires_directory
          ? os::get_link_info(path)
          : os::get_file_info(path);
  if (info.kind == FileKind::missing) return make_missing_failure(name, path);
  if (requires_directory && info.kind != FileKind::directory)
    return Outcome::fail(std::format("{} is not a directory", name));
  if (has_attributes) {
    Outcome outcome = check_attributes(call, name, info);
    if (!outcome.has_passed() || call.is_negated()) return outcome;
  }
  if (call.is_negated()) return Outcome::pass(std::format("{} unexpectedly exists", name));
  if (call.has_flag("readonly") && (info.mode & os::kWriteBits) != 0)
    return Outcome::fail(std::format("{} exists, but is writable", name));
  const bool runs = info.kind == FileKind::directory || !call.has_flag("exec") ||
                    process::find_executable(path, state.get_scope().variables) == path;
  return Outcome::from_check(runs, std::format("{} exists, but is not executable", name));
}

// `! exists` asks that none exist, so what the engine then negates is that any does.
Outcome check_exists(State& state, const Call& call) {
  const bool needs_only_one = call.is_negated() && !state.get_settings().dialect.negates_whole_checks;
  Outcome outcome;
  for (const auto& name : call.operands) {
    outcome = check_one_exists(state, call, name);
    if (outcome.has_passed() == needs_only_one) break;
  }
  return outcome;
}

os::FileTime get_modification_time(const std::string& path) {
  const os::FileInfo info = os::get_file_info(path);
  if (info.kind == FileKind::missing) throw os::FileError("read the time of", path, "no such file");
  return info.modified;
}

Outcome check_newer(State& state, const Call& call) {
  const auto difference = get_modification_time(state.get_files().resolve_path(call.operands[0])) -
                          get_modification_time(state.get_files().resolve_path(call.operands[1]));
  const std::string gap = parse::format_duration(std::chrono::abs(difference));
  if (difference.count() > 0)
    return Outcome::pass(std::format("{} is newer than {}, by {}", call.operands[0], call.operands[1], gap));
  return Outcome::fail(std::format(
      "{} is not newer than {}{}", call.operands[0], call.operands[1],
      difference.count() == 0 ? ": their times are equal" : std::format(": it is older by {}", gap)));
}

Outcome check_larger(State& state, const Call& call) {
  const auto get_sized_info = [&state](const std::string& name) {
    const os::SharedBytes output = state.get_files().get_stream(name);
    const os::FileInfo info = output ? os::FileInfo{.kind = FileKind::regular, .size = output->size()}
                                     : os::get_file_info(state.get_files().resolve_path(name));
    require_file_with_size(name, info);
    return info;
  };
  const os::FileInfo a = get_sized_info(call.operands[0]);
  const os::FileInfo b = get_sized_info(call.operands[1]);
  return Outcome::from_check(
      a.size > b.size, std::format("{} ({}) is {}larger than {} ({})", call.operands[0], format_file_size(a),
                                   a.size > b.size ? "" : "not ", call.operands[1], format_file_size(b)));
}

os::Content list_tree(State& state, const Call& call) {
  const std::string directory = os::resolve_symlinks(
      state.get_files().resolve_path(call.operands.empty() ? "." : call.operands.front()));
  const std::string temp = state.get_workspace().get_temp_directory();
  std::vector<std::string> lines;
  os::walk_tree(directory, [&](const std::string& name, FileKind kind) {
    state.get_deadline().check();
    if (kind == FileKind::directory && os::make_absolute(directory, name) == temp) return false;
    std::string& line = lines.emplace_back(name);
    if (kind == FileKind::link) line += " -> " + os::read_link(os::join_path(directory, name));
    line += kind == FileKind::directory ? "/\n" : "\n";
    return true;
  });
  std::ranges::sort(lines);
  return os::Content::from_bytes(os::share_bytes(join(lines, "")));
}

os::Content join_files(State& state, const Call& call) {
  os::Content content;
  for (const auto& name : call.operands) content.append(state.get_files().open_file(name));
  return content;
}

}  // namespace

CommandList make_inspection_commands() {
  const std::vector<engine::Operand> two_files{{"A", Kind::path}, {"B", Kind::path}};
  return {
      {.name = "exists",
       .flags = {{"readonly"},
                 {"exec"},
                 {"mode", "OCTAL", validate_with<read_mode>},
                 {"type", "TYPE", validate_with<read_file_type>},
                 {"links", "N", validate_with<read_link_count>},
                 {"size", "SIZE", validate_with<parse::parse_size_range>}},
       .operands = {{"PATH", Kind::any_path, Count::one_or_more}},
       .summary = "check that each path exists; with !, that none does. SIZE may be MIN..MAX",
       .role = Role::check,
       .run = check_exists,
       .in_testscript = true},
      {.name = "newer",
       .operands = two_files,
       .summary = "check that A was modified later than B",
       .role = Role::check,
       .run = check_newer},
      {.name = "larger",
       .operands = two_files,
       .summary = "check that A has more bytes than B",
       .role = Role::check,
       .run = check_larger},
      {.name = "tree",
       .operands = {{"DIR", Kind::path, Count::optional}},
       .summary = "list all that is below a directory into stdout, a pipe or a file",
       .produce = list_tree,
       .strict_flags = true},
      {.name = "cat",
       .operands = {kFiles},
       .summary = "put files into stdout, a pipe or a file",
       .produce = join_files},
  };
}

}  // namespace cliscript::commands
