#include "engine/unpack.h"

#include <unordered_map>

#include <algorithm>
#include <span>

#include <format>
#include <utility>
#include "base/quoting.h"
#include "os/file_trees.h"
#include "os/paths.h"

namespace cliscript::engine {
namespace {

// Resolves each directory once, not once per file.
class SectionResolver {
 public:
  explicit SectionResolver(State& state) : state_(state) {}

  // Where the section's file will land.
  std::string resolve_section(const parse::Section& section) {
    const std::string name = state_.get_scope().variables.expand(section.name);
    if (name.contains('\0')) throw_script_error("a section's name contains a NUL byte");
    validate_directory_section(section);
    const std::string path = state_.get_files().resolve_path(name);
    const auto [entry, is_new] = directories_.try_emplace(os::get_parent_path(path));
    Directory& directory = entry->second;
    if (is_new) {
      directory.real_path = os::resolve_symlinks(entry->first);
      directory.exists = os::get_file_info(directory.real_path).kind == os::FileKind::directory;
    }
    std::string real_path = os::join_path(directory.real_path, os::get_base_name(path));
    const os::FileInfo info = directory.exists ? os::get_link_info(real_path) : os::FileInfo();
    if (info.kind == os::FileKind::link) real_path = os::resolve_symlinks(real_path);
    state_.get_workspace().require_inside(name, real_path);
    static_cast<void>(state_.get_workspace().find_hard_links(name, real_path, info));
    const auto [first, is_first] = lines_.try_emplace(os::normalize_case(real_path), section.line);
    if (!is_first && !state_.get_settings().dialect.later_section_wins)
      throw_script_error(format_duplicate_section_error(name, first->second));
    return real_path;
  }

 private:
  struct Directory {
    std::string real_path;
    bool exists = false;
  };
  State& state_;
  std::unordered_map<std::string, Directory> directories_;
  std::unordered_map<std::string, std::size_t> lines_;
};

// The last of `real_paths` exists already. On a case-insensitive file system, an earlier section may have
// created it under another spelling.
void reject_case_collision(std::span<const std::string> real_paths, const Sections& sections) {
  const std::string& last = real_paths.back();
  const auto is_alike = [](char a, char b) {
    return a == b || (a | ' ') == (b | ' ') || (a & b & '\x80') != 0;
  };
  for (std::size_t index = 0; index + 1 < real_paths.size(); ++index) {
    const std::string& earlier = real_paths[index];
    if (earlier == last || !std::ranges::equal(last, earlier, is_alike)) continue;
    if (!os::is_same_file(earlier, last)) continue;
    throw_script_error("this file system ignores case, so this section would overwrite {} from line {}",
                       quote(sections[index]->name), sections[index]->line);
  }
}

// Creates the last of `real_paths`. Its parent directory must exist.
void create_last_section(std::span<const std::string> real_paths, const Sections& sections,
                         SectionBaselines& baselines) {
  const parse::Section& section = *sections[real_paths.size() - 1];
  if (names_directory(section.name)) {
    os::make_directories(real_paths.back());
    return baselines.record_directory_section(real_paths.back());
  }
  if (!os::create_file(real_paths.back(), section.content)) {
    reject_case_collision(real_paths, sections);
    os::write_file(real_paths.back(), section.content);
  }
  baselines.record_section(real_paths.back(), section.content);
}

}  // namespace

void validate_directory_section(const parse::Section& section) {
  if (names_directory(section.name) && section.content.find_first_not_of('\n') != std::string_view::npos) {
    throw_script_error("the section {} names a directory, but has content; remove the content or the slash",
                       quote(section.name));
  }
}

void Unpacker::reject_replacement(const Script& script, const parse::Section& section,
                                  const std::string& real_path) const {
  const auto found = owners_.find(os::normalize_case(real_path));
  if (found == owners_.end()) return;
  const Script* owner = found->second.script;
  const parse::Section* earlier = found->second.section;
  const auto is_caller = [owner](const Location& location) { return location.file == owner->get_name(); };
  if (owner == &script || earlier->content == section.content ||
      std::ranges::none_of(state_.get_position().trace, is_caller))
    return;
  throw_script_error("the section {} would replace the caller's, from {}:{}; rename one of them",
                     quote(section.name), owner->get_name(), earlier->line);
}

void Unpacker::unpack(const Script& script, const parse::Unpack& unpack, bool is_command_file) {
  const Case& table_case = state_.get_case();
  Sections sections = table_case.sections != nullptr && &script == &state_.get_script()
                          ? *table_case.sections
                          : script.get_tables().select_sections(unpack, table_case.row_names);
  SectionResolver resolver(state_);
  std::vector<std::string> real_paths;
  real_paths.reserve(sections.size());
  for (const parse::Section* section : sections) {
    state_.get_position().trace.back().line = section->line;
    real_paths.push_back(resolver.resolve_section(*section));
    if (is_command_file) reject_replacement(script, *section, real_paths.back());
  }
  std::string created_directory = state_.get_workspace().get_work_directory();
  for (std::size_t index = 0; index < sections.size(); ++index) {
    state_.get_position().trace.back().line = sections[index]->line;
    state_.get_deadline().check();
    try {
      if (std::string directory = os::get_parent_path(real_paths[index]); directory != created_directory)
        os::make_directories(created_directory = std::move(directory));
      create_last_section(std::span(real_paths).first(index + 1), sections,
                          state_.get_provenance().get_baselines());
    } catch (const os::FileError& error) {
      // A clash between a file and a directory is the script's fault; a full disk is not.
      const auto kind = os::get_file_info(error.get_path()).kind;
      const bool is_file = error.get_path() == real_paths[index] && !names_directory(sections[index]->name);
      if (kind == (is_file ? os::FileKind::directory : os::FileKind::regular))
        throw_script_error(error.what());
      throw_fatal(error.what());
    }
    if (!state_.get_settings().command_files.empty()) {
      // A command file's copy of its caller's section leaves that the caller's.
      Owner& owner =
          owners_.try_emplace(os::normalize_case(real_paths[index]), Owner{&script, sections[index]})
              .first->second;
      if (owner.section->content != sections[index]->content) owner = {&script, sections[index]};
    }
  }
  if (&script == &state_.get_script())
    state_.get_provenance().record_unpack({.unpack = &unpack,
                                           .directory = state_.get_scope().directory,
                                           .sections = std::move(sections),
                                           .real_paths = std::move(real_paths)});
}

std::string format_duplicate_section_error(std::string_view name, std::size_t first_line) {
  return std::format("a second section named {}; the first is on line {}", quote(name), first_line);
}

void copy_input_directory(State& state) {
  const std::string& name = state.get_script().get_document().input_directory;
  if (name.empty()) return;
  const std::string directory = os::join_path(state.get_script().get_directory(), os::get_base_name(name));
  if (os::get_file_info(directory).kind == os::FileKind::directory)
    copy_directory(state, directory, state.get_files().resolve_writable_path("."), ".keep");
}

void copy_directory(State& state, const std::string& from, const std::string& to,
                    std::string_view skipped_file_name) {
  if (os::is_within(os::resolve_symlinks(from), os::resolve_symlinks(to)))
    throw os::FileError("copy", from, "a directory cannot be copied into itself");
  // In a new directory nothing can lead elsewhere, so its entries need no check.
  const bool is_new = os::make_directory(to);
  os::walk_tree(from, [&](const std::string& name, os::FileKind kind) {
    state.get_deadline().check();
    const std::string source = os::join_path(from, name);
    const std::string target = os::join_path(to, name);
    if (kind == os::FileKind::link) {
      os::make_link(state.get_files().resolve_entry_path(target), os::read_link(source));
    } else if (kind == os::FileKind::directory) {
      os::make_directories(is_new ? target : state.get_files().resolve_writable_path(target));
    } else if (os::get_base_name(source) != skipped_file_name) {
      const std::string copy =
          is_new ? target : state.get_files().resolve_writable_path(target, WriteKind::replace);
      os::copy_file(source, copy, state.get_cancellation_check());
      if (const auto text = state.get_files().get_overlay().find_text(source))
        os::write_file(copy, text->view());
    }
    return true;
  });
}

}  // namespace cliscript::engine
