#include "process/job_diagnostics.h"

#include <algorithm>
#include <format>

#include "process/exit_evaluation.h"

namespace cliscript::process {
namespace {

using namespace std::chrono_literals;
using os::Clock;

constexpr auto kExitGracePeriod = 50ms;
constexpr auto kRenderTimeout = 500ms;
constexpr std::size_t kMaxRunningJobNotes = 3;

bool is_suspended(const Job& job) {
  return job.session && job.is_running() && job.session->get_input_state().is_suspended;
}

void log_screen(const Job& job, Observer& log) {
  const auto deadline = Clock::now() + kRenderTimeout;
  const CancellationCheck check_cancellation = [deadline] {
    if (Clock::now() > deadline)
      throw_fatal("rendering the job's output exceeded the {} ms timeout", kRenderTimeout.count());
  };
  const Outcome outcome = try_run([&] {
    log.on_output(std::format("screen of {}", job.format_title()),
                  job.session->format_screen(terminal::View::text, check_cancellation));
  });
  if (!outcome.has_passed()) log.on_note(std::format("no screen: {}", outcome.diagnostic.reason));
}

}  // namespace

void log_job_output(const Job& job, Observer& log) {
  const bool is_interactive = job.request.plan.is_interactive;
  if (is_interactive)
    log.on_output(std::format("dialogue with {}", job.format_title()), job.session->format_history());
  for (const auto& [label, bytes] : job.get_streams()) {
    if (!is_interactive || bytes != job.session->get_raw_output()) log.on_output(label, bytes->view());
  }
}

void explain_type_ahead(const Job& job, Diagnostic& diagnostic) {
  if (!job.request.has_terminal() || job.request.plan.is_interactive || !job.is_running()) return;
  diagnostic.notes.emplace_back(
      "hint: ttyin and -tty only type ahead, before the program asks, and a password prompt or a line editor "
      "discards that; to answer a prompt, use exec -interactive -tty with expect and send");
}

void explain_suspension(const Job& job, Diagnostic& diagnostic) {
  if (!is_suspended(job)) return;
  diagnostic.notes.push_back(
      std::format("{} is stopped by a signal; kill -CONT resumes it", job.format_title()));
}

void explain_with_jobs(Diagnostic& diagnostic, std::list<Job>& jobs, os::Supervisor& supervisor,
                       Observer& log) {
  const bool timed_out = diagnostic.needs_stacks;
  // A client can detect a server's termination before the runner does.
  const auto is_running = [](const Job& job) { return job.pipeline && job.is_running(); };
  for (const auto end = Clock::now() + kExitGracePeriod;
       Clock::now() < end && std::ranges::any_of(jobs, is_running);)
    supervisor.process_events(end);
  std::vector<std::string> job_failures;
  for (auto& job : jobs) {
    log_job_output(job, log);
    if (job.request.plan.is_interactive && job.request.has_terminal()) log_screen(job, log);
    if (timed_out) explain_type_ahead(job, diagnostic);
    explain_suspension(job, diagnostic);
    const auto outcome = evaluate_exits(job);
    job.is_reported = outcome && !apply_prefix(*outcome, job.request.prefix).has_passed();
    if (outcome && !diagnostic.crashed_launch) diagnostic.crashed_launch = outcome->diagnostic.crashed_launch;
    if (outcome && diagnostic.stacks.empty()) diagnostic.stacks = outcome->diagnostic.stacks;
    if (diagnostic.reason.contains(job.format_title())) continue;
    if (job.is_reported) job_failures.push_back(describe_status(job));
    if (!outcome && !is_suspended(job) && jobs.size() <= kMaxRunningJobNotes)
      diagnostic.notes.push_back(describe_status(job));
  }
  if (job_failures.empty()) return;
  diagnostic.reason += std::format("; before that, {}", job_failures.front());
  diagnostic.notes.insert(diagnostic.notes.begin(), std::next(job_failures.begin()), job_failures.end());
}

}  // namespace cliscript::process
