#pragma once

// The events that the engine reports. The engine itself prints nothing.

#include <chrono>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "os/bytes.h"
#include "os/content.h"
#include "os/process.h"

namespace cliscript {

struct Location {
  std::string file;
  std::size_t line = 0;
  std::size_t iteration = 0;  // Counts the runs of a `foreach` body on this line, from 1.
  bool operator==(const Location&) const = default;
};

// The test's own line comes first, and then each line of a setup or command file that it led to.
using Trace = std::vector<Location>;

// Identifies one launch of a program, so that a rerun of the script can find it.
struct LaunchId {
  Trace trace{};                   // The line that launched it, directly or through another program.
  std::string program{};           // If empty, the first program under test that the line starts.
  std::string key{};               // If not empty, distinguishes the program's launches by their arguments.
  bool was_being_stopped = false;  // It crashed after the INT that ends the remaining jobs.
};

struct DifferingContents {
  os::Content actual;
  os::Content expected;
};

struct Diagnostic {
  Trace trace{};
  std::string reason{};              // One line.
  std::vector<std::string> notes{};  // Short lines that explain the reason.
  std::string diff{};
  std::vector<DifferingContents> differing_contents{};  // The operands of `diff`.
  std::string defect_report{};                          // A sanitizer's report.
  std::string stacks{};  // The programs' backtraces at a timeout, or why they are unavailable.
  std::optional<LaunchId> crashed_launch{};  // Set if a program under test crashed.
  bool needs_stacks = false;                 // Timed out, and `stacks` is not captured yet.
  bool can_update = false;                   // --update would fix it.
};

// Ordered from best to worst.
enum class Verdict : char { skipped, passed, failed, script_error };

struct Result {
  Verdict verdict = Verdict::passed;
  std::string detail{};  // The reason for a skip, or what was updated.
  std::chrono::nanoseconds elapsed{};
  std::chrono::nanoseconds backtrace_time{};  // Included in `elapsed`.
  os::Usage usage{};
  bool is_workspace_kept = false;
  bool may_have_denied_write = false;             // Confinement may have caused a failure.
  std::optional<LaunchId> failing_launch{};       // The program of the first failure.
  std::optional<LaunchId> crash_without_stack{};  // The first crash, if it still needs a backtrace.
};

struct LiveStream {
  std::string label;
  os::SharedBytes bytes;
};

// Receives a script's events. The base class ignores them, for runs that need no report.
class Observer {
 public:
  Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  virtual ~Observer() = default;

  // Called again for each rerun of an update.
  virtual void on_start(const std::string& /*work_directory*/, const std::string& /*home_directory*/) {}
  virtual void on_phase(std::string_view /*heading*/) {}
  virtual void on_command(const Trace& /*trace*/, std::string_view /*line*/) {}
  virtual void on_note(std::string_view /*text*/) {}
  virtual void on_output(std::string_view /*label*/, std::string_view /*bytes*/) {}
  // Output that a failed check read, possibly from an earlier phase.
  virtual void on_earlier_output(std::string_view /*label*/, std::string_view /*bytes*/) {}
  // `await` rewinds to a checkpoint, so that only its last attempt is shown.
  virtual std::size_t get_checkpoint() { return 0; }
  virtual void rewind_to(std::size_t /*checkpoint*/) {}
  // Called a few times a second, once the line at `trace` has taken a second.
  virtual void on_slow_line(const Trace& /*trace*/, std::string_view /*line*/,
                            std::span<const LiveStream> /*streams*/) {}

  virtual void on_attachment(const std::string& /*name*/, std::string_view /*content*/) {}
  virtual void on_measurement(const std::string& /*name*/, const std::string& /*value*/) {}

  virtual void on_failure(const Diagnostic& /*diagnostic*/) {}
  // The stack of the first failure's crash, or a line on why there is none. Called after the run.
  virtual void on_crash_stack(const std::string& /*stack*/) {}
  // A shell or a debugger is about to take over the terminal, so pending output must be flushed.
  virtual void on_interactive_start(std::string_view /*announcement*/) {}
  // The programs have ended, and the work directory is about to be removed.
  virtual void on_cleanup() {}
};

}  // namespace cliscript
