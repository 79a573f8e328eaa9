#pragma once

// Windows passes a program's arguments as one string, and its environment as another.

#include <string>
#include <string_view>
#include <vector>

namespace cliscript::os {

// The extensions that Windows executes natively, in PATHEXT syntax.
constexpr std::string_view kProgramExtensions = ".COM;.EXE;.BAT;.CMD";

bool has_program_extension(std::string_view path, std::string_view extensions = kProgramExtensions);

struct CommandLine {
  std::wstring program;
  std::wstring line;
};

// Both throw ProcessError for text that cannot be passed losslessly. A batch file runs through cmd.exe. A
// non-empty `argv0` replaces the program's path in the line.
CommandLine build_command_line(const std::vector<std::string>& command, const std::string& argv0 = "");
std::wstring build_environment_block(const std::vector<std::string>& variables);

std::vector<std::string> split_command_line(const std::wstring& line);

}  // namespace cliscript::os
