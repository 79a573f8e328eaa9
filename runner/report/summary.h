#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "core/events.h"
#include "report/style.h"

namespace cliscript::report {

// Erases the terminal's current line, which may be the progress line.
constexpr std::string_view kClearLine = "\r\x1B[K";

// Prints each script's report whole as it ends. For several scripts it adds a progress line, on a terminal,
// and a summary.
class Summary {
 public:
  Summary(std::size_t test_count, bool coloured);

  // Adds `test_count` to the total, for a script that expands to a table of cases.
  void add_expected_tests(std::size_t test_count);
  void add(const std::string& script, Verdict verdict, std::string_view report);
  // Counts `script`, which has finished, as failed.
  void revoke_pass(const std::string& script);
  void finish();

  // Verdict::skipped only if every test was skipped. An interrupt is a failure.
  [[nodiscard]] Verdict get_worst_verdict() const;
  [[nodiscard]] bool has_failed(const std::string& script) const;
  [[nodiscard]] std::size_t get_test_count() const { return test_count_; }
  [[nodiscard]] std::size_t get_finished_count() const {
    return passed_count_ + skipped_count_ + failed_scripts_.size();
  }

 private:
  [[nodiscard]] std::string format_progress() const;

  std::size_t test_count_;
  Style style_;
  bool shows_progress_;
  std::chrono::steady_clock::time_point start_time_ = std::chrono::steady_clock::now();
  std::size_t passed_count_ = 0;
  std::size_t skipped_count_ = 0;
  std::vector<std::string> failed_scripts_;
  Verdict worst_verdict_ = Verdict::skipped;
};

// Writes whole lines to standard output, with workflow commands escaped.
void print_text(std::string_view text);
// Returns "FILE:LINE: reason", and then a line for each note.
std::string format_diagnostic(const Diagnostic& diagnostic);
// format_diagnostic() for an error: workflow commands are escaped, and an annotation may follow.
std::string format_error(const Diagnostic& diagnostic);
// Writes to standard error, for errors that belong to no single test.
void print_diagnostic(const Diagnostic& diagnostic);

}  // namespace cliscript::report
