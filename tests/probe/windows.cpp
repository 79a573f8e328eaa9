#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <filesystem>
#include <format>
#include <stdexcept>
#include <string_view>

#include "probe.h"

namespace probe {
namespace {

constexpr DWORD kNotFoundStatus = 127;
constexpr DWORD kMaxPathLength = 32768;

std::string to_utf8(std::wstring_view text) {
  const std::u8string converted = std::filesystem::path(text).u8string();
  return {converted.begin(), converted.end()};
}

// Returns null on failure. No argument may contain a quote or end with a backslash.
HANDLE start_process(Arguments command, DWORD flags) {
  std::string line;
  for (const auto& argument : command) line += '"' + argument + "\" ";
  std::wstring wide = std::filesystem::path(std::u8string(line.begin(), line.end())).wstring();
  STARTUPINFOW startup_info{};
  startup_info.cb = sizeof startup_info;
  startup_info.dwFlags = STARTF_USESTDHANDLES;
  startup_info.hStdInput = GetStdHandle(STD_INPUT_HANDLE);
  startup_info.hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE);
  startup_info.hStdError = GetStdHandle(STD_ERROR_HANDLE);
  PROCESS_INFORMATION started{};
  CreateProcessW(nullptr, wide.data(), nullptr, nullptr, TRUE, flags, nullptr, nullptr, &startup_info,
                 &started);
  return started.hProcess;
}

}  // namespace

std::vector<std::string> get_environment() {
  std::vector<std::string> variables;
  wchar_t* block = GetEnvironmentStringsW();
  for (std::wstring_view entry = block; !entry.empty(); entry = std::next(&entry.back(), 2)) {
    variables.push_back(to_utf8(entry));
  }
  FreeEnvironmentStringsW(block);
  return variables;
}

void set_binary(std::FILE* stream, bool binary) { _setmode(_fileno(stream), binary ? _O_BINARY : _O_TEXT); }

bool is_terminal(int descriptor) {
  DWORD mode = 0;
  return GetConsoleMode(GetStdHandle(STD_INPUT_HANDLE - static_cast<DWORD>(descriptor)), &mode) != 0;
}

const char* get_terminal_input_path() { return "CONIN$"; }
const char* get_terminal_output_path() { return "CONOUT$"; }

int run_and_wait(Arguments command) {
  DWORD status = kNotFoundStatus;
  if (HANDLE child = start_process(command, 0)) {
    WaitForSingleObject(child, INFINITE);
    GetExitCodeProcess(child, &status);
  }
  return static_cast<int>(status);
}

// argv[0] may be an alias that names no file, so the module's path is used.
void start_daemon(const std::string& program_name, Arguments steps) {
  std::wstring file(kMaxPathLength, L'\0');
  file.resize(GetModuleFileNameW(nullptr, file.data(), kMaxPathLength));
  std::vector command{to_utf8(file)};
  command.insert(command.end(), steps.begin(), steps.end());
  if (start_process(command, DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP) == nullptr) {
    throw std::runtime_error(std::format("cannot start {}", program_name));
  }
}

long get_process_id() { return static_cast<long>(GetCurrentProcessId()); }

bool is_running(long id) {
  HANDLE process = OpenProcess(SYNCHRONIZE, FALSE, static_cast<DWORD>(id));
  return process != nullptr && WaitForSingleObject(process, 0) == WAIT_TIMEOUT;
}

}  // namespace probe

int wmain(int argc, wchar_t** argv) {  // NOLINT(misc-use-internal-linkage): The entry point.
  std::vector<std::string> arguments;
  for (const wchar_t* argument : std::span(argv, static_cast<std::size_t>(argc))) {
    arguments.push_back(probe::to_utf8(argument));
  }
  return probe::run_steps(arguments);
}
