#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/deadline.h"
#include "process/job.h"
#include "process/job_evaluator.h"

namespace cliscript::process {

// Terminated jobs and their outcome. The caller owns the jobs and their output.
struct JobResults {
  Outcome outcome;
  std::vector<Job> jobs{};
};

// Starts a script's pipelines and waits for them. All waiting goes through wait_until(), so that no job
// blocks on a full pipe or exceeds its limits while the script waits for something else.
class Jobs {
 public:
  struct Hooks {
    // Returns backtraces of the programs under test. Called on a timeout, before they are killed.
    std::function<std::string()> take_stacks;
    // Optional; called every few milliseconds while the script waits.
    std::function<void()> poll{};
  };

  Jobs(os::Supervisor& supervisor, Deadline& deadline, JobEvaluator& evaluator, Hooks hooks)
      : supervisor_(supervisor), deadline_(deadline), evaluator_(evaluator), hooks_(std::move(hooks)) {}

  // Runs a pipeline in the foreground. Its prefix is not applied.
  JobResults run(JobRequest request, const Trace& trace);
  // Throws a script error if the name, which may be empty, is in use.
  void start(JobRequest request, const Trace& trace, const std::string& name);
  // Waits for all jobs if `name` is absent. Applies each job's prefix, unless `expected_exit` replaces it.
  JobResults wait(const std::optional<std::string>& name, const std::optional<ExpectedExit>& expected_exit,
                  std::optional<parse::Duration> timeout);
  void send_signal(const std::optional<std::string>& name, const std::string& signal);

  // Returns false if `end_time` passes before `is_done` returns true. Throws when the script times out.
  bool wait_until(const std::function<bool()>& is_done, os::Clock::time_point end_time);
  // As wait_until(), for a condition that no event signals.
  bool poll_until(const std::function<bool()>& is_done, os::Clock::time_point end_time);
  void sleep_until(os::Clock::time_point end_time);

  // Throws a script error if there is no such job.
  Job& get_by_name(const std::string& name);
  // The session of the last job with this name, if it had a terminal and has been waited for; otherwise null.
  [[nodiscard]] InteractiveSession* find_finished_terminal(const std::string& name) const;
  [[nodiscard]] bool has(const std::string& name) const;
  // In start order, so a foreground job is last.
  [[nodiscard]] std::list<Job>& get_all() { return jobs_; }

  // A job's crash, or a sanitizer's report, that has not failed the script yet.
  std::optional<JobResults> find_unreported_crash();
  // When to check the exit status of a job without a wait command. A crash always fails.
  enum class Strictness { nothing, if_ended_by_itself, always };
  // Stops all remaining processes, and returns the unreported failures.
  std::vector<JobResults> stop_all(Strictness strictness, os::Clock::duration grace_period);

 private:
  using JobIterator = std::list<Job>::iterator;
  std::vector<JobIterator> select_jobs(const std::optional<std::string>& name);
  JobIterator add_job(JobRequest request, const Trace& trace, std::optional<std::string> name);
  JobResults extract_job(JobIterator job, Outcome outcome);
  void enforce_limits(Job& job);

  os::Supervisor& supervisor_;
  Deadline& deadline_;
  JobEvaluator& evaluator_;
  Hooks hooks_;
  std::list<Job> jobs_;
  bool has_started_job_ = false;
  std::map<std::string, std::shared_ptr<InteractiveSession>> finished_terminals_;
};

}  // namespace cliscript::process
