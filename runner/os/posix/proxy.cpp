// Runs a child behind a transparent proxy process, which observes its termination.
//
// The child stays in the proxy's process group, which keeps terminals and job control working. A signal sent
// to the group reaches it directly, so only a signal sent to the proxy's id must be forwarded. siginfo does
// not distinguish the two. A third group member, the monitor, does: a signal that it also received was for
// the group. A signal from the child itself is meant for its parent, so it goes to the proxy's parent.

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <atomic>
#include <csignal>

#include "os/posix/kernel.h"
#include "os/posix/signals.h"
#include "os/posix/spawn.h"
#include "os/programs.h"
#include "os/signal_names.h"

namespace cliscript::os {
namespace {

// The monitor's first message is the child's id. Any later one but kProxyIsStopping queries that signal
// number.
constexpr int kProxyIsStopping = 0;
constexpr int kPollIntervalMilliseconds = 20;

sigset_t make_signal_set(int signal) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, signal);
  return set;
}

// Signal handlers can access only globals.
// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables)
std::atomic<int> last_signal = 0;
std::atomic<pid_t> last_sender = 0;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

// macOS lacks sigwaitinfo(), and some systems drop an ignored signal although it is blocked.
void install_recording_handlers() {
  struct sigaction action{};
  action.sa_sigaction = [](int number, siginfo_t* info, void* /*context*/) {
    last_signal = number;
    last_sender = info->si_pid;
  };
  action.sa_flags = SA_SIGINFO;
  sigfillset(&action.sa_mask);
  for (int number = 1; number < NSIG; ++number) sigaction(number, &action, nullptr);
}

bool has_pending_signal() {
  sigset_t pending;
  sigpending(&pending);
  for (int number = 1; number < NSIG; ++number) {
    if (sigismember(&pending, number) == 1) return true;
  }
  return false;
}

// Waits until one signal has set `last_signal` and `last_sender`.
void receive_signal() {
  sigset_t empty_set;
  sigemptyset(&empty_set);
  sigsuspend(&empty_set);
}

void raise_with_default_action(int signal) {
  std::signal(signal, SIG_DFL);
  const sigset_t set = make_signal_set(signal);
  raise(signal);
  sigprocmask(SIG_UNBLOCK, &set, nullptr);
  sigprocmask(SIG_BLOCK, &set, nullptr);
}

void send_message(int channel, int message) { send(channel, &message, sizeof message, MSG_NOSIGNAL); }
bool receive_message(int channel, int& message) {
  return read(channel, &message, sizeof message) == sizeof message;
}

bool consume_pending_signal(int signal) {
  sigset_t pending;
  sigpending(&pending);
  const sigset_t set = make_signal_set(signal);
  return sigismember(&pending, signal) == 1 && sigwait(&set, &signal) == 0;
}

// SIGCONT may be sent to the child's id alone, and the proxy must then resume too.
void resume_proxy_with_child(int channel, pid_t child) {
  for (pollfd message{.fd = channel, .events = POLLIN, .revents = 0};
       poll(&message, 1, kPollIntervalMilliseconds) == 0;) {
    if (!is_stopped(child)) kill(getppid(), SIGCONT);
  }
}

[[noreturn]] void run_group_monitor(int channel) {
  close_all_except(channel);
  install_recording_handlers();
  int child = 0;
  if (receive_message(channel, child)) {
    for (int message = 0; receive_message(channel, message);) {
      if (message == kProxyIsStopping) resume_proxy_with_child(channel, child);
      if (message != kProxyIsStopping) send_message(channel, consume_pending_signal(message) ? 1 : 0);
    }
    // A proxy that exits normally kills the monitor first, so end-of-file means that the proxy was killed.
    kill(child, SIGKILL);
  }
  _exit(0);
}

class SignalProxy {
 public:
  // Blocks all signals from now on.
  SignalProxy() {
    sigset_t all_signals;
    sigfillset(&all_signals);
    sigprocmask(SIG_BLOCK, &all_signals, &original_mask_);
    child_handler_ = std::signal(SIGCHLD, SIG_DFL);
    std::array<int, 2> ends{};
    check_result(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), "create a pipe");
    channel_ = Descriptor(ends[0]);
    const Descriptor monitor_channel(ends[1]);
    fcntl(channel_.get(), F_SETFD, FD_CLOEXEC);
    monitor_ = check_result(fork(), "start a process");
    if (monitor_ == 0) run_group_monitor(monitor_channel.get());
    sigpending(&pending_before_child_);
  }

  // Runs in the child. Restores the signal state, and sends the child's id to the monitor, since the proxy
  // may be killed before it runs again.
  void initialize_child() const {
    send_message(channel_.get(), getpid());
    std::signal(SIGCHLD, child_handler_);
    sigprocmask(SIG_SETMASK, &original_mask_, nullptr);
  }

  ProxyResult wait_for_child(pid_t child) {
    // A reader must see the end of a pipe when the child closes it.
    close_all_except(channel_.get());
    install_recording_handlers();
    int status = 0;
    // The child's last signal to its parent may still be pending when it exits.
    for (bool is_running = !has_exited(child, status); is_running || has_pending_signal();) {
      receive_signal();
      const int signal = last_signal;
      if (signal == SIGCHLD) {
        is_running = is_running && !has_exited(child, status);
      } else if (last_sender == child) {
        if (!was_sent_to_group(signal)) kill(getppid(), signal);
      } else if (is_running && !was_delivered(child, signal)) {
        kill(child, signal);
      }
    }
    stop_monitor();
    return {.id = child, .exit = decode_exit_status(status), .raw_status = status};
  }

  // After the child is reaped its id may be reused, so the monitor must not kill it.
  void stop_monitor() const {
    kill(monitor_, SIGKILL);
    waitpid(monitor_, nullptr, 0);
  }

 private:
  // Stops the proxy while the child is stopped, as a shell's job control expects.
  bool has_exited(pid_t child, int& status) const {
    if (waitpid(child, &status, WNOHANG | WUNTRACED) != child) return false;
    if (!WIFSTOPPED(status)) return true;
    send_message(channel_.get(), kProxyIsStopping);
    raise_with_default_action(WSTOPSIG(status));
    install_recording_handlers();
    return false;
  }

  [[nodiscard]] bool was_sent_to_group(int signal) const {
    int reply = 0;
    send_message(channel_.get(), signal);
    return receive_message(channel_.get(), reply) && reply == 1;
  }

  bool was_delivered(pid_t child, int signal) {
    const bool was_for_group = was_sent_to_group(signal);
    const bool was_pending_before_child = sigismember(&pending_before_child_, signal) == 1;
    sigdelset(&pending_before_child_, signal);
    // Without the proxy, the child would be the group leader and could not have left the group.
    const bool has_left_own_group = getpgrp() == getpid() && getpgid(child) != getpgrp();
    return was_for_group && !was_pending_before_child && !has_left_own_group;
  }

  sigset_t original_mask_{};
  sigset_t pending_before_child_{};
  void (*child_handler_)(int) = nullptr;
  Descriptor channel_;
  pid_t monitor_ = 0;
};

}  // namespace

ProxyResult run_as_proxy(const SpawnOptions& options, ProcessId debugger_parent) {
  reset_process_name();
  SignalProxy proxy;
  pid_t child = 0;
  try {
    child = spawn(options, {.has_own_group = false,
                            .debugger_parent = static_cast<pid_t>(debugger_parent),
                            .pre_exec_hook = [&proxy] { proxy.initialize_child(); }});
  } catch (const std::exception&) {
    proxy.stop_monitor();
    throw;
  }
  return proxy.wait_for_child(child);
}

int propagate_exit_status(const ProxyResult& result) {
  if (!WIFSIGNALED(result.raw_status)) return result.exit.status;
  // The proxy's core file would overwrite the program's.
  const rlimit zero_limit{};
  setrlimit(RLIMIT_CORE, &zero_limit);
  raise_with_default_action(WTERMSIG(result.raw_status));
  return get_shell_status(result.exit.signal);
}

std::optional<ProxyResult> detach_from_inherited_children() {
  siginfo_t ignored{};
  // A container's first process adopts every orphan, including a suite's detached processes.
  if (getpid() != 1 && waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT) != 0) return std::nullopt;
  SignalProxy proxy;
  const pid_t child = check_result(fork(), "start a process");
  if (child > 0) return proxy.wait_for_child(child);
  proxy.initialize_child();
  return std::nullopt;
}

}  // namespace cliscript::os
