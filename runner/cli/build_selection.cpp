#include "cli/build_selection.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <span>
#include <string_view>
#include <utility>

#include "base/strings.h"
#include "cli/discovery.h"
#include "core/outcome.h"
#include "os/files.h"
#include "os/paths.h"
#include "os/system.h"

namespace cliscript::cli {
namespace {

// The command of a script's test is: RUNNER --options=FILE SCRIPT [--glob-hash=HASH] [--case=NAME].
BuildTest identify_test(CTestEntry entry, const Manifest& manifest) {
  BuildTest test{.entry = std::move(entry)};
  for (std::string_view word : test.entry.command) {
    if (test.call == nullptr) {
      if (!take_prefix(word, "--options=")) continue;
      const auto call = std::ranges::find(manifest.calls, word, &ManifestCall::options_path);
      if (call != manifest.calls.end()) test.call = &*call;
    } else if (take_prefix(word, "--case=")) {
      test.case_name = word;
    } else if (take_prefix(word, "--glob-hash=")) {
      test.glob_hash = word;
    } else if (take_prefix(word, "--suite-entry=")) {
      test.suite_entry = word;
    } else {
      test.script = word;
    }
  }
  return test;
}

// Matches scripts against the operands, by both their given and their real paths.
class OperandFilter {
 public:
  explicit OperandFilter(const std::vector<std::string>& operands)
      : unmatched_operands_(operands.begin(), operands.end()) {
    for (const auto& operand : operands) {
      for (auto& path : list_paths(operand)) operands_by_path_.emplace(std::move(path), operand);
    }
  }

  bool matches(const std::string& script) {
    if (operands_by_path_.empty()) return true;
    bool has_match = false;
    for (std::string path : list_paths(script)) {
      for (std::string child; path != child; child = std::exchange(path, os::get_parent_path(path))) {
        for (auto [entry, end] = operands_by_path_.equal_range(path); entry != end; ++entry) {
          unmatched_operands_.erase(entry->second);
          has_match = true;
        }
      }
    }
    return has_match;
  }

  [[nodiscard]] const std::set<std::string>& get_unmatched_operands() const { return unmatched_operands_; }

 private:
  static std::vector<std::string> list_paths(const std::string& name) {
    const std::string path = os::make_absolute(os::get_current_directory(), name);
    return {path, resolve_parent(path), os::find_real_path(path).value_or(path)};
  }

  std::multimap<std::string, std::string> operands_by_path_;
  std::set<std::string> unmatched_operands_;
};

// Adds to `indexes` the setups and cleanups of the fixtures that those tests require, recursively.
void add_fixtures(std::span<const BuildTest> tests, std::set<std::size_t>& indexes) {
  std::map<std::string, std::vector<std::size_t>> indexes_by_fixture;
  for (std::size_t index = 0; index < tests.size(); ++index) {
    for (const auto& fixture : tests[index].entry.setup_fixtures)
      indexes_by_fixture[fixture].push_back(index);
    for (const auto& fixture : tests[index].entry.cleanup_fixtures)
      indexes_by_fixture[fixture].push_back(index);
  }
  for (std::vector<std::size_t> pending(indexes.begin(), indexes.end()); !pending.empty();) {
    const CTestEntry& entry = tests[pending.back()].entry;
    pending.pop_back();
    if (entry.is_disabled) continue;
    for (const auto& fixture : entry.required_fixtures) {
      for (const std::size_t index : std::exchange(indexes_by_fixture[fixture], {})) {
        if (indexes.insert(index).second) pending.push_back(index);
      }
    }
  }
}

}  // namespace

std::vector<BuildTest> select_build_tests(const BuildDirectory& build, const CTestClient& ctest,
                                          const Options& options) {
  std::vector<std::string> filters;
  for (const std::string name : {"tests-regex", "label-regex"}) {
    for (const auto& pattern : options.get_all(name)) filters.insert(filters.end(), {"--" + name, pattern});
  }
  std::vector<BuildTest> tests;
  for (auto& entry : ctest.list_entries(filters))
    tests.push_back(identify_test(std::move(entry), build.manifest));

  const auto case_name = options.get_last("case");
  OperandFilter operand_filter(options.operands);
  std::set<std::size_t> indexes;
  for (std::size_t index = 0; index < tests.size(); ++index) {
    const BuildTest& test = tests[index];
    if (test.suite_entry && !options.operands.empty()) continue;
    if (test.call != nullptr && (!case_name || test.case_name == case_name) &&
        operand_filter.matches(test.script))
      indexes.insert(index);
  }
  const std::string_view qualifier = filters.empty() && !case_name ? "" : " that -R, -L and --case select";
  if (const auto& operands = operand_filter.get_unmatched_operands(); indexes.empty() || !operands.empty()) {
    throw_script_error(
        "--build-dir: {} has no script test{}{}; --list without a selection prints all of them", build.path,
        operands.empty() ? "" : " for " + *operands.begin(), qualifier);
  }
  add_fixtures(tests, indexes);
  std::vector<BuildTest> selected;
  selected.reserve(indexes.size());
  for (const std::size_t index : indexes) selected.push_back(std::move(tests[index]));
  return selected;
}

}  // namespace cliscript::cli
