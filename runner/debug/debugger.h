#pragma once

// The command lines of gdb and lldb.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "os/process.h"

namespace cliscript::debug {

class Debugger {
 public:
  // The runner's PATH is searched for gdb, and then for lldb.
  static std::optional<Debugger> find();
  // `command` is the user's own choice, split as a script's line is. Throws a script error if it is not
  // found.
  static Debugger from_command(const std::string& command);

  [[nodiscard]] std::string get_name() const;

  // Both plans attach to `process`, print kAttached, and then print stacks for parse_backtrace(). They read
  // no start-up file and use no network.
  [[nodiscard]] os::PipelinePlan plan_thread_backtraces(os::ProcessId process) const;
  // Resumes `process`, and waits for it to crash.
  [[nodiscard]] os::PipelinePlan plan_crash_backtrace(os::ProcessId process) const;
  static constexpr std::string_view kAttached = "cliscript-attached";

  // Gives the user a debugger that is ready to run `program`.
  [[nodiscard]] os::SpawnOptions plan_interactive_session(const os::SpawnOptions& program) const;

 private:
  enum class Kind { gdb, lldb, other };
  explicit Debugger(std::vector<std::string> command);
  [[nodiscard]] os::PipelinePlan plan_batch(os::ProcessId process,
                                            const std::vector<std::string>& commands) const;

  std::vector<std::string> command_;
  Kind kind_ = Kind::other;
};

}  // namespace cliscript::debug
