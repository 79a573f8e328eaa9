#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace cliscript::cli {

// Returns a line of CMake code that calls `function` with exactly `arguments`.
std::string format_cmake_call(std::string_view function, std::initializer_list<std::string_view> arguments);

// Implements --list-for-ctest. Repeats the search of each call in the manifest, and prints CMake code that
// adds the new scripts, expands the tables and applies the directives. For a script that cannot be found,
// read or named, the code stops ctest. cmake/CliScriptTests/CTestHooks.cmake defines the functions that it
// calls.
void list_for_ctest(const std::string& manifest_path);

}  // namespace cliscript::cli
