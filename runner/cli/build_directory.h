#pragma once

// Reads what CMake has generated for add_cli_script_tests(). Nothing here starts a process.

#include <string>
#include <vector>

#include "cli/manifest.h"
#include "cli/options.h"
#include "engine/settings.h"

namespace cliscript::cli {

// One configuration of a CMake build directory. All paths are absolute.
struct BuildDirectory {
  std::string path;           // As the user named it: `top_directory` or a subdirectory.
  std::string top_directory;  // Contains CMakeCache.txt.
  std::string config;         // May be empty with a single-config generator.
  Manifest manifest;

  // The shell command that brings the directory up to date.
  [[nodiscard]] std::string format_build_command() const;
  // The path of the ctest that belongs to the directory's CMake.
  [[nodiscard]] std::string find_ctest() const;
  // Throws a script error that says what to do if an input of CMake has changed since it last ran.
  void require_up_to_date() const;
};

// Throws a script error that says what to do if `path` is not configured, has no scripts, or lacks `config`.
BuildDirectory open_build_directory(const std::string& path, const std::string& config);

// Returns `options` with the paths in them made absolute, since each test has its own working directory.
Options make_paths_absolute(Options options);
// The options of `call`, and then those of `user_options`, as after `ctest --`.
Options read_call_options(const ManifestCall& call, const Options& user_options);
// The settings of `call` for --check or --migrate, one of which `user_options` must have.
engine::Settings read_call_settings(const ManifestCall& call, const Options& user_options);

// The settings, as for --check, of each call that has or would discover `script_path` as a test, or
// uses it as a setup, teardown or command file. The file need not exist. `config` may be empty with a
// single-config generator. Throws as open_build_directory() and make_configuration() do.
std::vector<engine::Settings> find_script_settings(const std::string& build_directory,
                                                   const std::string& config, const std::string& script_path);

}  // namespace cliscript::cli
