#include "engine/state.h"

#include <format>

#include <utility>
#include "engine/conditions.h"
#include "engine/denied_writes.h"
#include "os/paths.h"
#include "process/job_diagnostics.h"

namespace cliscript::engine {

namespace {

template <typename Hook>
Hook& get_hook_or_default(Hook* hook) {
  static Hook default_hook{};
  return hook == nullptr ? default_hook : *hook;
}

}  // namespace

Processes::Processes(const Settings& settings, const Script& script, const std::string& root,
                     const WritablePaths& writable_paths, Variables& variables, Deadline& deadline,
                     process::Jobs::Hooks hooks)
    : defects(root, settings.valgrind),
      programs(settings.programs, defects.get_valgrind_command(), root, script.get_directives().is_argv0_name,
               variables),
      evaluator(root, defects),
      supervisor(create_supervisor(settings, writable_paths, variables)),
      jobs(*supervisor, deadline, evaluator, std::move(hooks)) {
  defects.configure(variables, os::get_current_directory());
}

State::State(const Settings& settings, const Script& script, const Case& table_case, Observer& log,
             const Hooks& hooks, parse::Duration timeout)
    : settings_(settings),
      script_(script),
      case_(table_case),
      log_(log),
      debug_hook_(get_hook_or_default(hooks.debug_hook)),
      mismatch_handler_(get_hook_or_default(hooks.mismatch_handler)),
      workspace_(script.get_path()),
      scope_(make_initial_scope(settings, workspace_, script.get_directory())),
      writable_paths_(prepare_writable_paths(settings, script, workspace_, scope_.variables, coverage_)),
      provenance_(mismatch_handler_.can_accept_mismatch()),
      files_(scope_, workspace_, get_hook_or_default(hooks.overlay), provenance_),
      deadline_(timeout, [this] { notify_slow_line(); }),
      processes_(settings, script, workspace_.get_root(), writable_paths_, scope_.variables, deadline_,
                 {.take_stacks = [this] { return debug_hook_.capture_running_stacks(*this); },
                  .poll = debug_hook_.needs_polling() ? [this] { debug_hook_.poll(*this); }
                                                      : std::function<void()>()}) {
  if (settings.keep_directory) workspace_.mark_as_kept();
  scope_.conditions.emplace(kConfinedCondition, writable_paths_.has_value());
  for (const auto& variable : settings.suite.variables) {
    if (variable.varies) provenance_.record_capture(variable.name, nullptr);
  }
  for (const auto& [name, response] : settings.suite.stubs)
    processes_.programs.add_stub(name, response, scope_.variables);
  for (const auto& [name, value] : table_case.variables) {
    scope_.variables.set(name, value);
    // An absolute path differs between checkouts.
    if (os::get_root_length(value) > 0) provenance_.record_capture(name, nullptr);
  }
}

process::Job& State::select_job(const std::string& name) {
  process::Job& job = get_jobs().get_by_name(name);
  if (job.request.involves_tested_program) launch_history_.last_tested_start = job.trace;
  return job;
}

Outcome State::collect_job_results(process::JobResults results) {
  for (const auto& job : results.jobs) {
    process::log_job_output(job, log_);
    launch_history_.has_program_error = launch_history_.has_program_error || has_error_indication(job);
    if (job.request.involves_tested_program) launch_history_.last_tested_start = job.trace;
    if (job.pipeline)
      launch_history_.last_status = job.pipeline->processes.back().exit.value_or(os::ExitStatus()).status;
  }
  // Rendering a screen can hit the deadline, which must not replace a fatal outcome.
  Outcome rendering =
      try_run([&] { scope_.output = process::Output::from_jobs(results.jobs, check_cancellation_); });
  if (rendering.has_passed() && results.jobs.size() == 1 && results.jobs.front().request.screen_view)
    log_.on_output("stdout", scope_.output.out.bytes->view());
  return std::move(rendering.has_passed() || results.outcome.kind == Outcome::Kind::fatal ? results.outcome
                                                                                          : rendering);
}

void State::print_output(os::SharedBytes text, std::string_view command) {
  log_.on_output("stdout", text->view());
  scope_.output = process::Output::from_builtin(std::move(text), command);
}

void State::capture_variable(const std::string& name, std::string value, const os::SharedBytes& origin) {
  log_.on_note(std::format("{}={}", name, value));
  scope_.variables.set(name, std::move(value));
  provenance_.record_capture(name, origin);
}

Outcome State::handle_mismatch(const Mismatch& mismatch, Outcome failure) {
  if (is_handler_suspended_) return failure;
  return mismatch_handler_.handle_mismatch(*this, mismatch, std::move(failure));
}

void State::restore_scope(Scope saved, Outcome& outcome) {
  std::swap(scope_, saved);
  if (!outcome.is_failure() || !outcome.explanation) return;
  outcome.explanation = [this, inner = std::move(saved),
                         explain = std::move(outcome.explanation)](Diagnostic& diagnostic) mutable {
    std::swap(scope_, inner);
    const Outcome explaining = try_run([&] { explain(diagnostic); });
    std::swap(scope_, inner);
    if (!explaining.has_passed()) throw Abort(explaining);
  };
}

void State::begin_line() {
  timed_line_depth_ = position_.trace.size();
  timed_line_ = position_.step->source;
  deadline_.begin_line();
}

void State::notify_slow_line() {
  workspace_.remove_abandoned();
  if (timed_line_depth_ == 0 || timed_line_depth_ > position_.trace.size()) return;
  std::vector<LiveStream> streams;
  for (const auto& job : get_jobs().get_all()) {
    for (auto& stream : job.get_streams()) streams.push_back(std::move(stream));
  }
  Trace trace = position_.trace;
  trace.resize(timed_line_depth_);
  log_.on_slow_line(trace, timed_line_, streams);
}

}  // namespace cliscript::engine
