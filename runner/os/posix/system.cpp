#include "os/system.h"

#include <fcntl.h>
#include <sys/utsname.h>
#include <termios.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "base/quoting.h"
#include "os/files.h"
#include "os/posix/kernel.h"
#include "os/posix/signals.h"

extern "C" char** environ;  // NOLINT: POSIX leaves this declaration to the program.

namespace cliscript::os {
namespace {

utsname get_uname() {
  utsname names{};
  uname(&names);
  return names;
}

Environment read_environment() {
  Environment entries;
  for (char** entry = environ; *entry != nullptr; entry = std::next(entry)) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (equals != std::string_view::npos)
      entries.emplace_back(text.substr(0, equals), text.substr(equals + 1));
  }
  return entries;
}

Environment& get_environment_cache() {
  static Environment variables = read_environment();
  return variables;
}

}  // namespace

std::vector<std::string> get_arguments(int argc, char** argv) { return {argv, std::next(argv, argc)}; }

void initialize_process() {
  // Otherwise a pipe could be assigned the descriptor of a closed standard stream.
  for (int number = 0; number <= 2; ++number) {
    if (fcntl(number, F_GETFD) < 0) check_result(open("/dev/null", O_RDWR), "open /dev/null");
  }
  set_inherited_close_on_exec();
  install_signal_handlers();
}

std::string get_system_name() { return static_cast<const char*>(get_uname().sysname); }
std::string get_processor_name() { return static_cast<const char*>(get_uname().machine); }
std::string get_host_name() { return static_cast<const char*>(get_uname().nodename); }
unsigned get_processor_count() { return std::max(1U, std::thread::hardware_concurrency()); }
bool is_root() { return geteuid() == 0; }
bool can_make_links() { return true; }
bool has_terminals() { return true; }

char get_list_separator() { return ':'; }
std::string get_null_device() { return "/dev/null"; }
std::string get_full_device() {
  return get_file_info("/dev/full").kind == FileKind::other ? "/dev/full" : "";
}

std::string get_current_directory() {
  if (auto directory = find_real_path(".")) return *std::move(directory);
  throw FileError("find", "the current directory", get_last_error());
}

void set_current_directory(const std::string& path) {
  if (chdir(path.c_str()) != 0) throw FileError("enter", path, get_last_error());
}

std::string get_temp_directory(std::size_t max_length) {
  const std::string configured = get_environment_variable("TMPDIR").value_or("");
  if (configured.empty()) return "/tmp";
  // The work directory must be usable in PATH and in sanitizer options.
  const std::string directory = find_real_path(configured).value_or(configured);
  return directory.size() <= max_length && directory.find_first_of(":\"") == std::string::npos ? directory
                                                                                               : "/tmp";
}

const Environment& get_environment() { return get_environment_cache(); }

void set_environment_variable(const std::string& name, const std::optional<std::string>& value) {
  check_result(value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str()), "set a variable");
  get_environment_cache() = read_environment();
}

std::optional<std::string> get_environment_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? std::nullopt : std::optional<std::string>(value);
}

Environment get_system_variables(const std::string& /*home*/, const std::string& /*temp*/) {
  Environment variables;
  for (const char* name : {"LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH",
                           "DYLD_FRAMEWORK_PATH", "DYLD_FALLBACK_FRAMEWORK_PATH", "MallocNanoZone"}) {
    if (const auto value = get_environment_variable(name)) variables.emplace_back(name, *value);
  }
  return variables;
}

std::string get_user_shell() {
  const std::string configured = get_environment_variable("SHELL").value_or("");
  return configured.empty() ? "/bin/sh" : configured;
}

std::string quote_for_system_shell(std::string_view text) { return quote_for_shell(text); }

bool is_stdin_terminal() { return isatty(0) == 1; }
bool is_stdout_terminal() { return isatty(1) == 1; }
void discard_terminal_input() { tcflush(0, TCIFLUSH); }
bool write_output(std::string_view text) { return write_all(1, text); }
void write_error(std::string_view text) { write_all(2, text); }

}  // namespace cliscript::os
