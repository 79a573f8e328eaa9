#include "process/jobs.h"

#include <algorithm>
#include <format>
#include <utility>

#include "base/quoting.h"
#include "os/signal_names.h"
#include "process/exit_evaluation.h"
#include "process/job_diagnostics.h"
#include "text/similar.h"

namespace cliscript::process {
namespace {

using namespace std::chrono_literals;
using os::Clock;

constexpr auto kNever = Clock::time_point::max();
constexpr auto kPollInterval = 5ms;
// A job that ignores or handles TSTP may never stop.
constexpr auto kSuspendTimeout = 1s;
constexpr std::size_t kJobsPerEventPoll = 8;

// The other stages may never terminate after a crash, so the runner does not wait for them.
bool has_crashed_stage(const Job& job) {
  if (!job.pipeline) return false;
  const auto& processes = job.pipeline->processes;
  const auto has_faulted = [](const os::Process& process) {
    return process.exit && os::is_fault_signal(process.exit->signal);
  };
  return std::ranges::any_of(processes, has_faulted) &&
         evaluate_exits(job).value_or(Outcome()).kind == Outcome::Kind::fatal;
}

bool has_final_outcome(const Job& job) { return job.has_exited() || has_crashed_stage(job); }

std::string describe_timeout(const Job& job) {
  return std::format("{} timed out after {} (its -timeout)", job.format_title(),
                     parse::format_duration(job.request.timeout.value_or(0s)));
}

void limit_remaining_time(Job& job, parse::Duration timeout) {
  const auto deadline = Clock::now() + timeout;
  if (deadline >= job.deadline) return;
  job.deadline = deadline;
  job.request.timeout = timeout;
  // A `sleep` job ends at its deadline, and now cannot complete.
  if (!job.pipeline) job.limit_reached = Diagnostic{.reason = describe_timeout(job)};
}

}  // namespace

Jobs::JobIterator Jobs::add_job(JobRequest request, const Trace& trace, std::optional<std::string> name) {
  if (name && has(*name)) throw_script_error("a job named {} has not been waited for yet", quote(*name));
  if (!std::exchange(has_started_job_, true)) evaluator_.monitor_launches(supervisor_);
  auto pipeline = request.stages.empty() ? nullptr : supervisor_.start(request.plan);
  const auto deadline = request.timeout ? Clock::now() + *request.timeout : kNever;
  Job& job = jobs_.emplace_back(Job{.request = std::move(request),
                                    .trace = trace,
                                    .name = std::move(name),
                                    .pipeline = std::move(pipeline),
                                    .deadline = deadline});
  if (job.pipeline && (job.name || job.request.has_terminal())) {
    job.session = std::make_shared<InteractiveSession>(
        supervisor_, job.pipeline,
        InteractiveSession::Options{
            .has_terminal = job.request.has_terminal(),
            .size = job.request.plan.size,
            .scrollback_bytes = job.request.screen_view ? job.request.plan.max_output : 0,
            .crlf_as_lf = job.request.crlf_as_lf});
    if (job.request.has_terminal()) job.session->record_type_ahead(job.request.plan.terminal_input);
  }
  if (job.name) finished_terminals_.erase(*job.name);
  return std::prev(jobs_.end());
}

JobResults Jobs::extract_job(JobIterator job, Outcome outcome) {
  if (job->pipeline && !job->has_exited()) supervisor_.kill_pipeline(*job->pipeline);
  if (const auto& name = job->name; name && !name->empty() && job->request.has_terminal())
    finished_terminals_[*name] = job->session;
  JobResults results{.outcome = std::move(outcome)};
  results.jobs.push_back(std::move(*job));
  jobs_.erase(job);
  return results;
}

JobResults Jobs::run(JobRequest request, const Trace& trace) {
  const auto job = add_job(std::move(request), trace, std::nullopt);
  Outcome outcome = try_run([&] {
    wait_until([job] { return has_final_outcome(*job); }, kNever);
    return evaluator_.evaluate(*job, jobs_);
  });
  if (!has_final_outcome(*job) && outcome.is_failure()) {
    outcome.diagnostic.reason += std::format(" while {} was running", job->format_title());
    if (std::exchange(outcome.diagnostic.needs_stacks, false))
      outcome.diagnostic.stacks = hooks_.take_stacks();
    explain_type_ahead(*job, outcome.diagnostic);
  }
  return extract_job(job, std::move(outcome));
}

void Jobs::start(JobRequest request, const Trace& trace, const std::string& name) {
  add_job(std::move(request), trace, name);
  // Closes the pipes of exited jobs, since file descriptors are limited.
  if (jobs_.size() % kJobsPerEventPoll == 0) supervisor_.process_events(Clock::now());
}

JobResults Jobs::wait(const std::optional<std::string>& name,
                      const std::optional<ExpectedExit>& expected_exit,
                      std::optional<parse::Duration> timeout) {
  const std::vector<JobIterator> selection = select_jobs(name);
  if (expected_exit && selection.empty()) throw_script_error("there is no job to wait for");
  for (const auto job : selection) {
    if (expected_exit && job->pipeline) job->request.stages.back().expected_exit = *expected_exit;
    if (expected_exit) job->request.prefix = parse::Prefix::none;
    if (timeout) limit_remaining_time(*job, *timeout);
    if (job->request.plan.is_interactive) supervisor_.close_input(*job->pipeline);
  }
  // Jobs are evaluated as they exit, so that a job that never exits does not delay another's failure.
  std::vector<JobIterator> pending = selection;
  JobResults results;
  const auto try_evaluate = [&](JobIterator job) {
    if (!results.outcome.has_passed() || !has_final_outcome(*job)) return false;
    results.outcome = apply_prefix(evaluator_.evaluate(*job, jobs_), job->request.prefix);
    return true;
  };
  wait_until(
      [&] { return std::erase_if(pending, try_evaluate), pending.empty() || !results.outcome.has_passed(); },
      kNever);
  for (const auto job : selection) {
    if (!std::ranges::contains(pending, job))
      results.jobs.push_back(std::move(extract_job(job, {}).jobs.front()));
  }
  return results;
}

void Jobs::send_signal(const std::optional<std::string>& name, const std::string& signal) {
  supervisor_.process_events(Clock::now());
  evaluator_.record_signal();
  // A stopped job receives TERM or HUP only once it is resumed, so a shell sends CONT after them.
  const bool needs_resume = signal == "TERM" || signal == "HUP";
  for (const auto job : select_jobs(name)) {
    // CONT must not overtake the stop that Ctrl-Z causes, and a program first restores the terminal.
    if ((signal == "CONT" || needs_resume) && job->session && job->session->take_suspend_request()) {
      poll_until([job] { return !job->is_running() || job->session->get_input_state().is_suspended; },
                 Clock::now() + kSuspendTimeout);
    }
    if (!job->is_running()) continue;
    job->signals_sent.push_back(signal);
    if (job->pipeline) {
      supervisor_.send_signal(*job->pipeline, signal);
      if (needs_resume && supervisor_.get_input_state(*job->pipeline).is_suspended)
        supervisor_.send_signal(*job->pipeline, "CONT");
    } else {
      job->deadline = Clock::now();
    }
  }
}

bool Jobs::wait_until(const std::function<bool()>& is_done, Clock::time_point end_time) {
  while (true) {
    auto wake_time =
        hooks_.poll ? std::min<Clock::time_point>(end_time, Clock::now() + kPollInterval) : end_time;
    for (auto& job : jobs_) {
      enforce_limits(job);
      if (job.has_exited()) continue;
      if (job.is_running()) wake_time = std::min(wake_time, job.deadline);
      if (job.session && job.session->answer_queries()) wake_time = Clock::now();
    }
    if (hooks_.poll) hooks_.poll();
    if (is_done()) return true;
    if (end_time != kNever && Clock::now() >= end_time) return false;
    deadline_.check();
    supervisor_.process_events(std::min(wake_time, deadline_.get_next_check_time()));
  }
}

bool Jobs::poll_until(const std::function<bool()>& is_done, Clock::time_point end_time) {
  while (!wait_until(is_done, std::min<Clock::time_point>(end_time, Clock::now() + 1ms))) {
    if (Clock::now() >= end_time) return false;
  }
  return true;
}

void Jobs::sleep_until(Clock::time_point end_time) {
  wait_until([] { return false; }, end_time);
}

void Jobs::enforce_limits(Job& job) {
  if (!job.pipeline || job.limit_reached) return;
  const auto has_timed_out = [&job] {
    return job.request.timeout && job.is_running() && Clock::now() >= job.deadline;
  };
  // The job may have exited before its deadline, while a built-in command was running.
  if (has_timed_out()) supervisor_.process_events(Clock::now());
  if (job.pipeline->has_overflowed) {
    job.limit_reached = Diagnostic{.reason = std::format("{} wrote more than the --max-output limit of {}",
                                                         job.format_title(),
                                                         parse::format_size(job.request.plan.max_output))};
  } else if (has_timed_out()) {
    Diagnostic diagnostic{.reason = describe_timeout(job), .stacks = hooks_.take_stacks()};
    explain_type_ahead(job, diagnostic);
    explain_suspension(job, diagnostic);
    job.limit_reached = std::move(diagnostic);
  } else {
    return;
  }
  supervisor_.kill_pipeline(*job.pipeline);
}

std::vector<Jobs::JobIterator> Jobs::select_jobs(const std::optional<std::string>& name) {
  std::vector<JobIterator> selection;
  for (auto job = jobs_.begin(); job != jobs_.end(); ++job) {
    if (!name || (!name->empty() && job->name == name)) selection.push_back(job);
  }
  if (!name || !selection.empty()) return selection;
  std::vector<std::string> names;
  for (const auto& job : jobs_) names.push_back(job.name.value_or(""));
  throw_script_error("there is no job named {}{}", quote(*name), text::format_suggestion(*name, names));
}

Job& Jobs::get_by_name(const std::string& name) { return *select_jobs(name).front(); }

InteractiveSession* Jobs::find_finished_terminal(const std::string& name) const {
  const auto found = finished_terminals_.find(name);
  return found == finished_terminals_.end() ? nullptr : found->second.get();
}

bool Jobs::has(const std::string& name) const {
  return !name.empty() && std::ranges::contains(jobs_, name, &Job::name);
}

std::optional<JobResults> Jobs::find_unreported_crash() {
  if (auto report = evaluator_.find_new_report(jobs_, false))
    return JobResults{.outcome = *std::move(report)};
  for (auto job = jobs_.begin(); job != jobs_.end(); ++job) {
    auto outcome = evaluate_exits(*job);
    if (outcome && outcome->kind == Outcome::Kind::fatal) return extract_job(job, *std::move(outcome));
  }
  return std::nullopt;
}

std::vector<JobResults> Jobs::stop_all(Strictness strictness, Clock::duration grace_period) {
  if (!jobs_.empty()) supervisor_.process_events(Clock::now());
  std::vector<bool> checks_exit_status;
  for (auto& job : jobs_) {
    enforce_limits(job);
    const bool exited_without_signal = job.signals_sent.empty() && evaluate_exits(job);
    checks_exit_status.push_back(strictness == Strictness::always ||
                                 (strictness != Strictness::nothing && exited_without_signal));
    job.is_being_stopped = job.is_running();
    if (job.is_being_stopped) job.signals_sent.insert(job.signals_sent.end(), {"INT", "KILL"});
  }
  evaluator_.record_signal();
  supervisor_.stop_all(grace_period);
  std::vector<JobResults> failures;
  for (const bool is_strict : checks_exit_status) {
    Job& job = jobs_.front();
    enforce_limits(job);
    Outcome outcome = apply_prefix(evaluator_.evaluate(job, jobs_), job.request.prefix);
    const bool is_failure = outcome.is_retryable() ? is_strict : !outcome.has_passed();
    const bool is_unreported = !job.is_reported || !outcome.diagnostic.defect_report.empty();
    if (outcome.is_retryable())
      outcome.diagnostic.notes.emplace_back(std::format(
          "{} has no wait command; prefix its exec with ? to accept any exit status", job.format_title()));
    outcome.diagnostic.trace = job.trace;
    JobResults results = extract_job(jobs_.begin(), std::move(outcome));
    if (is_failure && is_unreported) failures.push_back(std::move(results));
  }
  if (auto report = evaluator_.find_new_report(jobs_, true)) {
    failures.push_back({.outcome = *std::move(report)});
  } else if (const auto crash = supervisor_.get_orphan_crash();
             crash && !evaluator_.has_seen_crash(crash->signal)) {
    failures.push_back({.outcome = Outcome::fatal(
                            std::format("a process that the script left running crashed with SIG{} ({})",
                                        crash->signal, crash->description))});
  }
  return failures;
}

}  // namespace cliscript::process
