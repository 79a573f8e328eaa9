#include "os/detached.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <exception>

#include "os/posix/kernel.h"
#include "os/posix/signals.h"
#include "os/posix/spawn.h"

namespace cliscript::os {
namespace {

// The child never returns or throws, since the frames above it belong to the parent.
pid_t fork_and_call(const std::function<void()>& action) {
  const pid_t child = check_result(fork(), "start a process");
  if (child > 0) return child;
  try {
    install_signal_handlers();
    action();
  } catch (const std::exception&) {
    _exit(1);
  }
  _exit(0);
}

}  // namespace

bool supports_detached_processes() { return true; }

void start_detached_process(const std::function<void()>& action) {
  // An earlier Supervisor may have made this process adopt orphans. The next one does so again.
  stop_being_subreaper();
  const pid_t intermediate = fork_and_call([&action] {
    check_result(setsid(), "create a session");
    check_result(dup2(open_redirection({}, true).get(), STDIN_FILENO), "redirect stdin");
    redirect_output("/dev/null");
    fork_and_call(action);
  });
  int status = 0;
  while (waitpid(intermediate, &status, 0) < 0 && errno == EINTR) {
  }
  if (status != 0) throw ProcessError("cannot start a detached process");
}

ProcessId start_child_process(const std::function<void()>& action) { return fork_and_call(action); }

void signal_child_process(ProcessId child, std::string_view signal) {
  kill(static_cast<pid_t>(child), get_signal_number(signal));
}

bool try_reap_child_process(ProcessId child) {
  return waitpid(static_cast<pid_t>(child), nullptr, WNOHANG) != 0;
}

ProcessId get_parent_process_id() { return getppid(); }

bool is_process_running(ProcessId process) {
  const auto id = static_cast<pid_t>(process);
  return (kill(id, 0) == 0 || errno == EPERM) && !is_zombie(id);
}

void redirect_output(const std::string& path) {
  const Descriptor file =
      open_redirection({.kind = Stream::Kind::file, .path = path, .appends = true}, false);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    check_result(dup2(file.get(), stream), "redirect the output");
}

}  // namespace cliscript::os
