#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/events.h"
#include "report/dashboard.h"
#include "report/live_log.h"
#include "report/log.h"
#include "report/style.h"

namespace cliscript::report {

struct TestName {
  std::string script;
  std::string table_case{};
  bool is_standard_input = false;
  std::string ctest_name{};  // Set with --build-dir.
  bool is_suite_setup = false;
  bool is_suite_teardown = false;

  [[nodiscard]] std::string format() const {
    if (!ctest_name.empty()) return ctest_name;
    return table_case.empty() ? script : script + "/" + table_case;
  }
};

struct ReportOptions {
  bool coloured = false;
  bool verbose = false;
  bool updating = false;
  bool debugging = false;
  bool live = false;                       // Only one test runs, so it may print while running.
  std::optional<std::string> attachments;  // Directory for attachments; set in dashboard mode.
  std::string rerun;                       // The rerun command, without the script's name.
  // May return a whole command, which then replaces `rerun`.
  std::function<std::optional<std::string>(const TestName&)> format_build_rerun;
  text::Secrets secrets;
};

// Turns one script's events into its report.
class TestReporter final : public Observer {
 public:
  TestReporter(const ReportOptions& options, TestName name);

  void on_start(const std::string& work_directory, const std::string& home_directory) override;
  void on_phase(std::string_view heading) override { log_.begin_phase(heading); }
  void on_command(const Trace& trace, std::string_view line) override;
  void on_note(std::string_view text) override { log_.add(Log::Kind::note, text); }
  void on_output(std::string_view label, std::string_view bytes) override;
  void on_earlier_output(std::string_view label, std::string_view bytes) override;
  std::size_t get_checkpoint() override { return log_.get_checkpoint(); }
  void rewind_to(std::size_t checkpoint) override { log_.rewind_to(checkpoint); }
  void on_slow_line(const Trace& trace, std::string_view line, std::span<const LiveStream> streams) override;
  void on_attachment(const std::string& name, std::string_view content) override;
  void on_measurement(const std::string& name, const std::string& value) override;
  void on_failure(const Diagnostic& diagnostic) override;
  void on_crash_stack(const std::string& stack) override;
  void on_interactive_start(std::string_view announcement) override;
  void on_cleanup() override;

  // Returns the part of the report that has not been printed. It may contain annotations, which print_text()
  // would escape.
  std::string finish(const Result& result);

 private:
  [[nodiscard]] std::string format_headline(const Diagnostic& diagnostic) const;
  [[nodiscard]] std::string sanitize_diff(std::string_view diff) const;
  [[nodiscard]] std::string render_diff(std::string_view diff) const;
  std::string render_stacks(const std::string& stacks);
  void add_annotation(const Diagnostic& diagnostic);
  void send_to_dashboard(const Diagnostic& diagnostic);
  [[nodiscard]] std::string format_footer(const Result& result) const;

  const ReportOptions& options_;
  TestName name_;
  Style style_;
  Log log_;
  LiveLog live_log_;
  std::optional<Dashboard> dashboard_;
  std::string work_directory_;
  std::string report_;
  std::string annotations_;
  std::optional<std::size_t> crash_stack_offset_;  // In report_, after the first crash's notes.
  bool can_update_ = false;
  std::size_t failure_count_ = 0;
  std::size_t omitted_failure_count_ = 0;
};

}  // namespace cliscript::report
