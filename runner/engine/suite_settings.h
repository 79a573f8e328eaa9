#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/outcome.h"
#include "launcher/records.h"
#include "os/file_trees.h"

namespace cliscript::engine {

struct SuiteStatus {
  bool has_failed = false;           // If true, the first of `notes` is a cause.
  std::vector<std::string> notes{};  // For a failing test's report.
};

// The scripts that run once around all tests, and what their setup gives to each test.
struct SuiteSettings {
  struct Variable {
    std::string name;
    std::optional<std::string> value;  // nullopt unsets it.
    bool varies = false;               // Between runs, so an update writes it by name.
  };

  // Either may be empty. They are not loaded here, so that a test does not pay for a large one.
  std::string setup_path;
  std::string teardown_path;

  std::vector<Variable> variables;
  std::map<std::string, bool> conditions;
  std::map<std::string, launcher::StubResponse> stubs;
  std::optional<Outcome> outcome;  // If set, each test has this skip or failure, and does not run.
  // Set while a suite runs. Waits for its host, so it is too slow for a test that passes.
  std::function<SuiteStatus()> query_status;

  [[nodiscard]] bool is_configured() const { return !setup_path.empty() || !teardown_path.empty(); }
  [[nodiscard]] bool has_script(const std::string& path) const {
    return os::is_same_file(path, setup_path) || os::is_same_file(path, teardown_path);
  }
};

}  // namespace cliscript::engine
