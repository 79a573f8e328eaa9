#include <fcntl.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstddef>
#include <cstdio>
#include <format>
#include <map>
#include <memory>
#include <utility>

#include "base/numbers.h"
#include "base/strings.h"
#include "os/file_trees.h"
#include "os/posix/kernel.h"
#include "os/process.h"

namespace cliscript::os {
namespace {

// Keeps the user's own ids, and gains the right to mount.
bool enter_user_namespace() {
  const auto write_setting = [](const char* path, std::string_view text) {
    const Descriptor file(open(path, O_WRONLY | O_CLOEXEC));
    return file && write_all(file.get(), text);
  };
  const std::string user_map = std::format("{0} {0} 1", geteuid());
  const std::string group_map = std::format("{0} {0} 1", getegid());
  return unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 && write_setting("/proc/self/setgroups", "deny") &&
         write_setting("/proc/self/uid_map", user_map) && write_setting("/proc/self/gid_map", group_map);
}

bool has_children() {
  siginfo_t ignored{};
  return waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0;
}

struct ProcessStat {
  char state = 0;
  int parent = 0;
  int group = 0;
};

// Returns zeros if `process` has exited or /proc is not mounted.
ProcessStat read_process_stat(pid_t process) {
  const Descriptor file(open(std::format("/proc/{}/stat", process).c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 256> text{};
  ProcessStat status;
  if (!file || read(file.get(), text.data(), text.size() - 1) <= 0) return status;
  // The format is "PID (NAME) STATE PARENT GROUP ...", where NAME may contain any character.
  const std::size_t name_end = std::string_view(text.data()).rfind(')');
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the kernel writes valid numbers
  std::sscanf(&text.at(name_end), ") %c %d %d", &status.state, &status.parent, &status.group);
  return status;
}

// Returns false on kernels before 5.11, or with headers that old.
bool close_descriptor_range([[maybe_unused]] unsigned first, [[maybe_unused]] unsigned last,
                            [[maybe_unused]] unsigned flags) {
#ifdef SYS_close_range
  return syscall(SYS_close_range, first, last, flags) == 0;
#else
  return false;
#endif
}

// The first version of the kernel's struct pidfd_info, which older headers lack.
struct PidfdInfo {
  static constexpr std::uint64_t kExitMask = 1U << 3U;

  std::uint64_t mask = kExitMask;
  std::array<std::uint32_t, 13> identifiers{};
  std::int32_t exit_code = 0;
};

bool query_pidfd(const Descriptor& pidfd, PidfdInfo& info) {
  // The type of ioctl()'s request differs between C libraries.
  return syscall(SYS_ioctl, pidfd.get(), _IOWR(0xFF, 11, PidfdInfo), &info) == 0;
}

// The query succeeds from Linux 6.13 on, but a running process does not show whether it will have a status.
[[maybe_unused]] bool has_pidfd_exit_status() {
  constexpr std::pair kFirstVersion(6, 15);
  utsname names{};
  uname(&names);
  std::string_view release = static_cast<const char*>(names.release);
  const int major = to_integer<int>(take_until(release, ".")).value_or(0);
  return std::pair(major, to_integer<int>(take_until(release, ".")).value_or(0)) >= kFirstVersion;
}

// A lock of an open file description lasts until its last descriptor closes. Each end uses its own byte.
struct flock make_pipe_lock(PipeEnd end, short type) {
  struct flock lock{};
  lock.l_type = type;
  lock.l_start = std::to_underlying(end);
  lock.l_len = 1;
  return lock;
}

}  // namespace

Pipe make_pipe() {
  std::array<int, 2> ends{};
  check_result(pipe2(ends.data(), O_CLOEXEC), "create a pipe");
  return {.read = Descriptor(ends[0]), .write = Descriptor(ends[1])};
}

void enlarge_pipe_buffer(const Descriptor& pipe) { fcntl(pipe.get(), F_SETPIPE_SZ, 1 << 18); }

Descriptor reopen_pipe_end(int original, PipeEnd end) {
  const struct flock lock = make_pipe_lock(end, end == PipeEnd::read ? F_RDLCK : F_WRLCK);
  if (fcntl(original, F_OFD_SETLK, &lock) != 0) return {};
  return Descriptor(open(std::format("/proc/self/fd/{}", original).c_str(),
                         (end == PipeEnd::read ? O_RDONLY : O_WRONLY) | O_NONBLOCK | O_CLOEXEC));
}

bool is_original_end_open(const Descriptor& reopened, PipeEnd end) {
  struct flock lock = make_pipe_lock(end, F_WRLCK);
  return fcntl(reopened.get(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

// Whichever end closes first raises the other's I/O signal.
Pipe make_group_kill_pipe(pid_t group) {
  Pipe pipe = make_pipe();
  for (const int end : {pipe.read.get(), pipe.write.get()}) {
    if (fcntl(end, F_SETOWN, -group) == 0 && fcntl(end, F_SETSIG, SIGKILL) == 0) fcntl(end, F_SETFL, O_ASYNC);
  }
  return pipe;
}

void set_inherited_close_on_exec() {
  constexpr unsigned kCloseOnExec = 1U << 2U;
  if (close_descriptor_range(3, ~0U, kCloseOnExec)) return;
  for (int number = get_descriptor_limit(); number-- > 3;) fcntl(number, F_SETFD, FD_CLOEXEC);
}

void close_all_except(int kept_descriptor) {
  for (int number = close_descriptor_range(static_cast<unsigned>(kept_descriptor) + 1, ~0U, 0)
                        ? kept_descriptor
                        : get_descriptor_limit();
       number-- > 0;) {
    if (number != kept_descriptor) close(number);
  }
}

std::string get_exec_path() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): getauxval returns the pointer as an integer.
  const auto* path = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  return path == nullptr ? "" : path;
}

Descriptor make_handoff_socket() {
  return Descriptor(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

Descriptor open_own_pidfd() {
#ifdef SYS_pidfd_open
  Descriptor pidfd(has_pidfd_exit_status() ? static_cast<int>(syscall(SYS_pidfd_open, getpid(), 0)) : -1);
  if (PidfdInfo info; pidfd && query_pidfd(pidfd, info)) return pidfd;
#endif
  return {};
}

std::optional<int> read_pidfd_wait_status(const Descriptor& pidfd) {
  PidfdInfo info;
  if (!query_pidfd(pidfd, info) || (info.mask & PidfdInfo::kExitMask) == 0) return std::nullopt;
  return info.exit_code;
}

// A child without an exit signal is invisible to a plain wait(). Sharing everything makes it cheap.
pid_t create_hidden_zombie() {
  alignas(std::max_align_t) static std::array<char, std::size_t{64} << 10U> stack;
  return clone([](void* /*argument*/) { return 0; }, std::to_address(stack.end()),
               CLONE_VM | CLONE_VFORK | CLONE_FILES | CLONE_FS, nullptr);
}

void reap_hidden_zombie(pid_t zombie) {
  while (waitpid(zombie, nullptr, __WALL) < 0 && errno == EINTR) {
  }
}

void become_subreaper() { prctl(PR_SET_CHILD_SUBREAPER, 1UL); }
void stop_being_subreaper() { prctl(PR_SET_CHILD_SUBREAPER, 0UL); }

void set_parent_death_signal(int signal) { prctl(PR_SET_PDEATHSIG, static_cast<unsigned long>(signal)); }

void set_ptracer(pid_t parent) { prctl(PR_SET_PTRACER, static_cast<unsigned long>(parent)); }

std::vector<Descendant> find_descendants() {
  if (!has_children() || read_process_stat(getpid()).state == 0) return {};
  std::multimap<pid_t, Descendant> children;
  for (const auto& entry : list_directory("/proc")) {
    const pid_t process = to_integer<pid_t>(entry.name).value_or(0);
    if (process <= 0) continue;
    const ProcessStat status = read_process_stat(process);
    children.emplace(status.parent, Descendant{.id = process, .group = status.group});
  }
  std::vector<Descendant> found{{.id = getpid(), .group = 0}};
  for (std::size_t next = 0; next < found.size(); ++next) {
    while (auto child = children.extract(found[next].id)) found.push_back(child.mapped());
  }
  found.erase(found.begin());
  return found;
}

std::vector<RunningProgram> list_descendants() {
  std::vector<RunningProgram> programs;
  for (const auto& [id, group] : find_descendants()) {
    try {
      programs.push_back({.id = id, .path = read_link(std::format("/proc/{}/exe", id))});
    } catch (const FileError&) {  // The process has exited or changed its user.
    }
  }
  return programs;
}

bool is_stopped(pid_t process) {
  const char state = read_process_stat(process).state;
  return state == 'T' || state == 't' || state == 0;
}

bool is_zombie(pid_t process) { return read_process_stat(process).state == 'Z'; }

void reset_process_name() { prctl(PR_SET_NAME, "(cliscript)"); }
bool echoes_end_of_file() { return false; }

// exec records the peak memory of the address space that it replaces, which after vfork is the runner's.
std::uint64_t get_inherited_peak_bytes() {
  constexpr long kNegligibleKilobytes = 16 << 10;
  rusage usage{};
  if (getrusage(RUSAGE_SELF, &usage) != 0 || usage.ru_maxrss <= kNegligibleKilobytes) return 0;
  if (read_process_stat(getpid()).state == 0) return static_cast<std::uint64_t>(usage.ru_maxrss) << 10U;
  // ru_maxrss may itself be inherited from the runner's parent.
  const Bytes status = read_file("/proc/self/status");
  std::string_view fields = status.view();
  take_until(fields, "\nVmHWM:");
  const long kilobytes = to_integer<long>(trim(take_until(fields, "kB"))).value_or(0);
  return kilobytes > kNegligibleKilobytes ? static_cast<std::uint64_t>(kilobytes) << 10U : 0;
}

std::vector<std::string> get_valgrind_command_line() {
  // Valgrind fakes /proc/self/cmdline, but not the thread's own.
  auto arguments = split(read_file("/proc/thread-self/cmdline").view(), '\0');
  arguments.erase(std::find_if(std::next(arguments.begin()), arguments.end(),
                               [](const auto& argument) { return !argument.starts_with('-'); }),
                  arguments.end());
  return arguments;
}

bool shadow_files(const std::map<std::string, std::string>& replacements) {
  // MS_SLAVE keeps the mounts from propagating to other processes.
  return (unshare(CLONE_NEWNS) == 0 || enter_user_namespace()) &&
         mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) == 0 &&
         std::ranges::all_of(replacements, [](const auto& entry) {
           return mount(entry.second.c_str(), entry.first.c_str(), nullptr, MS_BIND, nullptr) == 0;
         });
}

}  // namespace cliscript::os
