#include "debug/interactive.h"

#include <optional>
#include <string>
#include <utility>

#include <format>
#include "debug/debugger.h"
#include "debug/launch_interceptor.h"
#include "engine/run_once.h"
#include "os/file_trees.h"
#include "os/paths.h"

namespace cliscript::debug {
namespace {

// The user's debugger starts the program afresh with its saved input, and the paused one never runs.
class DebuggerInterceptor final : public LaunchInterceptor {
 public:
  DebuggerInterceptor(const LaunchId& target, Debugger debugger, Observer& log)
      : LaunchInterceptor(target, true), debugger_(std::move(debugger)), log_(log) {}

  [[nodiscard]] bool has_started_debugger() const { return has_started_debugger_; }

  void before_pipeline(engine::State& state, process::JobRequest& request) override {
    LaunchInterceptor::before_pipeline(state, request);
    // Once the target line's programs have ended, a later line's must not be mistaken for them.
    if (!is_at_target() && !has_running_job(state)) stop_intercepting();
  }

  // The teardown's programs must not pause, and those that did must not run.
  void before_teardown(engine::State& state, bool /*has_failed*/) override {
    Outcome outcome = try_run([&] { poll_while(state, [&] { return has_running_job(state); }); });
    for (auto& job : state.get_jobs().get_all()) {
      if (job.pipeline && !job.has_exited() && is_from_target(job)) {
        job.signals_sent.emplace_back("KILL");
        state.get_processes().supervisor->kill_pipeline(*job.pipeline);
      }
    }
    stop_intercepting();
    if (!outcome.has_passed()) throw Abort(std::move(outcome));
  }

 private:
  bool handle_paused_launch(engine::State& state, launcher::Interception& interception) override {
    const auto paused = interception.find_next_paused();
    if (!paused) return false;
    has_started_debugger_ = true;
    log_.on_interactive_start(std::format("Starting {} on {} in {}.", debugger_.get_name(),
                                          paused->launch.command.front(), state.get_scope().directory));
    os::run_interactively(debugger_.plan_interactive_session(paused->launch));
    return true;
  }

  Debugger debugger_;
  Observer& log_;
  bool has_started_debugger_ = false;
};

}  // namespace

Result run_to_debugger(const Options& options, const engine::Settings& settings, const engine::Script& script,
                       const engine::Case& table_case, Observer& log, const LaunchId& target,
                       engine::MismatchHandler* mismatch_handler) {
  auto debugger = options.debugger ? Debugger::from_command(*options.debugger) : Debugger::find();
  if (!debugger) throw_fatal("--debug found no gdb or lldb on PATH; name another debugger with --debugger");
  DebuggerInterceptor interceptor(target, *std::move(debugger), log);
  Observer null_log;  // NOLINT(misc-const-correctness): binds to a mutable reference

  // Without a line, the first run has reported the failure already.
  Observer& observer = options.line == 0 ? null_log : log;
  Result result =
      engine::run_once(make_rerun_settings(settings), script, table_case, observer,
                       {.hooks = {.mismatch_handler = mismatch_handler, .debug_hook = &interceptor}});
  if (interceptor.has_started_debugger()) return result;
  if (const auto partial = make_partial_launch_id(target))
    return run_to_debugger(options, settings, script, table_case, log, *partial);
  throw Abort({.kind = Outcome::Kind::script_error,
               .diagnostic = {.trace = target.trace,
                              .reason = "--debug: no program under test was started from this line"}});
}

void open_shell(engine::State& state) {
  Variables variables = state.get_scope().variables;
  process::inherit_terminal_type(variables);
  const auto export_file = [&](const std::string& name, const os::Content& content) {
    const std::string path = os::join_path(state.get_workspace().get_root(), "script." + name);
    os::copy_all(content.open(), os::open_for_writing(path, false));
    variables.set(name, path);
  };
  const auto& launch = state.get_launch_history().last_foreground;
  const os::PipelinePlan plan = launch ? launch->request.plan : os::PipelinePlan();
  export_file("LAST_STDIN", plan.input.size() > 0 ? plan.input : plan.terminal_input);
  if (!plan.stages.empty() && plan.stages.front().in.kind == os::Stream::Kind::file)
    variables.set("LAST_STDIN", plan.stages.front().in.path);
  export_file("LAST_STDOUT",
              os::Content::from_bytes(state.get_scope().output.out.bytes ? state.get_scope().output.out.bytes
                                                                         : os::share_bytes("")));
  export_file("LAST_STDERR",
              os::Content::from_bytes(state.get_scope().output.err.bytes ? state.get_scope().output.err.bytes
                                                                         : os::share_bytes("")));

  os::SpawnOptions shell = state.get_processes()
                               .programs.find(os::get_user_shell(), state.get_scope().directory, variables)
                               .launch;
  shell.environment = variables.get_entries();
  shell.directory = state.get_scope().directory;
  state.get_log().on_interactive_start(
      "Opening a shell in the script's directory. Leave it to go on.\n"
      "The last input and output are in the files $LAST_STDIN, $LAST_STDOUT and $LAST_STDERR.");
  os::run_interactively(shell);
}

}  // namespace cliscript::debug
