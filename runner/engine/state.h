#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/cancellation.h"
#include "engine/cases.h"
#include "engine/file_access.h"
#include "engine/hooks.h"
#include "engine/provenance.h"
#include "engine/scope.h"
#include "engine/settings.h"
#include "engine/workspace.h"
#include "engine/write_policy.h"
#include "process/defects.h"
#include "process/jobs.h"
#include "process/programs.h"
#include "text/json.h"

namespace cliscript::engine {

struct ScriptPosition {
  Trace trace{};
  const parse::Step* step = nullptr;  // Innermost executing step; null before the first step.
  bool is_in_test = false;            // False during the setup and the teardown.
};

// Input that `stdin` and `ttyin` have set for the next program.
struct PendingInput {
  std::optional<os::Content> piped;
  std::optional<os::Content> typed;
  bool terminal_is_stdin = false;
};

// The programs of one run, and the resources that they hold.
struct Processes {
  Processes(const Settings& settings, const Script& script, const std::string& root,
            const WritablePaths& writable_paths, Variables& variables, Deadline& deadline,
            process::Jobs::Hooks hooks);

  PendingInput pending_input;
  std::vector<os::Lock> ports;
  process::DefectLogs defects;
  process::Programs programs;
  process::JobEvaluator evaluator;
  std::unique_ptr<os::Supervisor> supervisor;
  process::Jobs jobs;
};

struct LaunchHistory {
  struct Launch {
    process::JobRequest request;
    Trace trace;
  };
  std::optional<Launch> last_foreground;
  int last_status = 0;             // Of the last stage of the last job that was collected.
  Trace last_start;                // Last line that started a program.
  Trace last_tested_start;         // Line that started the program under test whose output was read last.
  bool has_program_error = false;  // has_error_indication() was true for a collected job.
};

// The last JSON text and its parsed form, so that several checks of one output parse it once.
using JsonCache = std::optional<std::pair<os::SharedBytes, text::Json>>;

// Mutable state of one run of a script.
class State {
 public:
  State(const Settings& settings, const Script& script, const Case& table_case, Observer& log,
        const Hooks& hooks, parse::Duration timeout);
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  [[nodiscard]] const Settings& get_settings() const { return settings_; }
  // The test itself, also while a command file runs.
  [[nodiscard]] const Script& get_script() const { return script_; }
  [[nodiscard]] const CancellationCheck& get_cancellation_check() const { return check_cancellation_; }
  [[nodiscard]] const WritablePaths& get_writable_paths() const { return writable_paths_; }
  [[nodiscard]] const Case& get_case() const { return case_; }
  [[nodiscard]] const CoverageForwarder& get_coverage() const { return coverage_; }
  [[nodiscard]] os::FileTime get_start_time() const { return start_time_; }
  Observer& get_log() { return log_; }
  DebugHook& get_debug_hook() { return debug_hook_; }
  MismatchHandler& get_mismatch_handler() { return mismatch_handler_; }
  Deadline& get_deadline() { return deadline_; }
  Workspace& get_workspace() { return workspace_; }
  ScriptPosition& get_position() { return position_; }
  Scope& get_scope() { return scope_; }
  Provenance& get_provenance() { return provenance_; }
  FileAccess& get_files() { return files_; }
  Processes& get_processes() { return processes_; }
  process::Jobs& get_jobs() { return processes_.jobs; }
  LaunchHistory& get_launch_history() { return launch_history_; }
  JsonCache& get_json_cache() { return json_cache_; }

  // Returns the job named `name`, and attributes later failures to it.
  process::Job& select_job(const std::string& name);
  // Logs the jobs' output, and makes it the last output. Returns their outcome.
  Outcome collect_job_results(process::JobResults results);
  // Makes `text` the last output, as written by the built-in `command`.
  void print_output(os::SharedBytes text, std::string_view command);
  // Sets a variable whose value varies between runs. `origin` is the output that it was taken from, or null.
  void capture_variable(const std::string& name, std::string value, const os::SharedBytes& origin = nullptr);
  // Replaces the scope by `saved`. The explanation of `outcome`, which runs later, still sees the present
  // one.
  void restore_scope(Scope saved, Outcome& outcome);
  // Makes the current step the one that a slow-line notification names.
  void begin_line();

  // If `condition` is true, mismatches bypass the handler from now on. Returns whether they did before.
  bool suspend_mismatch_handler(bool condition) {
    const bool suspends = !std::exchange(permits_nested_mismatch_, false) && condition;
    return std::exchange(is_handler_suspended_, is_handler_suspended_ || suspends);
  }
  void resume_mismatch_handler() { is_handler_suspended_ = false; }
  // Cancels the next suspension. A wrapper calls it just before a nested comparison that has no prefix.
  void permit_nested_mismatch() { permits_nested_mismatch_ = true; }
  [[nodiscard]] bool can_accept_mismatch() const {
    return !is_handler_suspended_ && mismatch_handler_.can_accept_mismatch();
  }
  Outcome handle_mismatch(const Mismatch& mismatch, Outcome failure);

 private:
  void notify_slow_line();

  const Settings& settings_;
  const Script& script_;
  const Case& case_;
  Observer& log_;
  DebugHook& debug_hook_;
  MismatchHandler& mismatch_handler_;
  os::FileTime start_time_ = std::chrono::system_clock::now();
  bool is_handler_suspended_ = false;
  bool permits_nested_mismatch_ = false;

  ScriptPosition position_;
  std::size_t timed_line_depth_ = 0;
  std::string_view timed_line_;

  Workspace workspace_;
  Scope scope_;
  CoverageForwarder coverage_;
  WritablePaths writable_paths_;
  Provenance provenance_;
  FileAccess files_;
  LaunchHistory launch_history_;
  JsonCache json_cache_;
  Deadline deadline_;
  CancellationCheck check_cancellation_ = [this] { deadline_.check(); };
  Processes processes_;  // Declared last, so that the programs end before their directories are removed.
};

}  // namespace cliscript::engine
