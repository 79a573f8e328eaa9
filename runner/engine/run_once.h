#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/events.h"
#include "engine/hooks.h"
#include "engine/state.h"

namespace cliscript::engine {

struct RunOptions {
  Hooks hooks{};
  // Amends each failure before it is reported.
  std::function<void(Diagnostic&)> annotate_failure{};
  // Called once the script has passed. Of several runs, --keep keeps the last one's workspace.
  std::function<bool()> has_next_run = [] { return false; };
  // Called before the test's own lines.
  std::function<void(State&)> before_test{};
  // Called after the test's own lines have passed, and before the teardown. It may throw.
  std::function<void(State&)> after_test{};

  std::optional<parse::Duration> timeout{};  // Overrides the script's timeout.
  // The script is a suite setup: it may have no commands, its skip omits the teardown, and its remaining jobs
  // are stopped without a check of their exit status.
  bool is_suite = false;
};

// One run from fresh directories to their removal: the setup, the script, the teardown.
Result run_once(const Settings& settings, const Script& script, const Case& table_case, Observer& log,
                const RunOptions& options = {});

}  // namespace cliscript::engine
