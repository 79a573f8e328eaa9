#include "os/programs.h"

#include "base/strings.h"
#include "os/file_trees.h"
#include "os/paths.h"
#include "os/windows/command_line.h"
#include "os/windows/file_access.h"

namespace cliscript::os {
namespace {

// Directories on PATH that this user may not enter are no error.
bool is_file(const std::string& path) {
  const DWORD attributes = GetFileAttributesW(to_long_path(path).c_str());
  return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) == 0;
}

}  // namespace

std::optional<std::string> find_executable(const std::string& path, const std::string& extensions) {
  if ((has_program_extension(path) || has_program_extension(path, extensions)) && is_file(path)) return path;
  for (const auto& extension :
       split(to_lowercase(extensions.empty() ? kProgramExtensions : extensions), ';')) {
    if (!extension.empty() && is_file(path + extension)) return path + extension;
  }
  return std::nullopt;
}

std::string get_program_suffix() { return ".exe"; }

// A symbolic link needs a privilege, and a hard link to the runner cannot be removed while the runner runs.
void make_program_alias(const std::string& path, const std::string& target) {
  if (CopyFileW(to_long_path(target).c_str(), to_long_path(path).c_str(), FALSE) == FALSE)
    throw_file_error("write", path);
}

// A copy would lose the DLLs and data beside the program.
SpawnOptions prepare_renamed_launch(const std::string& path, const std::string& name,
                                    const std::string& /*directory*/) {
  return {.command = {path}, .argv0 = join_path(get_parent_path(path), name)};
}

std::string get_invocation_path(const std::string& /*first_argument*/) {
  return strip_long_prefix(
      read_growing_string([](wchar_t* text, DWORD size) { return GetModuleFileNameW(nullptr, text, size); }));
}

int propagate_exit_status(const ProxyResult& result) { return result.raw_status; }
ProcessId get_process_id() { return static_cast<ProcessId>(GetCurrentProcessId()); }
ProcessId get_process_group_id() { return 0; }

// Job objects attribute processes to scripts, and a write to a closed pipe raises no signal.
std::optional<ProxyResult> detach_from_inherited_children() { return std::nullopt; }
void hand_off_input(const std::string& /*socket_path*/) {}

// Windows has neither exec nor valgrind.
bool hand_off_process(const std::string& /*socket_path*/, const std::string& /*tag*/) { return false; }
bool is_only_process_under_valgrind() { return false; }

// Debuggers are not supported on Windows.
void allow_debugger(ProcessId /*parent*/) {}
void replace_process(const SpawnOptions& /*options*/) {
  throw ProcessError("a debugger cannot be used on Windows");
}
void save_input(const std::string& /*path*/, std::chrono::milliseconds /*timeout*/) {}

}  // namespace cliscript::os
