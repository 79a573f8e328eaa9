#include <fcntl.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#elifdef __FreeBSD__
#include <sys/auxv.h>
#endif

#include <array>
#include <climits>
#include <cstdint>

#include "os/files.h"
#include "os/posix/kernel.h"
#include "os/process.h"

namespace cliscript::os {

Pipe make_pipe() {
  std::array<int, 2> ends{};
  check_result(pipe(ends.data()), "create a pipe");
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  return {.read = Descriptor(ends[0]), .write = Descriptor(ends[1])};
}

void set_inherited_close_on_exec() {
  for (int number = get_descriptor_limit(); number-- > 3;) fcntl(number, F_SETFD, FD_CLOEXEC);
}

void close_all_except(int kept_descriptor) {
  for (int number = get_descriptor_limit(); number-- > 0;) {
    if (number != kept_descriptor) close(number);
  }
}

std::string get_exec_path() {
  std::array<char, PATH_MAX> path{};
#ifdef __APPLE__
  std::uint32_t size = PATH_MAX;
  _NSGetExecutablePath(path.data(), &size);
#elifdef __FreeBSD__
  elf_aux_info(AT_EXECPATH, path.data(), PATH_MAX);
#endif
  return path.data();
}

// POSIX has no equivalent of the following.
void enlarge_pipe_buffer(const Descriptor& /*pipe*/) {}
Descriptor reopen_pipe_end(int /*original*/, PipeEnd /*end*/) { return {}; }
bool is_original_end_open(const Descriptor& /*reopened*/, PipeEnd /*end*/) { return true; }
Pipe make_group_kill_pipe(pid_t /*group*/) { return {}; }
Descriptor make_handoff_socket() { return {}; }
Descriptor open_own_pidfd() { return {}; }
std::optional<int> read_pidfd_wait_status(const Descriptor& /*pidfd*/) { return std::nullopt; }
pid_t create_hidden_zombie() { return -1; }
void reap_hidden_zombie(pid_t /*zombie*/) {}
void become_subreaper() {}
void stop_being_subreaper() {}
void set_parent_death_signal(int /*signal*/) {}
void set_ptracer(pid_t /*parent*/) {}
std::vector<Descendant> find_descendants() { return {}; }
std::vector<RunningProgram> list_descendants() { return {}; }
bool is_stopped(pid_t /*process*/) { return true; }
bool is_zombie(pid_t /*process*/) { return false; }
void reset_process_name() {}

// True of macOS and the BSDs.
bool echoes_end_of_file() { return true; }

std::uint64_t get_inherited_peak_bytes() { return 0; }

// Valgrind hides its options on these systems, so ctest's defaults are assumed.
std::vector<std::string> get_valgrind_command_line() { return {"valgrind", "-q", "--leak-check=yes"}; }

bool shadow_files(const std::map<std::string, std::string>& /*replacements*/) { return false; }

}  // namespace cliscript::os
