#pragma once

// Asks ctest for the tests of a build directory, so that their names, selection and properties are its own.

#include <string>
#include <vector>

#include "cli/build_directory.h"
#include "cli/test_properties.h"
#include "core/events.h"
#include "engine/workspace.h"

namespace cliscript::cli {

struct CTestEntry {
  std::string name{};
  std::vector<std::string> command{};  // Empty if its program does not exist.
  TestProperties properties{};
  TestContext context{};
  bool is_disabled = false;
  std::vector<std::string> dependencies{};  // Includes the order that fixtures imply.
  std::vector<std::string> required_fixtures{};
  std::vector<std::string> setup_fixtures{};
  std::vector<std::string> cleanup_fixtures{};
};

// ctest runs in a temporary directory, so that it replaces no log of the user's last run.
class CTestClient {
 public:
  // With `configured`, ctest has the tests as CMake added them, and reads no script.
  enum class Listing { current, configured };
  explicit CTestClient(const BuildDirectory& build, Listing listing = Listing::current);

  // The entries that ctest would run with the options `filters`, fixtures included. Throws a script error
  // with ctest's message if it fails.
  [[nodiscard]] std::vector<CTestEntry> list_entries(const std::vector<std::string>& filters) const;

  struct RunResult {
    Verdict verdict;
    std::string output;
  };
  // Runs one entry without its fixtures. A daemon that it starts keeps running.
  [[nodiscard]] RunResult run_entry(const std::string& name) const;

 private:
  [[nodiscard]] os::SpawnOptions make_spawn_options(const std::vector<std::string>& arguments) const;

  engine::Workspace workspace_;
  std::vector<std::string> command_;
};

// A pattern, in CMake's dialect, that matches exactly `name`.
std::string format_name_pattern(const std::string& name);

}  // namespace cliscript::cli
