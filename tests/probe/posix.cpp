#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <stdexcept>

#include "probe.h"

extern "C" char** environ;  // NOLINT: POSIX leaves this declaration to the program.

namespace probe {
namespace {

constexpr int kNotFoundStatus = 127;
constexpr int kSignalBase = 128;

pid_t start_process(std::vector<std::string> command, bool detached) {
  std::vector<char*> pointers;
  pointers.reserve(command.size() + 1);
  for (auto& argument : command) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  const pid_t child = fork();
  if (child < 0) throw std::runtime_error("cannot fork");
  if (child > 0) return child;
  if (detached) setsid();
  execvp(pointers.front(), pointers.data());
  _exit(kNotFoundStatus);
}

}  // namespace

std::vector<std::string> get_environment() {
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; entry = std::next(entry)) variables.emplace_back(*entry);
  return variables;
}

void set_binary(std::FILE* /*stream*/, bool /*binary*/) {}
bool is_terminal(int descriptor) { return isatty(descriptor) == 1; }
const char* get_terminal_input_path() { return "/dev/tty"; }
const char* get_terminal_output_path() { return "/dev/tty"; }

int run_and_wait(Arguments command) {
  int status = 0;
  waitpid(start_process({command.begin(), command.end()}, false), &status, 0);
  return WIFSIGNALED(status) ? kSignalBase + WTERMSIG(status) : WEXITSTATUS(status);
}

void start_daemon(const std::string& program_name, Arguments steps) {
  std::vector command{program_name};
  command.insert(command.end(), steps.begin(), steps.end());
  start_process(command, true);
}

long get_process_id() { return getpid(); }
bool is_running(long id) { return kill(static_cast<pid_t>(id), 0) == 0; }

}  // namespace probe

int main(int argc, char** argv) { return probe::run_steps({argv, std::next(argv, argc)}); }
