#pragma once

// Applies the properties of a ctest entry to a test that runs in this process.

#include <compare>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cli/configuration.h"
#include "core/events.h"
#include "parse/quantities.h"

namespace cliscript::cli {

// The properties that may differ between tests that run in parallel.
struct TestProperties {
  bool runs_alone = false;  // RUN_SERIAL or RESOURCE_LOCK.
  bool will_fail = false;
  std::optional<parse::Duration> timeout{};
  std::vector<std::string> required_files{};
  std::string unsupported_name{};  // A property that affects the verdict, and that only ctest can apply.
};

// Calls `run` with `configuration` and `log` as `properties` modify them, and returns ctest's verdict.
Result run_with_properties(const TestProperties& properties, const Configuration& configuration,
                           Observer& log, const std::function<Result(const Configuration&, Observer&)>& run);

// The properties that apply to the whole process.
struct TestContext {
  std::string working_directory{};
  std::vector<std::string> environment{};    // ENVIRONMENT.
  std::vector<std::string> modifications{};  // ENVIRONMENT_MODIFICATION.

  auto operator<=>(const TestContext&) const = default;
};

// Calls `action` with the working directory and the environment of `context`, and then restores both.
void run_in_context(const TestContext& context, const std::function<void()>& action);

}  // namespace cliscript::cli
