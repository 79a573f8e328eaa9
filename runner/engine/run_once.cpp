#include "engine/run_once.h"

#include <algorithm>
#include <format>
#include <utility>

#include "engine/denied_writes.h"
#include "engine/external_goldens.h"
#include "engine/input_backups.h"
#include "engine/interpreter.h"
#include "engine/unpack.h"
#include "parse/likely_mistakes.h"
#include "process/job_diagnostics.h"

namespace cliscript::engine {
namespace {

using namespace std::chrono_literals;
using Strictness = process::Jobs::Strictness;

// Under --continue, a report cannot show more, and each explanation reads the whole script.
constexpr std::size_t kMaxExplainedFailures = 100;
// With the backtrace timeout, the two grace periods fit the ten seconds that ctest allows after the script's
// timeout.
constexpr parse::Duration kTeardownGrace = 5s;
constexpr auto kStopGrace = 1500ms;
// For a rerun that only captures a backtrace.
constexpr parse::Duration kShortTeardownGrace = 1s;
constexpr unsigned kScriptUmask = 022;

class ScriptUmask {
 public:
  ScriptUmask() = default;
  ~ScriptUmask() { os::set_umask(outer_); }
  ScriptUmask(const ScriptUmask&) = delete;
  ScriptUmask& operator=(const ScriptUmask&) = delete;

 private:
  unsigned outer_ = os::set_umask(kScriptUmask);
};

class Run {
 public:
  Run(const Settings& settings, const Script& script, Observer& log, const RunOptions& options)
      : settings_(settings), script_(script), log_(log), options_(options) {}

  Result execute(const Case& table_case) {
    const ScriptUmask umask;
    run_and_record([&] {
      if (settings_.suite.outcome) throw Abort(*settings_.suite.outcome);
      if (!script_.get_document().has_commands() && !options_.is_suite) throw Abort(make_no_commands_error());
      State state(settings_, script_, table_case, log_, options_.hooks,
                  options_.timeout.value_or(script_.get_directives().timeout.value_or(settings_.timeout)));
      state.get_debug_hook().before_run();
      log_.on_start(state.get_workspace().get_work_directory(), state.get_workspace().get_home_directory());
      input_backups_.create(state, table_case);
      wait_for_distinct_timestamps(state);
      Interpreter interpreter(state);
      run_scripts(state, interpreter);
      if (!state.get_launch_history().last_start.empty())
        last_line_ = state.get_launch_history().last_start.front().line;
      clean_up(state);
    });
    run_and_record([this] { verify_inputs(); });
    result_.elapsed = os::Clock::now() - start_time_;
    return result_;
  }

 private:
  [[nodiscard]] bool has_failed() const { return result_.verdict >= Verdict::failed; }

  [[nodiscard]] Outcome make_no_commands_error() const {
    const parse::Document& document = script_.get_document();
    Outcome outcome = Outcome::create(Outcome::Kind::script_error, document.no_commands_error);
    outcome.diagnostic.notes = parse::find_likely_mistakes(document, 0);
    for (const auto& [line, reason] : document.warnings)
      outcome.diagnostic.notes.push_back(std::format("line {}: {}", line, reason));
    return outcome;
  }

  void record_outcome(Outcome outcome) {
    if (outcome.kind == Outcome::Kind::skip && !has_failed()) {
      result_.verdict = Verdict::skipped;
      result_.detail = outcome.diagnostic.reason;
    }
    if (!outcome.is_failure()) return;
    if (const auto& crash = outcome.diagnostic.crashed_launch) {
      if (!has_failed()) result_.failing_launch = crash;
      if (!std::exchange(has_crashed_, true)) result_.crash_without_stack = crash;
    }
    const bool is_script_error = outcome.kind == Outcome::Kind::script_error;
    result_.verdict = std::max(result_.verdict, is_script_error ? Verdict::script_error : Verdict::failed);
    Diagnostic& diagnostic =
        ++failure_count_ <= kMaxExplainedFailures ? outcome.explain() : outcome.diagnostic;
    if (diagnostic.trace.empty()) diagnostic.trace = {{.file = script_.get_name(), .line = last_line_}};
    if (failure_count_ == 1 && !is_script_error) add_suite_notes(diagnostic);
    if (options_.annotate_failure) options_.annotate_failure(diagnostic);
    log_.on_failure(diagnostic);
  }

  void add_suite_notes(Diagnostic& diagnostic) const {
    if (!settings_.suite.query_status) return;
    // An error here must not replace the test's own failure.
    try_run([&] {
      const std::vector<std::string> notes = settings_.suite.query_status().notes;
      diagnostic.notes.insert(diagnostic.notes.begin(), notes.begin(), notes.end());
    });
  }

  void run_and_record(const std::function<void()>& action) { record_outcome(try_run(action)); }

  void verify_inputs() {
    for (auto& failure : input_backups_.verify_and_remove()) {
      record_outcome(std::move(failure));
      // A rerun would not get the same input.
      result_.crash_without_stack.reset();
    }
  }

  void record_line(State& state, Outcome outcome) {
    std::optional<std::string> crash_stack;
    if (outcome.is_failure() && outcome.kind != Outcome::Kind::script_error && !has_failed()) {
      if (!state.get_launch_history().last_tested_start.empty())
        result_.failing_launch = {.trace = state.get_launch_history().last_tested_start};
      run_and_record([&] {
        Diagnostic& diagnostic = outcome.explain();
        process::explain_with_jobs(diagnostic, state.get_jobs().get_all(), *state.get_processes().supervisor,
                                   log_);
        if (diagnostic.needs_stacks && diagnostic.stacks.empty())
          diagnostic.stacks = state.get_debug_hook().capture_running_stacks(state);
        // An error here must not replace the crash as the reported failure.
        if (const auto& crash = diagnostic.crashed_launch)
          try_run([&] { crash_stack = state.get_debug_hook().capture_crash_stack(state, *crash); });
      });
    }
    result_.may_have_denied_write |= may_be_denied_write(state, outcome);
    record_outcome(std::move(outcome));
    if (!crash_stack) return;
    log_.on_crash_stack(*crash_stack);
    result_.crash_without_stack.reset();
  }

  // Returns whether the script should continue.
  bool run_support_script(State& state, Interpreter& interpreter, const Script& support,
                          const std::string& role) {
    log_.on_phase(std::format("# {}: {}", role, support.get_name()));
    // A suite's teardown has no test that calls it.
    if (!options_.is_suite) state.get_position().trace = {{.file = script_.get_name(), .line = 1}};
    state.get_position().is_in_test = false;
    Outcome outcome = interpreter.run_file(support);
    // By teardown, the test has run.
    if (outcome.kind == Outcome::Kind::skip && &support == settings_.teardown.get())
      outcome = Outcome::pass();
    state.get_position().trace.clear();
    record_line(state, outcome);
    log_.on_phase("");
    return outcome.has_passed();
  }

  void run_body(State& state, Interpreter& interpreter) {
    const std::size_t xfail_line = script_.get_directives().xfail_line;
    const auto is_expected = [xfail_line](const Outcome& failure) {
      return xfail_line > 0 && failure.kind == Outcome::Kind::failed;
    };
    state.get_position().is_in_test = true;
    Outcome outcome = try_run([&] {
      if (options_.before_test) options_.before_test(state);
      copy_input_directory(state);
      return interpreter.run_file(script_, [&](Outcome& failure) {
        const bool is_script_error = failure.kind == Outcome::Kind::script_error;
        if (!settings_.keep_going || is_script_error || is_expected(failure) ||
            state.get_deadline().has_expired())
          return false;
        record_line(state, std::move(failure));
        return true;
      });
    });
    if (is_expected(outcome)) {
      result_.detail = std::format("failed as expected at line {}: {}", outcome.diagnostic.trace.front().line,
                                   outcome.explain().reason);
      return;
    }
    if (outcome.has_passed() && xfail_line > 0 && !has_failed()) {
      outcome =
          Outcome::fail("the script passed, but xfail expects it to fail; remove xfail if the bug is fixed");
      outcome.diagnostic.trace = {{.file = script_.get_name(), .line = xfail_line}};
    }
    record_line(state, std::move(outcome));
    if (options_.after_test && result_.verdict == Verdict::passed)
      run_and_record([&] { options_.after_test(state); });
  }

  void run_scripts(State& state, Interpreter& interpreter) {
    if (!settings_.setup || run_support_script(state, interpreter, *settings_.setup, "setup"))
      run_body(state, interpreter);
    run_and_record([&] { state.get_debug_hook().before_teardown(state, has_failed()); });
    if (settings_.teardown && (!options_.is_suite || result_.verdict != Verdict::skipped)) {
      state.get_deadline().run_with_grace_period(
          options_.timeout ? kShortTeardownGrace : kTeardownGrace,
          [&] { run_support_script(state, interpreter, *settings_.teardown, "teardown"); });
    }
    run_and_record([&] { state.get_debug_hook().after_teardown(state); });
    if (!has_failed() && state.get_deadline().has_expired())
      run_and_record([&state] { state.get_deadline().check(); });
  }

  [[nodiscard]] Strictness get_strictness() const {
    // A skip cuts the running jobs short, but does not excuse one that has failed before it.
    if (result_.verdict == Verdict::skipped) return Strictness::if_ended_by_itself;
    const bool ran_to_its_end = result_.verdict == Verdict::passed && result_.detail.empty();
    if (!ran_to_its_end) return Strictness::nothing;
    return settings_.dialect.evaluates_stopped_jobs && !options_.is_suite ? Strictness::always
                                                                          : Strictness::if_ended_by_itself;
  }

  void clean_up(State& state) {
    os::set_umask(kScriptUmask);
    run_and_record([&] {
      for (auto& [outcome, jobs] : state.get_jobs().stop_all(get_strictness(), kStopGrace)) {
        for (const auto& job : jobs) process::log_job_output(job, log_);
        result_.may_have_denied_write |=
            state.get_writable_paths() && std::ranges::any_of(jobs, has_error_indication);
        record_outcome(std::move(outcome));
      }
      state.get_processes().defects.forward_logs();
      state.get_coverage().forward_files();
    });

    result_.usage = state.get_processes().supervisor->get_usage();
    log_.on_cleanup();
    result_.is_workspace_kept = settings_.keep_directory && (has_failed() || !options_.has_next_run());
    if (result_.is_workspace_kept) {
      state.get_workspace().keep();
    } else {
      state.get_workspace().remove();
    }
  }

  const Settings& settings_;
  const Script& script_;
  Observer& log_;
  const RunOptions& options_;
  os::Clock::time_point start_time_ = os::Clock::now();
  Result result_;
  InputBackups input_backups_;
  std::size_t failure_count_ = 0;
  bool has_crashed_ = false;
  std::size_t last_line_ = 1;  // Reported for a failure that has no line, such as a daemon's crash.
};

}  // namespace

Result run_once(const Settings& settings, const Script& script, const Case& table_case, Observer& log,
                const RunOptions& options) {
  return Run(settings, script, log, options).execute(table_case);
}

}  // namespace cliscript::engine
