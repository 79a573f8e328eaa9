#include "os/posix/spawn.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <format>
#include <optional>

#include "os/files.h"
#include "os/posix/kernel.h"
#include "os/posix/pseudoterminal.h"
#include "os/programs.h"

namespace cliscript::os {
namespace {

std::vector<char*> make_pointer_array(const std::vector<std::string>& arguments) {
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): execve takes, but never changes, char*.
  for (const auto& argument : arguments) pointers.push_back(const_cast<char*>(argument.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

struct ExecContext {
  const ChildSetup& setup;
  const char* program;
  const char* directory;
  char* const* arguments;
  char* const* environment;
  int runner_terminal;
  int error_pipe;
};

bool detach_from_terminal(const ExecContext& context) {
  const int terminal = context.setup.terminal;
  if (terminal >= 0) return setsid() >= 0 && ioctl(terminal, TIOCSCTTY, 0) == 0;
  // Without a controlling terminal, a prompt on /dev/tty fails instead of hanging. setsid() would do that
  // too, but would make the program's own setpgid() fail.
  if (context.runner_terminal >= 0) ioctl(context.runner_terminal, TIOCNOTTY);
  return setpgid(0, context.setup.group) == 0;
}

bool prepare_child(const ExecContext& context) {
  const ChildSetup& setup = context.setup;
  set_parent_death_signal(SIGKILL);
  if (setup.debugger_parent > 0) set_ptracer(setup.debugger_parent);
  if (setup.pre_exec_hook) setup.pre_exec_hook();
  if (setup.has_own_group && !detach_from_terminal(context)) return false;
  if (setup.job_control_pipe >= 0) enable_job_control(setup.job_control_pipe);
  for (int number = 0; const int descriptor : setup.standard_streams) {
    if (descriptor >= 0 && dup2(descriptor, number) < 0) return false;
    ++number;
  }
  return *context.directory == '\0' || chdir(context.directory) == 0;
}

// Shares the parent's memory until execve, so it makes only system calls.
[[noreturn]] void exec_program(const ExecContext& context) {
  if (prepare_child(context)) execve(context.program, context.arguments, context.environment);
  const int cause = errno;
  [[maybe_unused]] const ssize_t ignored = write(context.error_pipe, &cause, sizeof cause);
  _exit(cause == ENOENT ? 127 : 126);
}

// posix_spawn cannot portably set the directory or the controlling terminal.
[[gnu::noinline]] pid_t start_child(const ExecContext& context) {
#ifdef __APPLE__
  const pid_t child = fork();  // Its vfork is deprecated, and no faster.
#else
  // A child that forks in turn must not share the runner's memory.
  // NOLINTNEXTLINE(bugprone-unsafe-functions,clang-analyzer-unix.Vfork)
  const pid_t child = context.setup.job_control_pipe >= 0 ? fork() : vfork();
#endif
  if (child == 0) exec_program(context);  // NOLINT(clang-analyzer-unix.Vfork)
  return child;
}

std::vector<char*> make_argument_array(const SpawnOptions& options) {
  std::vector<char*> pointers = make_pointer_array(options.command);
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): as above.
  if (!options.argv0.empty()) pointers.front() = const_cast<char*>(options.argv0.c_str());
  return pointers;
}

std::optional<std::string> find_missing_path(const SpawnOptions& options) {
  if (!options.directory.empty() && get_file_info(options.directory).kind != FileKind::directory)
    return std::format("the current directory {} does not exist", options.directory);
  if (get_file_info(options.command.front()).kind == FileKind::missing) return "the file does not exist";
  return std::nullopt;
}

std::string describe_exec_error(int cause) {
  if (cause == ENOENT) return "its interpreter (the #! line) or its loader is missing";
  if (cause == ENOEXEC) return "it is not a program for this system, and has no #! line";
  return std::generic_category().message(cause);
}

[[noreturn]] void throw_start_error(const SpawnOptions& options, int cause) {
  throw ProcessError(std::format("cannot start {}: {}", options.command.front(),
                                 find_missing_path(options).value_or(describe_exec_error(cause))));
}

int get_controlling_terminal() {
  static const Descriptor terminal(open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  return terminal.get();
}

}  // namespace

pid_t spawn(const SpawnOptions& options, const ChildSetup& setup) {
  const auto arguments = make_argument_array(options);
  const auto environment = make_pointer_array(options.environment);
  Pipe failure = make_pipe();
  const pid_t child =
      check_result(start_child({.setup = setup,
                                .program = options.command.front().c_str(),
                                .directory = options.directory.c_str(),
                                .arguments = arguments.data(),
                                .environment = environment.data(),
                                .runner_terminal = setup.has_own_group ? get_controlling_terminal() : -1,
                                .error_pipe = failure.write.get()}),
                   "start a process");
  failure.write.close();
  int cause = 0;
  while (read(failure.read.get(), &cause, sizeof cause) < 0 && errno == EINTR) {
  }
  if (cause == 0) return child;
  if (options.allows_exec_failure && !find_missing_path(options)) {
    write_all(setup.standard_streams[2],
              std::format("{}: cannot execute: {}\n", options.command.front(), describe_exec_error(cause)));
    return child;
  }
  waitpid(child, nullptr, 0);
  throw_start_error(options, cause);
}

void replace_process(const SpawnOptions& options) {
  execve(options.command.front().c_str(), make_argument_array(options).data(),
         make_pointer_array(options.environment).data());
  throw_start_error(options, errno);
}

Descriptor open_redirection(const Stream& stream, bool is_input) {
  const std::string path = stream.kind == Stream::Kind::file ? stream.path : "/dev/null";
  const int access = is_input ? O_RDONLY : O_WRONLY | O_CREAT | (stream.appends ? O_APPEND : O_TRUNC);
  const std::string_view action = is_input ? "read" : "write";
  // Opening a named pipe would wait for its other end.
  Descriptor file(open(path.c_str(), access | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, kNewFileMode));
  struct stat info{};
  // Opening a named pipe without a reader fails with ENXIO, whose message is misleading.
  const bool has_info = file ? fstat(file.get(), &info) == 0
                             : errno == ENXIO && stat(path.c_str(), &info) == 0 && S_ISFIFO(info.st_mode);
  if (!has_info) throw FileError(action, path, get_last_error());
  if (S_ISFIFO(info.st_mode)) throw FileError(action, path, "it is a named pipe; give the program its name");
  fcntl(file.get(), F_SETFL, access & O_APPEND);
  return file;
}

void run_interactively(const SpawnOptions& options) {
  const Descriptor input =
      options.in.kind == Stream::Kind::file ? open_redirection(options.in, true) : Descriptor();
  const pid_t child = spawn(options, {.standard_streams = {input.get(), -1, -1}, .has_own_group = false});
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
}

}  // namespace cliscript::os
