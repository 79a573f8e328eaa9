#include "report/summary.h"

#include <algorithm>
#include <format>

#include "os/process.h"
#include "os/system.h"
#include "parse/quantities.h"
#include "report/github.h"

namespace cliscript::report {

Summary::Summary(std::size_t test_count, bool coloured)
    : test_count_(test_count), style_(coloured), shows_progress_(test_count > 1 && os::is_stdout_terminal()) {
  if (shows_progress_) os::write_output(format_progress());
}

std::string Summary::format_progress() const {
  return std::format("[{}/{}]{}", get_finished_count(), test_count_,
                     failed_scripts_.empty() ? "" : std::format(" {} failed", failed_scripts_.size()));
}

void Summary::add_expected_tests(std::size_t test_count) {
  test_count_ += test_count;
  shows_progress_ = test_count_ > 1 && os::is_stdout_terminal();
}

void Summary::add(const std::string& script, Verdict verdict, std::string_view report) {
  worst_verdict_ = std::max(worst_verdict_, verdict);
  const bool has_failed = verdict >= Verdict::failed;
  if (has_failed) {
    failed_scripts_.push_back(script);
  } else {
    ++(verdict == Verdict::skipped ? skipped_count_ : passed_count_);
  }
  std::string text(report);
  if (has_failed && test_count_ > 1) text += '\n';
  os::write_output(shows_progress_ ? std::string(kClearLine) + text + format_progress() : text);
}

void Summary::revoke_pass(const std::string& script) {
  if (passed_count_ == 0 || has_failed(script)) return;
  --passed_count_;
  failed_scripts_.push_back(script);
}

Verdict Summary::get_worst_verdict() const {
  return os::get_interrupt_count() > 0 ? std::max(worst_verdict_, Verdict::failed) : worst_verdict_;
}

bool Summary::has_failed(const std::string& script) const {
  return std::ranges::contains(failed_scripts_, script);
}

void Summary::finish() {
  if (test_count_ == 1) return;
  std::string text(shows_progress_ ? kClearLine : "");
  std::ranges::sort(failed_scripts_);
  for (const auto& script : failed_scripts_)
    text +=
        std::format("{} {}\n", style_.apply_colour(Colour::red, "FAIL"), style_.format_line(script, 4000));
  text += std::format("{} passed, {} failed", passed_count_, failed_scripts_.size());
  if (skipped_count_ > 0) text += std::format(", {} skipped", skipped_count_);
  if (get_finished_count() < test_count_)
    text += std::format(", {} not run", test_count_ - get_finished_count());
  print_text(
      std::format("{} ({})\n", text, parse::format_duration(std::chrono::steady_clock::now() - start_time_)));
}

void print_text(std::string_view text) { os::write_output(escape_workflow_commands(text)); }

std::string format_diagnostic(const Diagnostic& diagnostic) {
  const Style style(false);
  const auto& trace = diagnostic.trace;
  const std::string location =
      trace.empty() ? "cliscript" : std::format("{}:{}", trace.back().file, trace.back().line);
  std::string text =
      std::format("{}: {}\n", style.format_line(location, 4000), style.format_line(diagnostic.reason, 4000));
  for (const auto& note : diagnostic.notes) text += std::format("  {}\n", style.format_line(note));
  return text;
}

std::string format_error(const Diagnostic& diagnostic) {
  return escape_workflow_commands(format_diagnostic(diagnostic)) +
         format_annotation(diagnostic.trace.empty() ? Location() : diagnostic.trace.back(),
                           Style(false).format_line(diagnostic.reason, 4000));
}

void print_diagnostic(const Diagnostic& diagnostic) { os::write_error(format_error(diagnostic)); }

}  // namespace cliscript::report
