#pragma once

// Finds the scripts in a directory. CMake must find them before the runner is built, so
// cmake/CliScriptTests/Discovery.cmake has the same rules. tests/cmake/discovery_model compares the two.

#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "cli/manifest.h"
#include "cli/options.h"

namespace cliscript::cli {

// Returns `path`, absolute and with no link among its directories. The file itself need not exist.
std::string resolve_parent(const std::string& path);

// The files that are named like scripts but are not tests: the setup, the teardown and the command files.
class SupportFiles {
 public:
  // `search_paths` are the paths in which scripts will be searched.
  SupportFiles(const Options& options, std::span<const std::string> search_paths);

  // `real_path` must be absolute, with no link among its directories.
  [[nodiscard]] bool contains(const std::string& real_path) const;

 private:
  std::set<std::string> files_;
  std::vector<std::string> directories_;
};

// Returns true to omit a file or directory, given its path relative to the searched directory.
using ExclusionFilter = std::function<bool(const std::string& name)>;

// Applies the EXCLUDE of `call` below `directory`, which is one of its search directories.
ExclusionFilter make_exclusion_filter(const ManifestCall& call, const std::string& directory);

// The name of the test that `call` has or would discover for the absolute `path`. Ignores SupportFiles.
std::optional<std::string> find_test_name(const ManifestCall& call, const std::string& path);

// Returns the relative paths of the *.txtar and *.test.md files at any depth of `directory`, and of its own
// *.txt files, in sorted order. Follows links unless they form a cycle. Throws if there is no script, or if
// an entry could hide one: an unreadable directory, a dangling link, or a special file with a script's name.
std::vector<std::string> find_script_names(const std::string& directory, const SupportFiles& support_files,
                                           const ExclusionFilter& is_excluded = {});

// Returns `operands`, with each directory replaced by its scripts.
std::vector<std::string> find_scripts(const std::vector<std::string>& operands, const Options& options);

}  // namespace cliscript::cli
