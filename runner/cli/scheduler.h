#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/configuration.h"
#include "cli/test_properties.h"
#include "report/summary.h"
#include "report/test_reporter.h"

namespace cliscript::cli {

// A test of --build-dir, as ctest has listed it.
struct SelectedTest {
  std::string name{};
  std::optional<std::string> glob_hash{};
  TestProperties properties{};
};
using TestsByCase = std::map<std::string, SelectedTest>;  // The key is empty unless the script is a table.

struct Selection {
  std::vector<std::string> scripts{};
  std::optional<std::string> only_case{};  // If set, there is one script.
  std::optional<std::string> glob_hash{};  // From ctest's listing: see engine::hash_globs().
  unsigned jobs = 0;                       // Number of parallel workers; 0 selects all cores.
  bool is_last_run = false;                // The process runs no script and writes no file afterwards.
  // If not empty, has an entry for each of `scripts`, and only those cases run.
  std::map<std::string, TestsByCase> ctest_tests{};
  report::Summary* summary = nullptr;  // If set, the caller has counted the tests, and finishes it.
};

// Runs the tests, prints their reports, and returns the worst verdict.
Verdict run_tests(const Selection& selection, const Configuration& configuration,
                  const report::ReportOptions& format);

}  // namespace cliscript::cli
