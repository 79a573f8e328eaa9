#pragma once

// A pipeline that a script has started, and what is expected of it. One program is a pipeline of one stage.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/events.h"
#include "os/process.h"
#include "parse/quantities.h"
#include "parse/statement.h"
#include "process/interactive_session.h"

namespace cliscript::process {

// How a program must terminate. With neither member set, it must exit with status 0.
struct ExpectedExit {
  std::vector<int> statuses{};
  std::string signal{};

  [[nodiscard]] bool is_specified() const { return !statuses.empty() || !signal.empty(); }
  // Whether it has a status that a shell gives to a program that cannot be started.
  [[nodiscard]] bool accepts_start_failure() const;
};

// The data that evaluation needs for one stage, in addition to its os::SpawnOptions.
struct Stage {
  std::string program;  // As written in the script.
  ExpectedExit expected_exit{};
  std::string tested_name{};  // Empty unless it is a program under test.
  std::vector<std::string> arguments{};
  std::uint64_t stderr_file_offset = 0;     // Size of the stderr file before the stage appended to it.
  std::vector<std::string> lookup_notes{};  // Explain an unexpected result of the PATH search.
};

struct JobRequest {
  std::vector<Stage> stages;  // Empty for `sleep &`.
  os::PipelinePlan plan{};
  parse::Prefix prefix = parse::Prefix::none;  // Applies to the last stage.
  std::optional<parse::Duration> timeout{};
  bool crlf_as_lf = false;
  bool under_wine = false;
  bool requires_no_output = false;
  bool involves_tested_program = false;         // As a stage, or by name in a stage's arguments.
  std::optional<terminal::View> screen_view{};  // If set, `stdout` is the terminal's final screen.

  [[nodiscard]] bool has_terminal() const;
};

struct Job {
  JobRequest request;
  Trace trace;
  std::optional<std::string> name;                // Absent for a foreground job.
  std::shared_ptr<const os::Pipeline> pipeline;   // Null for `sleep &`.
  os::Clock::time_point deadline;                 // When its timeout or sleep expires.
  std::shared_ptr<InteractiveSession> session{};  // Null for a foreground job without a terminal.
  std::vector<std::string> signals_sent{};
  std::optional<Diagnostic> limit_reached{};
  bool is_being_stopped = false;  // Was still running when the script ended.
  bool is_reported = false;       // Another diagnostic already describes its termination.

  [[nodiscard]] bool has_exited() const {
    return pipeline ? pipeline->has_exited : os::Clock::now() >= deadline;
  }
  // Unlike has_exited(), ignores children that still have an output pipe.
  [[nodiscard]] bool is_running() const { return pipeline ? pipeline->has_running_stage() : !has_exited(); }
  [[nodiscard]] bool was_sent(const std::string& signal) const;

  // "eon", "a | b", "job server", or "job eon (line 3)" for one without a name.
  [[nodiscard]] std::string format_title() const;
  // Includes the stage number if the pipeline has several stages.
  [[nodiscard]] std::string format_stage_title(std::size_t stage) const;
  // The stage's stderr, captured or redirected to a file; empty for a pipe. Read it with
  // read_stderr_slice(), since the file may be unreadable.
  [[nodiscard]] os::Content get_stage_stderr(std::size_t stage) const;
  // Each captured stream, with a label for a report.
  [[nodiscard]] std::vector<LiveStream> get_streams() const;
};

}  // namespace cliscript::process
