#include "os/system.h"

#include <algorithm>
#include <thread>

#include "os/files.h"
#include "os/paths.h"
#include "os/windows/command_line.h"
#include "os/windows/completion_port.h"

namespace cliscript::os {
namespace {

Environment read_environment() {
  Environment entries;
  wchar_t* block = GetEnvironmentStringsW();
  for (std::wstring_view entry = block; !entry.empty(); entry = std::next(&entry.back(), 2)) {
    // Names that start with "=" hold cmd.exe's per-drive working directories.
    const std::size_t equals = entry.find(L'=');
    if (equals == 0 || equals == std::wstring_view::npos) continue;
    entries.emplace_back(narrow(entry.substr(0, equals)), narrow(entry.substr(equals + 1)));
  }
  FreeEnvironmentStringsW(block);
  return entries;
}

Environment& get_environment_cache() {
  static Environment variables = read_environment();
  return variables;
}

}  // namespace

// `argv` is in the user's code page, which cannot represent all characters.
std::vector<std::string> get_arguments(int /*argc*/, char** /*argv*/) {
  return split_command_line(GetCommandLineW());
}

void initialize_process() {
  // Inherited by programs, so that a missing DLL or a crash opens no dialog.
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
  install_interrupt_handler();
}

// valgrind does not run on Windows.
std::vector<std::string> restart_outside_valgrind(char** /*argv*/) { return {}; }

std::string get_system_name() { return "Windows"; }

std::string get_processor_name() {
  SYSTEM_INFO info{};
  GetNativeSystemInfo(&info);
  switch (info.wProcessorArchitecture) {
    case PROCESSOR_ARCHITECTURE_AMD64:
      return "AMD64";
    case PROCESSOR_ARCHITECTURE_ARM64:
      return "ARM64";
    case PROCESSOR_ARCHITECTURE_ARM:
      return "ARM";
    default:
      return "x86";
  }
}

std::string get_host_name() { return get_environment_variable("COMPUTERNAME").value_or(""); }
unsigned get_processor_count() { return std::max(1U, std::thread::hardware_concurrency()); }
// No Windows user bypasses all permission checks.
bool is_root() { return false; }
// A pseudoconsole sends its own drawing of the screen, not the bytes that the program wrote.
bool has_terminals() { return false; }

char get_list_separator() { return ';'; }
std::string get_null_device() { return "NUL"; }
std::string get_full_device() { return ""; }

std::string get_current_directory() {
  return narrow(
      read_growing_string([](wchar_t* text, DWORD size) { return GetCurrentDirectoryW(size, text); }));
}

void set_current_directory(const std::string& path) {
  if (SetCurrentDirectoryW(widen(path).c_str()) == FALSE)
    throw FileError("enter", path, format_system_error());
}

std::string get_temp_directory(std::size_t /*max_length*/) {
  return make_absolute(
      get_current_directory(),
      narrow(read_growing_string([](wchar_t* text, DWORD size) { return GetTempPathW(size, text); })));
}

const Environment& get_environment() { return get_environment_cache(); }

void set_environment_variable(const std::string& name, const std::optional<std::string>& value) {
  const BOOL is_set = SetEnvironmentVariableW(widen(name).c_str(), value ? widen(*value).c_str() : nullptr);
  // Unsetting a variable that does not exist fails.
  check_result(is_set != FALSE || !value, "set a variable");
  get_environment_cache() = read_environment();
}

std::optional<std::string> get_environment_variable(const std::string& name) {
  const std::string normalized_name = normalize_case(name);
  for (const auto& [candidate, value] : get_environment()) {
    if (normalize_case(candidate) == normalized_name) return value;
  }
  return std::nullopt;
}

std::string get_user_shell() {
  return get_environment_variable("SHELL").value_or(get_environment_variable("COMSPEC").value_or("cmd"));
}

std::string quote_for_system_shell(std::string_view text) {
  const bool is_plain = !text.empty() && text.find_first_of(" \t&|<>^()") == std::string_view::npos;
  return is_plain ? std::string(text) : '"' + std::string(text) + '"';
}

Environment get_system_variables(const std::string& home, const std::string& temp) {
  Environment variables{
      {"USERPROFILE", home}, {"APPDATA", home}, {"LOCALAPPDATA", home}, {"TMP", temp}, {"TEMP", temp}};
  for (const char* name : {"SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT"}) {
    if (const auto value = get_environment_variable(name)) variables.emplace_back(name, *value);
  }
  return variables;
}

}  // namespace cliscript::os
