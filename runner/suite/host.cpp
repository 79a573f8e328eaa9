#include "suite/host.h"

#include <chrono>
#include <format>
#include <utility>
#include <vector>

#include "engine/interpreter.h"
#include "engine/run_once.h"
#include "launcher/fields.h"
#include "os/detached.h"
#include "os/system.h"
#include "process/defects.h"
#include "process/exit_evaluation.h"
#include "process/job_diagnostics.h"
#include "suite/shared_scope.h"

namespace cliscript::suite {
namespace {

// The tests have their own timeouts.
constexpr parse::Duration kServingTimeout = std::chrono::years(1);
// A test can detect a server's termination before the host does.
constexpr std::chrono::milliseconds kExitDetectionTime{50};

std::shared_ptr<const engine::Script> load_suite_script(const std::string& path) {
  if (path.empty()) return nullptr;
  auto script = engine::Script::load(path);
  engine::validate_directives(*script, engine::ScriptRole::setup_or_teardown);
  if (const std::size_t line = script->get_directives().xfail_line; line > 0)
    engine::throw_located_error({script->get_name(), line}, "xfail works only in the test's own file");
  if (!script->get_directives().locks.empty()) {
    engine::throw_located_error(
        {script->get_name(), 1},
        "lock= cannot last for a suite; give each suite its own resource, as port does");
  }
  return script;
}

}  // namespace

Host::Host(const Rendezvous& rendezvous, engine::Settings settings, PhaseReporter& reporter)
    : rendezvous_(rendezvous),
      settings_(std::move(settings)),
      reporter_(reporter),
      setup_(load_suite_script(settings_.suite.setup_path)) {
  if (!setup_) setup_ = std::make_shared<const engine::Script>(settings_.suite.teardown_path, "");
  settings_.setup = nullptr;
  settings_.teardown = load_suite_script(settings_.suite.teardown_path);
}

void Host::run(engine::DebugHook& debug_hook) {
  watchdog_ = os::get_parent_process_id();
  Observer& log = begin_phase(Phase::setup);
  const auto prepare_scope = [this](engine::State& state) {
    initial_variables_ = state.get_scope().variables;
    state.get_scope().variables.set("SUITE_DIR", state.get_workspace().get_work_directory());
  };
  const Result result = engine::run_once(settings_, *setup_, {}, log,
                                         {.hooks = {.debug_hook = &debug_hook},
                                          .before_test = prepare_scope,
                                          .after_test = [this](engine::State& state) { serve_tests(state); },
                                          .is_suite = true});
  finish_phase(result, result.detail);
}

Observer& Host::begin_phase(Phase phase) {
  phase_ = phase;
  phase_start_time_ = os::Clock::now();
  os::redirect_output(rendezvous_.get_log_path(phase));
  const engine::Script& script =
      phase == Phase::teardown && settings_.teardown ? *settings_.teardown : *setup_;
  return reporter_.begin_report(script.get_name(), phase);
}

void Host::finish_phase(Result result, const std::string& data) {
  result.elapsed = os::Clock::now() - phase_start_time_;
  if (result.verdict == Verdict::passed)
    result.detail = phase_ == Phase::setup ? "suite setup" : "suite teardown";
  os::write_output(reporter_.finish_report(result));
  rendezvous_.write_result(phase_, {.verdict = result.verdict, .data = data});
}

void Host::serve_tests(engine::State& state) {
  state.get_deadline().restart(kServingTimeout);
  finish_phase({}, export_scope(state, initial_variables_));
  begin_phase(Phase::teardown)
      .on_start(state.get_workspace().get_work_directory(), state.get_workspace().get_home_directory());
  std::optional<std::string> request;
  while (!(request = rendezvous_.find_request(Request::teardown))) {
    if (os::get_parent_process_id() != watchdog_) throw_fatal("the suite's watchdog process was killed");
    state.get_jobs().sleep_until(os::Clock::now() + kRequestPollInterval);
    rendezvous_.answer_status_queries([&] { return get_status(state); });
  }
  phase_start_time_ = os::Clock::now();
  state.get_deadline().restart(settings_.teardown
                                   ? settings_.teardown->get_directives().timeout.value_or(settings_.timeout)
                                   : settings_.timeout);
  launcher::FieldReader destinations(*request, '\0');
  state.get_processes().defects.override_destinations(
      {.sanitizer = destinations.take_string(), .valgrind = destinations.take_string()});
  if (!crash_report_) return;
  for (const auto& job : state.get_jobs().get_all()) process::log_job_output(job, state.get_log());
  throw Abort(*crash_report_);
}

engine::SuiteStatus Host::get_status(engine::State& state) {
  engine::Processes& processes = state.get_processes();
  processes.jobs.sleep_until(os::Clock::now() + kExitDetectionTime);
  std::vector<std::string> lines;
  if (!crash_report_) crash_report_ = processes.evaluator.find_new_report(processes.jobs.get_all(), false);
  if (crash_report_) {
    lines.push_back(crash_report_->diagnostic.reason);
  } else if (const auto crash = processes.supervisor->get_orphan_crash()) {
    lines.push_back(std::format("a daemon crashed with SIG{}", crash->signal));
  }
  std::vector<std::string> passed_jobs;
  for (const auto& job : processes.jobs.get_all()) {
    const auto outcome = job.pipeline ? process::evaluate_exits(job) : std::nullopt;
    if (!outcome) continue;
    const bool has_passed = apply_prefix(*outcome, job.request.prefix).has_passed();
    (has_passed ? passed_jobs : lines).push_back(process::describe_status(job));
  }
  const bool has_failed = !lines.empty();
  lines.insert(lines.end(), passed_jobs.begin(), passed_jobs.end());
  for (auto& line : lines) line = std::format("in the suite of {}, {}", setup_->get_name(), line);
  return {.has_failed = has_failed, .notes = std::move(lines)};
}

std::string encode_log_destinations(const engine::Settings& settings) {
  Variables variables;
  for (const auto& [name, value] : os::get_environment()) {
    if (name.ends_with("SAN_OPTIONS")) variables.set(name, value);
  }
  process::DefectLogs logs(os::get_current_directory(), settings.valgrind);
  logs.configure(variables, os::get_current_directory());
  return launcher::encode_fields({logs.get_destinations().sanitizer, logs.get_destinations().valgrind});
}

}  // namespace cliscript::suite
