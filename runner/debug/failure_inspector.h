#pragma once

#include <optional>
#include <string>

#include "debug/options.h"
#include "engine/state.h"

namespace cliscript::debug {

// DebugHook of the runs that give a verdict. It acts only after a failure, with backtraces or a shell.
class FailureInspector final : public engine::DebugHook {
 public:
  // The arguments must outlive the inspector.
  FailureInspector(const Options& options, const engine::Settings& settings)
      : options_(options), settings_(settings) {}

  void before_run() override;
  void before_pipeline(engine::State& state, process::JobRequest& request) override;
  std::string capture_running_stacks(engine::State& state) override;
  // Reruns only the foreground line that crashed, in a copy of the workspace, if the script is too slow to be
  // rerun whole.
  std::optional<std::string> capture_crash_stack(engine::State& state, const LaunchId& crash) override;
  void before_teardown(engine::State& state, bool has_failed) override;

  // If the last run, which gave `result`, has a crash with no backtrace, reruns the script in a new workspace
  // under a debugger. Logs the backtrace, or the reason that there is none, within ten seconds.
  void log_crash_stack(const engine::Script& script, const engine::Case& table_case, const Result& result,
                       Observer& log) const;

 private:
  // valgrind's report has a backtrace already.
  [[nodiscard]] bool takes_crash_stack() const {
    return options_.takes_stacks && settings_.valgrind.empty() && !options_.line;
  }
  [[nodiscard]] os::Clock::duration get_backtrace_timeout(engine::State& state) const;

  const Options& options_;
  const engine::Settings& settings_;
  os::Clock::time_point start_time_;
  os::Clock::duration backtrace_time_{};  // Spent in the current run.
};

}  // namespace cliscript::debug
