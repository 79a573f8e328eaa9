#include "os/posix/signals.h"

#include <sys/wait.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <format>

#include "os/posix/kernel.h"
#include "os/process.h"
#include "os/signal_names.h"

namespace cliscript::os {
namespace {

// In the order of kSignalNames.
constexpr std::array<int, kSignalNames.size()> kSignalNumbers{
    SIGABRT, SIGALRM, SIGBUS,  SIGCHLD, SIGCONT, SIGFPE,    SIGHUP,   SIGILL,  SIGINT,  SIGKILL,
    SIGPIPE, SIGIO,   SIGPROF, SIGQUIT, SIGSEGV, SIGSTOP,   SIGSYS,   SIGTERM, SIGTRAP, SIGTSTP,
    SIGTTIN, SIGTTOU, SIGURG,  SIGUSR1, SIGUSR2, SIGVTALRM, SIGWINCH, SIGXCPU, SIGXFSZ};

// Signal handlers can access only globals.
// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables)
std::atomic<int> interrupt_count = 0;
Pipe wakeup_pipe;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

void notify_wakeup(int /*number*/) {
  const int saved_errno = errno;
  // A full pipe is already readable.
  [[maybe_unused]] const ssize_t ignored = write(wakeup_pipe.write.get(), "", 1);
  errno = saved_errno;
}

void handle_interrupt(int number) {
  ++interrupt_count;
  notify_wakeup(number);
}

void set_handler(int number, void (*handler)(int), int flags) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = flags;
  sigaction(number, &action, nullptr);
}

}  // namespace

void install_signal_handlers() {
  wakeup_pipe = make_pipe();
  set_nonblocking(wakeup_pipe.read);
  set_nonblocking(wakeup_pipe.write);
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction inherited{};
    sigaction(number, nullptr, &inherited);
    // An ignored signal, such as HUP under nohup, must still not terminate the runner.
    if (inherited.sa_handler == SIG_IGN) set_handler(number, notify_wakeup, SA_RESTART);
    if (inherited.sa_handler == SIG_DFL && (number == SIGHUP || number == SIGQUIT))
      set_handler(number, handle_interrupt, 0);
  }
  for (const int number : {SIGINT, SIGTERM}) set_handler(number, handle_interrupt, 0);
  // PIPE and XFSZ become errors from write().
  for (const int number : {SIGCHLD, SIGPIPE, SIGXFSZ}) set_handler(number, notify_wakeup, SA_RESTART);
  sigset_t empty_set;
  sigemptyset(&empty_set);
  sigprocmask(SIG_SETMASK, &empty_set, nullptr);
}

int get_wakeup_descriptor() { return wakeup_pipe.read.get(); }

void clear_wakeup() {
  std::array<char, 1024> bytes{};
  [[maybe_unused]] const ssize_t ignored = read(wakeup_pipe.read.get(), bytes.data(), bytes.size());
}

int get_interrupt_count() { return interrupt_count; }

int get_signal_number(std::string_view name) {
  for (std::size_t index = 0; index < kSignalNames.size(); ++index) {
    if (kSignalNames.at(index) == name) return kSignalNumbers.at(index);
  }
  throw ProcessError(std::format("unknown signal {}", name));
}

std::string get_signal_name(int number) {
  for (std::size_t index = 0; index < kSignalNames.size(); ++index) {
    if (kSignalNumbers.at(index) == number) return std::string(kSignalNames.at(index));
  }
  return std::to_string(number);
}

ExitStatus make_signal_status(int signal) {
  return {.signal = get_signal_name(signal), .description = strsignal(signal)};
}

ExitStatus decode_exit_status(int wait_status) {
  return WIFSIGNALED(wait_status) ? make_signal_status(WTERMSIG(wait_status))
                                  : ExitStatus{.status = WEXITSTATUS(wait_status)};
}

int get_shell_status(std::string_view signal) {
  constexpr int kSignalBase = 128;
  for (int number = 1; number < NSIG; ++number) {
    if (get_signal_name(number) == signal) return kSignalBase + number;
  }
  return -1;
}

}  // namespace cliscript::os
