#pragma once

// Stacks of programs under test, captured with the debugger on the runner's PATH. Each result is a few lines
// for a report, or one line that says why there is no stack: a debugger error never fails a script.

#include <list>
#include <optional>
#include <string>
#include <vector>

#include <utility>
#include "debug/debugger.h"
#include "launcher/interception.h"
#include "process/job.h"
#include "process/programs.h"

namespace cliscript::debug {

// The line for a report that has no stack.
std::string format_missing_stack(const std::string& program, const std::string& reason);

// The reason that `program` can have no stack, if that is known in advance.
std::optional<std::string> find_backtrace_obstacle(const process::TestedPrograms& tested,
                                                   const std::string& program);

// Where each thread of each running program under test is. It is empty if none runs.
std::string capture_running_stacks(os::Supervisor& supervisor, const process::TestedPrograms& tested,
                                   const std::list<process::Job>& jobs, os::Clock::duration timeout);

// Progress of a CrashMonitor.
struct BacktraceProgress {
  bool has_paused = false;
  bool has_attached = false;
  std::optional<std::string> stack{};
};

// While a crash is repeated, this attaches a debugger to each launcher that pauses, until one program
// crashes.
class CrashMonitor {
 public:
  CrashMonitor(os::Supervisor& supervisor, launcher::Interception& interception, Debugger debugger,
               std::string program)
      : supervisor_(supervisor),
        interception_(interception),
        debugger_(std::move(debugger)),
        program_(std::move(program)) {}

  // Call repeatedly until it returns true; get_progress() then has a stack.
  bool poll();
  [[nodiscard]] const BacktraceProgress& get_progress() const { return progress_; }
  // Whether a debugger is still running.
  [[nodiscard]] bool is_busy() const { return !attachments_.empty(); }

 private:
  struct Attachment {
    os::ProcessId process;
    std::shared_ptr<const os::Pipeline> debugger;
    bool is_resumed = false;
  };

  std::optional<std::string> find_stack();

  os::Supervisor& supervisor_;
  launcher::Interception& interception_;
  Debugger debugger_;
  std::string program_;
  std::list<Attachment> attachments_;
  BacktraceProgress progress_;
};

}  // namespace cliscript::debug
