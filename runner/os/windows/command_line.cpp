#include "os/windows/command_line.h"

#include "os/windows/win32.h"
// Must follow <windows.h>.
#include <shellapi.h>

#include <algorithm>
#include <format>
#include <map>
#include <span>

#include "base/strings.h"
#include "os/paths.h"
#include "os/process.h"

namespace cliscript::os {
namespace {

std::wstring widen_losslessly(const std::string& text) {
  std::wstring wide = widen(text);
  if (narrow(wide) != text || text.contains('\0')) {
    throw ProcessError(
        "Windows passes programs only valid UTF-8 without NUL bytes; guard the line with [unix]");
  }
  return wide;
}

// As the C library splits it: backslashes are special only in front of a quote. Wildcards are quoted too,
// since some C libraries expand them.
std::string quote_for_program(const std::string& argument) {
  if (!argument.empty() && argument.find_first_of(" \t\r\n\v\"'*?") == std::string::npos) return argument;
  std::string quoted = "\"";
  std::size_t backslashes = 0;
  for (const char c : argument) {
    if (c == '"') quoted.append(backslashes + 1, '\\');
    backslashes = c == '\\' ? backslashes + 1 : 0;
    quoted += c;
  }
  return quoted.append(backslashes, '\\') + '"';
}

// Inside quotes, cmd.exe interprets only the characters rejected here.
std::string quote_for_batch_file(const std::string& argument) {
  if (argument.find_first_of("\"%\r\n") != std::string::npos) {
    throw ProcessError(
        std::format("a batch file cannot safely be given a quote, a % or a line break: {}", argument));
  }
  const auto is_plain = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           std::string_view("-_.:/\\").contains(c);
  };
  return !argument.empty() && std::ranges::all_of(argument, is_plain) ? argument : '"' + argument + '"';
}

}  // namespace

bool has_program_extension(std::string_view path, std::string_view extensions) {
  // Windows ignores dots and spaces at the end of a name.
  path = path.substr(0, path.find_last_not_of(". ") + 1);
  const std::size_t dot = path.rfind('.');
  if (dot == std::string_view::npos) return false;
  return std::ranges::contains(split(normalize_case(extensions), ';'), normalize_case(path.substr(dot)));
}

CommandLine build_command_line(const std::vector<std::string>& command, const std::string& argv0) {
  std::string program = command.front();
  std::ranges::replace(program, '/', '\\');
  const bool is_batch_file = has_program_extension(program, ".BAT;.CMD");
  // The first argument has no escape syntax and needs none, since a file name cannot contain a quote.
  std::string line =
      is_batch_file ? quote_for_batch_file(program) : '"' + (argv0.empty() ? program : argv0) + '"';
  for (const auto& argument : std::span(command).subspan(1)) {
    line += ' ' + (is_batch_file ? quote_for_batch_file(argument) : quote_for_program(argument));
  }
  if (!is_batch_file) return {.program = widen(program), .line = widen_losslessly(line)};
  return {.program = read_growing_string(GetSystemDirectoryW) + L"\\cmd.exe",
          .line = L"cmd.exe /d /e:on /v:off /s /c \"" + widen_losslessly(line) + L'"'};
}

std::wstring build_environment_block(const std::vector<std::string>& variables) {
  // Windows requires the variables sorted by name, ignoring case.
  std::map<std::wstring, std::wstring> sorted;
  for (const auto& variable : variables) {
    sorted[widen(normalize_case(variable.substr(0, variable.find('='))))] = widen_losslessly(variable);
  }
  std::wstring block;
  for (const auto& entry : sorted) block += entry.second + L'\0';
  return block + L'\0';
}

std::vector<std::string> split_command_line(const std::wstring& line) {
  int count = 0;
  const LocalPointer<wchar_t*> list(CommandLineToArgvW(line.c_str(), &count));
  check_result(list != nullptr, "read the command line");
  std::vector<std::string> arguments;
  for (const wchar_t* argument : std::span(list.get(), static_cast<std::size_t>(count)))
    arguments.push_back(narrow(argument));
  return arguments;
}

}  // namespace cliscript::os
