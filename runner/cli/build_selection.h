#pragma once

// Selects the tests of --build-dir.

#include <optional>
#include <string>
#include <vector>

#include "cli/build_directory.h"
#include "cli/ctest_client.h"
#include "cli/options.h"

namespace cliscript::cli {

struct BuildTest {
  CTestEntry entry;
  const ManifestCall* call = nullptr;  // Null for another command, which is a fixture of the scripts.
  std::string script{};
  std::optional<std::string> case_name{};
  std::optional<std::string> glob_hash{};
  std::optional<std::string>
      suite_entry{};  // "setup" or "teardown" for those entries, which have no `script`.
};

// The script tests that -R, -L, --case and the operands of `options` select, with their fixtures, in ctest's
// order. Throws a script error if there is none, or none for an operand.
std::vector<BuildTest> select_build_tests(const BuildDirectory& build, const CTestClient& ctest,
                                          const Options& options);

}  // namespace cliscript::cli
