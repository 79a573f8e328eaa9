#include <utility>
#include "commands/rows.h"
#include "engine/unpack.h"
#include "os/file_trees.h"
#include "os/paths.h"

namespace cliscript::commands {
namespace {

using os::FileKind;

Outcome make_directories(State& state, const Call& call) {
  for (const auto& name : call.operands) os::make_directories(state.get_files().resolve_writable_path(name));
  return Outcome::pass();
}

Outcome remove_paths(State& state, const Call& call) {
  // All are checked first, and each again in its turn, when an earlier one may have taken a link away.
  for (const auto& name : call.operands) static_cast<void>(state.get_files().resolve_entry_path(name));
  for (const auto& name : call.operands) os::remove_tree(state.get_files().resolve_entry_path(name));
  return Outcome::pass();
}

Outcome move_path(State& state, const Call& call) {
  auto& files = state.get_files();
  const std::string& source = call.operands[0];
  const std::string& destination = call.operands[1];
  state.get_provenance().get_baselines().record_move(
      files.resolve_path(source), files.resolve_path(destination),
      [&] { os::rename_path(files.resolve_entry_path(source), files.resolve_entry_path(destination)); });
  return Outcome::pass();
}

Outcome copy_paths(State& state, const Call& call) {
  const std::string& destination = call.operands.back();
  const auto sources = std::span(call.operands).first(call.operands.size() - 1);
  const bool into_directory =
      os::get_file_info(state.get_files().resolve_path(destination)).kind == FileKind::directory;
  if (sources.size() > 1 && !into_directory)
    throw os::FileError("copy several files to", state.get_files().resolve_path(destination),
                        "it is not a directory");
  for (const auto& name : sources) {
    const std::string from = state.get_files().resolve_path(name);
    const std::string to = state.get_files().resolve_writable_path(
        into_directory ? os::join_path(destination, os::get_base_name(from)) : destination,
        engine::WriteKind::replace);
    const bool is_output = state.get_files().get_stream(name) != nullptr;
    const os::FileInfo info = is_output ? os::FileInfo{.mode = os::kNewFileMode} : os::get_file_info(from);
    if (info.kind == FileKind::directory) {
      engine::copy_directory(state, from, to);
    } else if (is_output || !os::is_same_file(from, to)) {
      const os::Reader read = state.get_files().open_source(name).open();
      os::copy_all(read, os::open_for_writing(to, false, info.mode), state.get_cancellation_check());
    }
    if (is_output) continue;
    const bool is_external = !os::is_within(state.get_workspace().get_root(), from);
    state.get_provenance().get_baselines().record_copy(from, to, is_external);
  }
  return Outcome::pass();
}

// For commands that change a file's attributes, which the null device's must not be.
std::vector<std::string> resolve_changeable_paths(State& state, std::span<const std::string> names) {
  std::vector<std::string> paths;
  for (const auto& name : names) {
    if (std::string path = state.get_files().resolve_writable_path(name); path != os::get_null_device())
      paths.push_back(std::move(path));
  }
  return paths;
}

unsigned read_umask(std::string_view octal) {
  return static_cast<unsigned>(parse::parse_integer(octal, "an octal mode from 0 to 777", 0, 0777, 8));
}

Outcome change_mode(State& state, const Call& call) {
  const unsigned mode = read_mode(call.operands.front());
  for (const auto& path : resolve_changeable_paths(state, std::span(call.operands).subspan(1)))
    os::set_mode(path, mode);
  return Outcome::pass();
}

Outcome change_umask(State& /*state*/, const Call& call) {
  os::set_umask(read_umask(call.operands.front()));
  return Outcome::pass();
}

// A date has a dash after its year, and an offset from now can have one only at its start.
os::FileTime read_time(std::string_view text) {
  if (text.find('-', 1) != std::string_view::npos) return parse::parse_timestamp(text);
  return std::chrono::system_clock::now() + parse::parse_signed_duration(text);
}

Outcome touch_files(State& state, const Call& call) {
  const os::FileTime time = read_time(call.get_flag("mtime").value_or("0"));
  for (const auto& path : resolve_changeable_paths(state, call.operands)) {
    if (os::get_file_info(path).kind == FileKind::missing) os::write_file(path, "");
    os::set_modification_time(path, time);
  }
  return Outcome::pass();
}

void validate_link(const Call& call, const Dialect& /*dialect*/) {
  if (call.operands[1] != "->") throw_script_error("a link needs -> between the name and the target");
}

Outcome make_link(State& state, const Call& call) {
  os::make_link(state.get_files().resolve_entry_path(call.operands[0]), call.operands[2]);
  return Outcome::pass();
}

Outcome make_hard_link(State& state, const Call& call) {
  const std::string& target = call.operands[2];
  const std::string real_target = os::resolve_symlinks(state.get_files().resolve_path(target));
  state.get_workspace().require_inside(target, real_target);
  if (const FileKind kind = os::get_file_info(real_target).kind; kind != FileKind::regular)
    throw os::FileError("link to", real_target,
                        kind == FileKind::missing ? "no such file" : "it is not a regular file");
  os::make_hard_link(state.get_files().resolve_entry_path(call.operands[0]), real_target);
  return Outcome::pass();
}

}  // namespace

CommandList make_file_commands() {
  return {
      {.name = "mkdir",
       .operands = {{"DIR", Kind::path, Count::one_or_more}},
       .summary = "create directories and their parents",
       .run = make_directories,
       .in_testscript = true},
      {.name = "rm",
       .operands = {{"PATH", Kind::any_path, Count::one_or_more}},
       .summary = "remove files, links and whole directories, if they are there",
       .run = remove_paths,
       .in_testscript = true},
      {.name = "mv",
       .operands = {{"OLD", Kind::path}, {"NEW", Kind::path}},
       .summary = "rename a file, link or directory",
       .run = move_path,
       .in_testscript = true},
      {.name = "cp",
       .operands = {{"SOURCE", Kind::path, Count::one_or_more}, {"TARGET", Kind::path}},
       .summary = "copy output, files or directories",
       .run = copy_paths,
       .in_testscript = true},
      {.name = "chmod",
       .operands = {{"OCTAL", Kind::text, Count::one, validate_with<read_mode>},
                    {"PATH", Kind::path, Count::one_or_more}},
       .summary = "set permissions",
       .run = change_mode,
       .in_testscript = true},
      {.name = "umask",
       .operands = {{"OCTAL", Kind::text, Count::one, validate_with<read_umask>}},
       .summary = "set the permissions that new files lack; a script starts with 022",
       .run = change_umask},
      {.name = "symlink",
       .operands = {{"NAME", Kind::path}, {"->"}, {"TARGET", Kind::link_target}},
       .summary = "create a symbolic link",
       .run = make_link,
       .validate = validate_link,
       .in_testscript = true},
      {.name = "hardlink",
       .operands = {{"NAME", Kind::path}, {"->"}, {"TARGET", Kind::path}},
       .summary = "create a hard link to one of the script's own files",
       .run = make_hard_link,
       .validate = validate_link},
      {.name = "touch",
       .flags = {{"mtime", "TIME", validate_with<read_time>}},
       .operands = {kFiles},
       .summary =
           "create files, and set their time: to now, to an offset such as -1h, or to 2020-01-02T03:04:05Z",
       .run = touch_files,
       .strict_flags = true},
  };
}

}  // namespace cliscript::commands
