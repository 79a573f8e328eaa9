// Interfaces through which the layers above take part in a run. Each base class does nothing.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/outcome.h"
#include "golden/compare.h"
#include "os/files.h"
#include "parse/document.h"
#include "process/job.h"

namespace cliscript::engine {

class State;

// Operands of one comparison with a golden, as the script names them.
struct GoldenCheck {
  std::string actual;
  std::string expected;
  golden::Options options{};
  bool is_quiet = false;  // A failure has no diff.

  // The check of the entry `name` of two directories.
  [[nodiscard]] GoldenCheck make_child(const std::string& name) const;
};

struct FileMismatch {
  GoldenCheck check;
  os::Content actual;
  std::shared_ptr<golden::Comparison> comparison;  // Null if the golden is missing.
};

struct DirectoryMismatch {
  struct Entry {
    os::FileKind actual = os::FileKind::missing;
    os::FileKind expected = os::FileKind::missing;
    std::string difference{};  // One line; empty if the two sides match.
  };
  GoldenCheck check;
  std::map<std::string, Entry> entries{};  // Both trees, by relative path.
};

struct TranscriptMismatch {
  const parse::Transcript* transcript;
  int status;
  std::shared_ptr<golden::Comparison> comparison;  // It matches if only `status` is wrong.
};

// Of a check with -exact.
struct TextMismatch {
  std::size_t operand_count;  // Of the check, whose first operand is the text.
  std::shared_ptr<golden::Comparison> comparison;
};

using Mismatch = std::variant<FileMismatch, DirectoryMismatch, TranscriptMismatch, TextMismatch>;

// Receives the results of comparisons with goldens.
class MismatchHandler {
 public:
  virtual ~MismatchHandler() = default;

  // Returns the outcome of the check: `failure`, possibly amended, or a pass. Never called under a prefix or
  // a wrapper.
  virtual Outcome handle_mismatch(State& /*state*/, const Mismatch& /*mismatch*/, Outcome failure) {
    return failure;
  }
  virtual void handle_match(State& /*state*/, const std::string& /*golden_name*/) {}
  // Also called if handle_mismatch() has accepted the directory.
  virtual void handle_directory_match(State& /*state*/, const std::string& /*golden_name*/) {}
  // For the current step's transcript, or its text of -exact.
  virtual void handle_inline_match(State& /*state*/) {}
  // Whether handle_mismatch() can return a pass. The engine then collects data that other runs do not need.
  [[nodiscard]] virtual bool can_accept_mismatch() const { return false; }
};

// Text that built-in commands read in place of a file's content. The file need not exist.
class FileOverlay {
 public:
  virtual ~FileOverlay() = default;

  // Null if the overlay has no text for `path`.
  [[nodiscard]] virtual os::SharedBytes find_text(const std::string& /*path*/) const { return nullptr; }
  // Relative paths, with '/', of the overlay's files below `directory`.
  [[nodiscard]] virtual std::vector<std::string> list_files(const std::string& /*directory*/) const {
    return {};
  }
};

// Points at which a debugger or a shell can attach to a run.
class DebugHook {
 public:
  virtual ~DebugHook() = default;

  virtual void before_run() {}
  virtual void before_pipeline(State& /*state*/, process::JobRequest& /*request*/) {}
  virtual void after_job_start(State& /*state*/) {}
  // If needs_polling(), poll() is called every few milliseconds of a wait. It may throw to end the script.
  [[nodiscard]] virtual bool needs_polling() const { return false; }
  virtual void poll(State& /*state*/) {}
  // Lower bound for the timeout of `await` and `expect`.
  [[nodiscard]] virtual parse::Duration get_min_timeout() const { return {}; }
  // Backtraces of the running programs under test, after a timeout and before they are killed.
  virtual std::string capture_running_stacks(State& /*state*/) { return ""; }
  // Backtrace of the run's first failure, if that is `crash` and the hook can reproduce it now.
  virtual std::optional<std::string> capture_crash_stack(State& /*state*/, const LaunchId& /*crash*/) {
    return std::nullopt;
  }
  // Both are called without a teardown too. The remaining programs are stopped afterwards.
  virtual void before_teardown(State& /*state*/, bool /*has_failed*/) {}
  virtual void after_teardown(State& /*state*/) {}
};

// A null member stands for the base class. The others must outlive the run.
struct Hooks {
  MismatchHandler* mismatch_handler = nullptr;
  const FileOverlay* overlay = nullptr;
  DebugHook* debug_hook = nullptr;
};

}  // namespace cliscript::engine
