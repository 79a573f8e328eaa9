#include "process/job_evaluator.h"

#include <algorithm>
#include <format>

#include "launcher/reports.h"
#include "os/files.h"
#include "os/signal_names.h"
#include "process/exit_evaluation.h"
#include "process/failure_signatures.h"

namespace cliscript::process {
namespace {

// A child inherits the group that its stage started in, or one that the stage created.
const Job* find_job_by_group(os::ProcessId group, const std::list<Job>& jobs) {
  const auto found = std::ranges::find_if(jobs, [group](const Job& job) {
    return job.pipeline && std::ranges::any_of(job.pipeline->processes, [group](const os::Process& stage) {
             return group != 0 && (stage.group == group || stage.id == group);
           });
  });
  return found == jobs.end() ? nullptr : &*found;
}

// A rank's parent is the program's own wrapper, which the script does not name.
std::string format_program_title(const launcher::Launch& launch, const Job* parent_job) {
  if (parent_job == nullptr || (launch.is_inside_wrapper && parent_job->format_title() == launch.program))
    return launch.program;
  return std::format("{}, started by {},", launch.program, parent_job->format_title());
}

Outcome evaluate_fatal_report(const launcher::Report& report, const Job* parent_job) {
  const auto& [launch, exit] = report;
  const std::string title = format_program_title(launch, parent_job);
  if (exit.never_started)
    return Outcome::fatal(std::format("{} could not start: {}", title, exit.description));
  Outcome outcome = Outcome::fatal(std::format("{} crashed with SIG{}", title, exit.signal));
  if (!exit.description.empty()) outcome.diagnostic.reason += std::format(" ({})", exit.description);
  if (const int status = os::get_shell_status(exit.signal); status > 0 && !os::is_crash_signal(exit.signal))
    outcome.diagnostic.notes = {
        std::format("hint: if its parent sends that signal, write -exit=0,{}", status)};
  outcome.diagnostic.crashed_launch = {
      .trace = parent_job == nullptr ? Trace() : parent_job->trace,
      .program = launch.program,
      .key = launch.key,
      .was_being_stopped = parent_job != nullptr && parent_job->is_being_stopped};
  return outcome;
}

// A parent may have redirected its child's stderr to either of its own streams.
std::optional<Outcome> evaluate_exit_report(const launcher::Report& report, const Job& parent_job) {
  const int status = report.exit.status;
  if (is_expected_exit(parent_job, status)) return std::nullopt;
  auto error = detect_panic_or_loader_error(status, os::Content::from_bytes(parent_job.pipeline->out));
  for (std::size_t stage = 0; stage < parent_job.request.stages.size() && !error; ++stage)
    error = detect_panic_or_loader_error(status, parent_job.get_stage_stderr(stage));
  if (!error) return std::nullopt;
  return Outcome::fatal(std::format("{} {}", format_program_title(report.launch, &parent_job), *error));
}

}  // namespace

void JobEvaluator::monitor_launches(os::Supervisor& supervisor) {
  supervisor.accept_handoffs(launcher::get_handoff_socket_path(directory_),
                             [this](std::string_view tag, const os::ExitStatus& exit) {
                               add_report(launcher::make_report(launcher::decode_launch(tag), exit));
                             });
}

void JobEvaluator::add_report(const std::optional<launcher::Report>& report) {
  if (report) reports_.emplace(report->get_file_name(), *report);
}

Outcome JobEvaluator::evaluate(const Job& job, const std::list<Job>& jobs) {
  const std::vector<std::string> names = job.pipeline ? scan_directory() : std::vector<std::string>();
  std::optional<Outcome> report = find_new_report(names, &job, jobs, false);
  if (!report) report = evaluate_exit_reports(job, jobs);
  for (const auto& stream : job.get_streams()) {
    if (!report) report = defects_.find_report_in_output(stream.bytes->view());
  }
  for (std::size_t stage = 0; stage < job.request.stages.size() && !report; ++stage)
    report = find_report_in_stderr(job.get_stage_stderr(stage));
  return report ? *std::move(report) : evaluate_exits(job).value_or(Outcome::pass());
}

std::optional<Outcome> JobEvaluator::find_new_report(const std::list<Job>& jobs, bool all_exited) {
  return find_new_report(scan_directory(), nullptr, jobs, all_exited);
}

std::vector<std::string> JobEvaluator::scan_directory() {
  std::vector<std::string> names;
  for (auto& entry : os::list_directory(directory_)) {
    add_report(launcher::take_report(directory_, entry.name));
    names.push_back(std::move(entry.name));
  }
  std::ranges::sort(names);
  return names;
}

std::optional<Outcome> JobEvaluator::evaluate_exit_reports(const Job& job, const std::list<Job>& jobs) {
  std::optional<Outcome> outcome;
  std::erase_if(reports_, [&](const auto& entry) {
    const launcher::Report& report = entry.second;
    const Job* owner = find_job_by_group(report.launch.group, jobs);
    if (report.is_fatal() || (owner != nullptr && owner != &job)) return false;
    if (!outcome) outcome = evaluate_exit_report(report, job);
    // A program in its own process group may belong to any job, so its report is kept for the other jobs.
    return outcome || owner != nullptr || jobs.size() == 1;
  });
  return outcome;
}

std::optional<Outcome> JobEvaluator::find_new_report(std::span<const std::string> names,
                                                     const Job* selected_job, const std::list<Job>& jobs,
                                                     bool all_exited) {
  std::optional<Outcome> outcome = defects_.find_new_report(names, all_exited);
  std::erase_if(reports_, [&](const auto& entry) {
    const launcher::Report& report = entry.second;
    const Job* owner = find_job_by_group(report.launch.group, jobs);
    if (!report.is_fatal() || (selected_job != nullptr && owner != nullptr && owner != selected_job))
      return false;
    seen_signals_.insert(report.exit.signal);
    const auto expects_signal = [&](const Job& job) {
      return (owner == nullptr || owner == &job) && is_expected_exit(job, report.exit.signal);
    };
    if (!outcome && (report.exit.never_started || std::ranges::none_of(jobs, expects_signal)))
      outcome = evaluate_fatal_report(report, owner == nullptr && jobs.size() == 1 ? selected_job : owner);
    return true;
  });
  return outcome;
}

}  // namespace cliscript::process
