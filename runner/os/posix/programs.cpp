#include "os/programs.h"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/strings.h"
#include "os/file_trees.h"
#include "os/paths.h"
#include "os/posix/kernel.h"
#include "os/posix/valgrind.h"
#include "os/system.h"

namespace cliscript::os {
namespace {

bool poll_stdin(std::chrono::milliseconds timeout) {
  pollfd input{.fd = 0, .events = POLLIN, .revents = 0};
  return poll(&input, 1, static_cast<int>(timeout.count())) > 0 && input.revents != POLLNVAL;
}

}  // namespace

std::optional<std::string> find_executable(const std::string& path, const std::string& /*extensions*/) {
  struct stat info{};
  const bool is_executable =
      stat(path.c_str(), &info) == 0 && S_ISREG(info.st_mode) && access(path.c_str(), X_OK) == 0;
  return is_executable ? std::optional(path) : std::nullopt;
}

std::string get_program_suffix() { return ""; }

void make_program_alias(const std::string& path, const std::string& target) { make_link(path, target); }

// A symlink also works for a #! script and under an emulator, both of which replace argv[0].
SpawnOptions prepare_renamed_launch(const std::string& path, const std::string& name,
                                    const std::string& directory) {
  make_directory(directory);
  make_link(join_path(directory, name), path);
  return {.command = {join_path(directory, name)}};
}

std::string get_invocation_path(const std::string& first_argument) {
  // Valgrind searches PATH itself, and reports only the name.
  std::string path = is_under_valgrind() ? "" : get_exec_path();
  if (path.empty() && !has_separator(first_argument)) {
    for (const auto& directory : split(get_environment_variable("PATH").value_or(""), ':')) {
      if (path.empty()) path = find_executable(join_path(directory, first_argument), "").value_or("");
    }
  }
  if (path.empty()) path = first_argument;
  return get_root_length(path) > 0 ? path : join_path(get_current_directory(), path);
}

void allow_debugger(ProcessId parent) { set_ptracer(static_cast<pid_t>(parent)); }
ProcessId get_process_id() { return getpid(); }
ProcessId get_process_group_id() { return getpgrp(); }

void save_input(const std::string& path, std::chrono::milliseconds timeout) {
  // The input may be a device that never ends.
  constexpr std::uint64_t kMaxSavedBytes = std::uint64_t{1} << 30U;
  const Reader read = open_stream("-");
  std::uint64_t saved_bytes = 0;
  const auto read_available = [&](std::span<char> buffer) {
    const std::size_t count = saved_bytes < kMaxSavedBytes && poll_stdin(timeout) ? read(buffer) : 0;
    saved_bytes += count;
    return count;
  };
  copy_all(read_available, open_for_writing(path, false));
}

}  // namespace cliscript::os
