#include "os/posix/pseudoterminal.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <termios.h>

#include <csignal>
#include <cstdlib>
#include <utility>

#include "os/posix/kernel.h"

namespace cliscript::os {
namespace {

// Without the line ending. Linux's MAX_CANON and fpathconf() report 255, which is not its limit.
#ifdef __linux__
constexpr std::size_t kMaxCanonicalLineLength = 4095;
#else
constexpr std::size_t kMaxCanonicalLineLength = 1023;
#endif

[[noreturn]] void wait_for_kill() {
  while (true) pause();
}

// The job control processes are copies of the runner. Each ends by a KILL that valgrind cannot intercept, so
// that it does not report their memory as leaked.
[[noreturn]] void run_member_parent(pid_t job_group, int lifetime_pipe) {
  const pid_t member = fork();
  if (member == 0) {
    set_parent_death_signal(SIGKILL);
    wait_for_kill();
  }
  if (member > 0) setpgid(member, job_group);
  kill(getpgrp(), SIGKILL);  // The intermediate process, for which the job is waiting.
  char ignored = 0;
  while (read(lifetime_pipe, &ignored, 1) > 0) {
  }
  if (member > 0 && kill(member, SIGKILL) == 0) waitpid(member, nullptr, 0);
  kill(0, SIGKILL);
  _exit(0);
}

}  // namespace

void set_terminal_size(const Descriptor& terminal, TerminalSize size) {
  winsize window{};
  window.ws_row = static_cast<unsigned short>(size.rows);
  window.ws_col = static_cast<unsigned short>(size.columns);
  check_result(ioctl(terminal.get(), TIOCSWINSZ, &window), "set a terminal's size");
}

Pseudoterminal open_terminal(TerminalSize size) {
  constexpr std::string_view kAction = "open a terminal";
  Descriptor master(check_result(posix_openpt(O_RDWR | O_NOCTTY), kAction));
  check_result(fcntl(master.get(), F_SETFD, FD_CLOEXEC), kAction);
  check_result(grantpt(master.get()), kAction);
  check_result(unlockpt(master.get()), kAction);
  const char* name = ptsname(master.get());
  Descriptor slave(check_result(name == nullptr ? -1 : open(name, O_RDWR | O_NOCTTY | O_CLOEXEC), kAction));
#ifdef IUTF8
  termios mode{};
  check_result(tcgetattr(slave.get(), &mode), kAction);
  mode.c_iflag |= IUTF8;
  check_result(tcsetattr(slave.get(), TCSANOW, &mode), kAction);
#endif
  set_terminal_size(slave, size);
  set_nonblocking(master);
  return {.master = std::move(master), .slave = std::move(slave)};
}

void read_terminal_modes(const Descriptor& master, InputState& state) {
  termios mode{};
  if (tcgetattr(master.get(), &mode) != 0) return;
  state.terminal_echoes = (mode.c_lflag & ECHO) != 0;
  state.terminal_is_raw = (mode.c_lflag & ICANON) == 0;
  state.max_line_length = kMaxCanonicalLineLength;
}

bool has_unread_input(const Descriptor& slave) {
  pollfd entry{.fd = slave.get(), .events = POLLIN, .revents = 0};
  int result = 0;
  while ((result = poll(&entry, 1, 0)) < 0 && errno == EINTR) {
  }
  return result > 0 && entry.revents == POLLIN;
}

bool is_child_stopped(pid_t child) {
  siginfo_t status{};
  return waitid(P_PID, static_cast<id_t>(child), &status, WSTOPPED | WNOHANG | WNOWAIT) == 0 &&
         status.si_pid == child;
}

void enable_job_control(int lifetime_pipe) {
  const pid_t job_group = getpid();
  const pid_t intermediate = fork();
  if (intermediate == 0) {
    sigset_t all_signals;
    sigfillset(&all_signals);
    sigprocmask(SIG_BLOCK, &all_signals, nullptr);
    close_all_except(lifetime_pipe);
    reset_process_name();
    const pid_t member_parent = setpgid(0, 0) == 0 ? fork() : -1;
    if (member_parent == 0) run_member_parent(job_group, lifetime_pipe);
    if (member_parent > 0) waitpid(member_parent, nullptr, 0);
    _exit(0);
  }
  while (intermediate > 0 && waitpid(intermediate, nullptr, 0) < 0 && errno == EINTR) {
  }
}

}  // namespace cliscript::os
