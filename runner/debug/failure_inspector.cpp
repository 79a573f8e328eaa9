#include "debug/failure_inspector.h"

#include <algorithm>
#include <format>
#include <functional>
#include <utility>

#include "debug/interactive.h"
#include "debug/launch_interceptor.h"
#include "debug/stacks.h"
#include "engine/run_once.h"

namespace cliscript::debug {
namespace {

using namespace std::chrono_literals;

// With a short teardown and the stopping of processes, this fits the ten seconds that a stack may add.
constexpr auto kRerunTimeout = 7500ms;
// Rerunning a slower script would leave the debugger too little of kRerunTimeout.
constexpr auto kMaxRerunnableDuration = 5s;
// A launcher pauses within this time of its start, and a debugger then loads a small program within as much.
constexpr auto kStartTimeout = 500ms;

// Lets the program run on under a debugger, which prints the stack when it crashes.
class CrashInterceptor final : public LaunchInterceptor {
 public:
  CrashInterceptor(const LaunchId& crash, Debugger debugger)
      : LaunchInterceptor(crash, false), debugger_(std::move(debugger)) {}

  [[nodiscard]] BacktraceProgress get_progress() const {
    return monitor_ ? monitor_->get_progress() : BacktraceProgress();
  }

  // The next lines may count on the job's having started, so they wait for the debugger too.
  void after_job_start(engine::State& state) override {
    if (!is_at_target()) return;
    const auto has_paused = [this] { return get_progress().has_paused; };
    if (!state.get_jobs().wait_until(has_paused, os::Clock::now() + kStartTimeout)) return;
    state.get_jobs().wait_until([this] { return get_progress().has_attached; }, os::Clock::time_point::max());
    state.get_jobs().sleep_until(os::Clock::now() + kStartTimeout);
  }

  // A job may crash only when it is told to stop, by the teardown or at the very end.
  void after_teardown(engine::State& state) override {
    if (is_intercepting() && get_target().was_being_stopped)
      state.get_jobs().send_signal(std::nullopt, "INT");
    poll_while(state, [&] { return (monitor_ && monitor_->is_busy()) || has_running_job(state); });
    stop_intercepting();
  }

 private:
  bool handle_paused_launch(engine::State& state, launcher::Interception& interception) override {
    if (!monitor_)
      monitor_.emplace(*state.get_processes().supervisor, interception, debugger_, get_target().program);
    if (!monitor_->poll()) return false;
    stop_intercepting();
    return true;
  }

  Debugger debugger_;
  std::optional<CrashMonitor> monitor_;
};

// Reproduces the crash under the debugger, until `end` at the latest.
using Rerun = std::function<BacktraceProgress(const LaunchId&, const Debugger&, os::Clock::time_point end)>;

// A running job or daemon would write to the original directories while it serves a repeated line.
bool has_running_program(engine::State& state) {
  return !std::ranges::all_of(state.get_jobs().get_all(), &process::Job::has_exited) ||
         !os::list_descendants().empty();
}

// Returns a Rerun that leaves `workspace` unchanged. The arguments must outlive it.
Rerun wrap_in_workspace_copy(engine::Workspace& workspace, const Rerun& rerun) {
  return [&](const LaunchId& target, const Debugger& debugger, os::Clock::time_point end) {
    const CancellationCheck check_cancellation = [end] {
      if (os::Clock::now() >= end || os::get_interrupt_count() > 0)
        throw_fatal("the script's directories were not copied within the backtrace timeout");
    };
    BacktraceProgress progress;
    const auto run = [&] { progress = rerun(target, debugger, end); };
    const Outcome outcome = try_run([&] { workspace.run_in_copy(run, check_cancellation); });
    if (!outcome.has_passed())
      progress.stack =
          format_missing_stack(target.program, std::format("{}; use --debug", outcome.diagnostic.reason));
    return progress;
  };
}

std::string rerun_for_stack(const engine::Settings& settings, const LaunchId& crash,
                            os::Clock::duration timeout, const Rerun& rerun) {
  const auto end = os::Clock::now() + timeout;
  const auto obstacle = find_backtrace_obstacle(settings.programs, crash.program);
  const auto debugger = Debugger::find();
  if (obstacle || !debugger) return obstacle.value_or("");
  if (timeout <= kStartTimeout) return format_missing_stack(crash.program, "the time for stacks is used up");
  BacktraceProgress progress = rerun(crash, *debugger, end);
  if (const auto partial = make_partial_launch_id(crash);
      partial && !progress.has_paused && os::Clock::now() < end)
    progress = rerun(*partial, *debugger, end);
  if (progress.stack) return *std::move(progress.stack);
  if (os::Clock::now() < end)
    return format_missing_stack(
        crash.program,
        std::format("the crash did not recur when it ran again under {}", debugger->get_name()));
  return format_missing_stack(
      crash.program, progress.has_paused && !progress.has_attached
                         ? std::format("{} did not answer in time", debugger->get_name())
                         : "the rerun did not reach the crash within the backtrace timeout; use --debug");
}

}  // namespace

void FailureInspector::before_run() {
  start_time_ = os::Clock::now();
  backtrace_time_ = {};
}

void FailureInspector::before_pipeline(engine::State& /*state*/, process::JobRequest& request) {
  for (std::size_t index = 0; index < request.stages.size(); ++index)
    request.plan.stages[index].allows_debugger =
        options_.takes_stacks && !request.stages[index].tested_name.empty();
}

void FailureInspector::before_teardown(engine::State& state, bool has_failed) {
  if (options_.opens_shell && has_failed && os::get_interrupt_count() == 0) open_shell(state);
}

// All backtraces of a run share one budget. With the teardown's five seconds and the stopping of processes,
// it fits the ten seconds that ctest allows after the script's timeout.
os::Clock::duration FailureInspector::get_backtrace_timeout(engine::State& state) const {
  constexpr auto kTotalBudget = 7s;
  constexpr auto kBudgetWithTeardown = 3s;
  const os::Clock::duration remaining = kTotalBudget - backtrace_time_;
  return settings_.teardown ? std::min<os::Clock::duration>(
                                  remaining, state.get_deadline().get_remaining_time() + kBudgetWithTeardown)
                            : remaining;
}

std::string FailureInspector::capture_running_stacks(engine::State& state) {
  if (!options_.takes_stacks) return "";
  const auto start_time = os::Clock::now();
  std::string stacks =
      debug::capture_running_stacks(*state.get_processes().supervisor, settings_.programs,
                                    state.get_jobs().get_all(), get_backtrace_timeout(state));
  backtrace_time_ += os::Clock::now() - start_time;
  return stacks;
}

void FailureInspector::log_crash_stack(const engine::Script& script, const engine::Case& table_case,
                                       const Result& result, Observer& log) const {
  if (!result.crash_without_stack || !takes_crash_stack()) return;
  if (engine::declares_external_writes(settings_, script)) {
    log.on_crash_stack(
        format_missing_stack(result.crash_without_stack->program,
                             "a script with writable or unconfined is not run twice; use --debug"));
    return;
  }
  const Rerun run_script = [&](const LaunchId& target, const Debugger& debugger, auto end) {
    CrashInterceptor interceptor(target, debugger);
    Observer null_log;
    engine::run_once(make_rerun_settings(settings_), script, table_case, null_log,
                     {.hooks = {.debug_hook = &interceptor},
                      .timeout = std::chrono::ceil<parse::Duration>(end - os::Clock::now())});
    return interceptor.get_progress();
  };
  // The stacks of a hang, and an overrun of the script's timeout, come out of the same ten seconds.
  const auto overrun = result.elapsed - script.get_directives().timeout.value_or(settings_.timeout);
  const auto used = std::max<os::Clock::duration>(overrun, backtrace_time_);
  log.on_crash_stack(
      rerun_for_stack(settings_, *result.crash_without_stack, kRerunTimeout - used, run_script));
}

std::optional<std::string> FailureInspector::capture_crash_stack(engine::State& state,
                                                                 const LaunchId& crash) {
  const auto& launch = state.get_launch_history().last_foreground;
  if (!takes_crash_stack() || os::Clock::now() - start_time_ <= kMaxRerunnableDuration || !launch ||
      launch->trace != crash.trace || engine::declares_external_writes(settings_, state.get_script()) ||
      has_running_program(state))
    return std::nullopt;
  process::JobRequest request = launch->request;
  route_through_launchers(request, state);
  const Rerun run_line = [&](const LaunchId& target, const Debugger& debugger, auto end) {
    launcher::Interception interception(state.get_workspace().get_root());
    interception.enable(target.key, false);
    CrashMonitor monitor(*state.get_processes().supervisor, interception, debugger, target.program);
    const auto line = state.get_processes().supervisor->start(request.plan);
    while (!monitor.poll() && (!line->has_exited || monitor.is_busy()) && os::Clock::now() < end &&
           os::get_interrupt_count() == 0)
      state.get_processes().supervisor->process_events(os::Clock::now() + kPollInterval);
    state.get_processes().supervisor->kill_pipeline(*line);
    interception.disable();
    // Nothing that the line started may outlive the copy.
    state.get_processes().supervisor->stop_all(os::Clock::duration::zero());
    // A start that the debugger missed has crashed again, which is no second failure.
    static_cast<void>(state.get_processes().evaluator.find_new_report(state.get_jobs().get_all(), false));
    return monitor.get_progress();
  };
  return rerun_for_stack(settings_, crash, get_backtrace_timeout(state),
                         wrap_in_workspace_copy(state.get_workspace(), run_line));
}

}  // namespace cliscript::debug
