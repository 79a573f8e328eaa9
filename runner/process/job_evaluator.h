#pragma once

#include <list>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/outcome.h"
#include "launcher/reports.h"
#include "process/defects.h"
#include "process/job.h"

namespace cliscript::process {

// Evaluates a job by its exit statuses and by the reports that sanitizers, valgrind and launchers write to
// the script's private directory. Each report fails the script once.
class JobEvaluator {
 public:
  JobEvaluator(std::string directory, DefectLogs& defects)
      : directory_(std::move(directory)), defects_(defects) {}

  // Receives the exit statuses that launchers hand off. This object must outlive `supervisor`.
  void monitor_launches(os::Supervisor& supervisor);

  // Requires that `job` has exited or crashed, and is an element of `jobs`. Does not apply its prefix.
  Outcome evaluate(const Job& job, const std::list<Job>& jobs);
  // The first new report about any process. Skips an incomplete report unless `all_exited`.
  std::optional<Outcome> find_new_report(const std::list<Job>& jobs, bool all_exited);

  // Must be called before the script sends a signal.
  void record_signal() { defects_.record_signal(); }
  // Whether a launch has crashed with `signal`. If it was an orphan, the supervisor reports that crash too.
  [[nodiscard]] bool has_seen_crash(const std::string& signal) const {
    return seen_signals_.contains(signal);
  }

 private:
  void add_report(const std::optional<launcher::Report>& report);
  // Moves report files to `reports_`, and returns the sorted names in the directory.
  std::vector<std::string> scan_directory();
  // If `selected_job` is not null, skips the crash reports of other jobs.
  std::optional<Outcome> find_new_report(std::span<const std::string> names, const Job* selected_job,
                                         const std::list<Job>& jobs, bool all_exited);
  // Detects a panic or loader error in a program that `job` started through a launcher.
  std::optional<Outcome> evaluate_exit_reports(const Job& job, const std::list<Job>& jobs);

  std::string directory_;
  DefectLogs& defects_;
  std::map<std::string, launcher::Report> reports_;  // Not yet evaluated, by file name.
  std::set<std::string> seen_signals_;
};

}  // namespace cliscript::process
