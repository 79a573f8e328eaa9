#pragma once

// The manifest describes every add_cli_script_tests() call of a build directory, for one configuration.
// cmake/CliScriptTests/Generation.cmake writes it as KEY<tab>VALUE lines, where the key `call` starts a
// record. After an empty line come the names of all configured tests, one on each line. If CMake cannot list
// them, CTestHooks.cmake appends them.

#include <string>
#include <vector>

namespace cliscript::cli {

// One call of add_cli_script_tests(). All paths are absolute.
struct ManifestCall {
  std::string directory{};     // Contains the call's generated files, and identifies the call.
  std::string options_path{};  // The file for --options.
  std::string test_prefix{};
  std::string test_suffix{};
  std::vector<std::string> search_directories{};      // DIRECTORY.
  std::vector<std::string> explicit_scripts{};        // SCRIPTS.
  std::vector<std::string> excluded_name_patterns{};  // Match a path relative to its search directory.
  std::vector<std::string> excluded_path_patterns{};  // Match an absolute path.
  std::vector<std::string> configured_tests{};        // The tests that CMake added.
  std::vector<std::string> configured_scripts{};      // Parallel to `configured_tests`.

  // `script_name` is relative to its search directory.
  [[nodiscard]] std::string format_test_name(const std::string& script_name) const {
    return test_prefix + script_name.substr(0, script_name.rfind('.')) + test_suffix;
  }
};

struct Manifest {
  std::vector<ManifestCall> calls;
  std::vector<std::string> test_names;  // One for each add_test() of the project, the calls' own included.
};

// Throws if the file is unreadable or malformed.
Manifest read_manifest(const std::string& path);

}  // namespace cliscript::cli
