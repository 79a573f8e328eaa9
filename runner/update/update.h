#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "core/events.h"
#include "engine/run_once.h"
#include "os/files.h"

namespace cliscript::update {

class Reviewer;

// Shared by all scripts of one invocation, which detect conflicting updates through the first two.
struct Options {
  std::string claims_directory{};
  os::FileTime start_time =
      std::chrono::time_point_cast<std::chrono::nanoseconds>(std::chrono::system_clock::now());
  std::string log_directory{};       // For the ChangeLog.
  bool is_change_a_failure = false;  // CLISCRIPT_UPDATE requested the update, and CI is true.
  // A case may add its changes to the script's RowJournal, which the caller must then commit.
  bool uses_row_journal = false;
  Reviewer* reviewer = nullptr;  // Set by --review.
  // If set, a test that needs changes calls it and makes none. Its result is then meaningless.
  std::function<void()> defer_changes{};
  // The current test's name, for reviews and conflicts. If unset, that is the name of its script.
  std::function<std::string()> find_test_name{};
};

// Runs a script and rewrites its stale goldens. Either the script passes afterwards, or no file changes.
// `debug_hook`, which may be null, applies to each run of `table_case`.
Result run_and_update(const Options& options, const engine::Settings& settings, const engine::Script& script,
                      const engine::Case& table_case, Observer& log, engine::DebugHook* debug_hook);

}  // namespace cliscript::update
