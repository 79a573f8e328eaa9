#include "report/test_reporter.h"

#include <format>
#include <ranges>

#include "base/strings.h"
#include "core/platform.h"
#include "os/paths.h"
#include "os/system.h"
#include "parse/quantities.h"
#include "report/github.h"
#include "report/summary.h"
#include "text/excerpt.h"

namespace cliscript::report {
namespace {

// With the live log and the dashboard's tags, these limits keep a failure's output under 64 KB.
constexpr std::size_t kMaxLogBytes = 12000;
constexpr std::size_t kMaxDefectReportBytes = 8000;
constexpr std::size_t kMaxDiffBytes = 10000;
constexpr std::size_t kMaxStackBytes = 4000;
constexpr std::size_t kMaxDetailsLocationBytes = 110;
constexpr std::size_t kMaxReportBytes = 32000;
constexpr std::size_t kMaxBytesWithHeadlines = 36000;
constexpr std::size_t kMaxAnnotationDetailBytes = 2000;
constexpr std::size_t kMaxAnnotationBytesWithDetails = 8000;
constexpr std::size_t kMaxNotes = 10;
constexpr std::size_t kMaxIndentDepth = 8;

std::string format_location(const Location& location) {
  return std::format("{}:{}: ", location.file, location.line);
}

std::string format_location(const Trace& trace) {
  return format_location(trace.front()) + (trace.size() > 1 ? "in " + format_location(trace.back()) : "");
}

// A script's own path is not redacted, even if it contains a secret, since editors and the rerun need it.
std::string format_path(std::string_view path) { return Style(false).format_line(path, 4000); }

}  // namespace

TestReporter::TestReporter(const ReportOptions& options, TestName name)
    : options_(options),
      name_(std::move(name)),
      style_(options.coloured, &options.secrets),
      log_(options.verbose) {}

void TestReporter::on_start(const std::string& work_directory, const std::string& home_directory) {
  work_directory_ = work_directory;
  style_.set_directories(work_directory, home_directory);
  log_ = Log(options_.verbose);
  if (options_.attachments) dashboard_.emplace(*options_.attachments, name_.format() + options_.rerun);
}

void TestReporter::on_command(const Trace& trace, std::string_view line) {
  log_.add(Log::Kind::command,
           std::string(2 * std::min(trace.size() - 1, kMaxIndentDepth), ' ').append(line));
}

void TestReporter::on_output(std::string_view label, std::string_view bytes) {
  if (bytes.empty()) return;
  const auto summary = summarize_if_binary(bytes, style_);
  log_.add(Log::Kind::output, label, summary ? *summary : bytes);
}

void TestReporter::on_earlier_output(std::string_view label, std::string_view bytes) {
  if (!log_.has_output()) on_output(label, bytes);
}

void TestReporter::on_slow_line(const Trace& trace, std::string_view line,
                                std::span<const LiveStream> streams) {
  if (!options_.live) return;
  const std::string command =
      std::format("{}still running: {}", format_path(format_location(trace)), style_.format_line(line, 200));
  print_text(live_log_.update(style_.apply_colour(Colour::yellow, command), streams, style_));
}

void TestReporter::on_attachment(const std::string& name, std::string_view content) {
  if (dashboard_)
    dashboard_->attach_file(style_.format_line(name), style_.redact_secrets(os::get_base_name(name)),
                            style_.redact_secrets(content));
}

void TestReporter::on_measurement(const std::string& name, const std::string& value) {
  if (dashboard_) dashboard_->add_measurement(style_.format_line(name), style_.format_line(value, 4000));
}

std::string TestReporter::format_headline(const Diagnostic& diagnostic) const {
  return format_path(format_location(diagnostic.trace)) + style_.format_line(diagnostic.reason, 800);
}

// If `diff` contains a literal $WORK or $HOME, abbreviating paths could make different lines look equal.
std::string TestReporter::sanitize_diff(std::string_view diff) const {
  return diff.contains("$WORK") || diff.contains("$HOME") ? Style(false, &options_.secrets).sanitize(diff)
                                                          : style_.sanitize(diff);
}

std::string TestReporter::render_diff(std::string_view diff) const {
  return style_.colour_diff(text::truncate_middle(sanitize_diff(diff), kMaxDiffBytes));
}

std::string TestReporter::render_stacks(const std::string& stacks) {
  if (stacks.empty()) return "";
  const std::string sanitized = text::truncate_middle(style_.sanitize(stacks), kMaxStackBytes);
  if (dashboard_) dashboard_->add_preformatted("Stack", text::truncate_middle(sanitized, kMaxStackBytes / 2));
  std::string rendered;
  for (const auto line : split_lines(sanitized)) (rendered += "  ") += line;
  return rendered;
}

void TestReporter::send_to_dashboard(const Diagnostic& diagnostic) {
  if (!options_.attachments) return;
  if (!dashboard_) dashboard_.emplace(*options_.attachments, name_.format());
  // The field is short, so the script's leading directories are clipped in favour of the reason.
  const std::string location = format_path(format_location(diagnostic.trace));
  dashboard_->set_details(text::clip_line(location, kMaxDetailsLocationBytes, location.size() - 1) +
                          style_.format_line(diagnostic.reason));
  // Escaping for XML can make the diff five times as long.
  const bool has_markup = diagnostic.diff.find_first_of("<>&\"") != std::string::npos;
  if (!diagnostic.diff.empty())
    dashboard_->add_preformatted(
        "Diff", text::truncate_middle(sanitize_diff(diagnostic.diff), kMaxDiffBytes / (has_markup ? 4 : 1)));
}

void TestReporter::add_annotation(const Diagnostic& diagnostic) {
  const Trace& trace = diagnostic.trace;
  std::string message = trace.size() > 1 ? format_path("in " + format_location(trace.back())) : "";
  message += style_.format_line(diagnostic.reason, 800) + "\n";
  if (!name_.table_case.empty()) message += std::format("in the case {}\n", format_path(name_.table_case));
  if (annotations_.size() < kMaxAnnotationBytesWithDetails) {
    for (const auto& note : diagnostic.notes | std::views::take(kMaxNotes))
      message += style_.format_line(note, 400) + "\n";
    message += text::truncate_middle(sanitize_diff(diagnostic.diff), kMaxAnnotationDetailBytes);
  }
  annotations_ += format_annotation(trace.front(), message);
}

void TestReporter::on_failure(const Diagnostic& diagnostic) {
  if (failure_count_++ == 0) send_to_dashboard(diagnostic);
  for (const auto& contents : diagnostic.differing_contents) {
    if (dashboard_) dashboard_->attach_differing_images(contents, style_);
  }
  std::string body =
      name_.table_case.empty() ? "" : std::format("  in the case {}\n", format_path(name_.table_case));
  for (const auto& note : std::span(diagnostic.notes).first(std::min(diagnostic.notes.size(), kMaxNotes))) {
    body += std::format("  {}\n", style_.format_line(note, 400));
  }
  const std::size_t notes_size = body.size();
  body += render_stacks(diagnostic.stacks);
  if (const std::string log =
          log_.take_entries(style_, failure_count_ == 1 ? kMaxLogBytes : kMaxLogBytes / 2);
      !log.empty())
    body += "\n" + log;
  body += render_diff(diagnostic.diff);
  can_update_ |= diagnostic.can_update;
  if (!diagnostic.defect_report.empty())
    body += style_.apply_colour(Colour::faint, "  [report]") + "\n" +
            style_.format_block(diagnostic.defect_report, kMaxDefectReportBytes);

  if (report_.size() > kMaxBytesWithHeadlines && !options_.verbose) {
    ++omitted_failure_count_;
    return;
  }
  add_annotation(diagnostic);
  report_ +=
      (report_.empty() ? "" : "\n") + style_.apply_colour(Colour::red, format_headline(diagnostic)) + "\n";
  const bool body_fits =
      report_.size() + body.size() <= kMaxReportBytes || failure_count_ == 1 || options_.verbose;
  if (diagnostic.crashed_launch && !crash_stack_offset_)
    crash_stack_offset_ = report_.size() + (body_fits ? notes_size : 0);
  if (body_fits) report_ += body;
}

void TestReporter::on_crash_stack(const std::string& stack) {
  report_.insert(std::min(crash_stack_offset_.value_or(report_.size()), report_.size()),
                 render_stacks(stack));
}

void TestReporter::on_interactive_start(std::string_view announcement) {
  print_text(std::format("{}\n{}\n", std::exchange(report_, ""), style_.redact_secrets(announcement)));
}

void TestReporter::on_cleanup() {
  if (dashboard_ && failure_count_ > 0) dashboard_->attach_work_directory(work_directory_, style_);
}

std::string TestReporter::format_footer(const Result& result) const {
  std::string text;
  if (omitted_failure_count_ > 0)
    text += std::format("\n[... {} ...]\n",
                        format_count(omitted_failure_count_, "more failure", "more failures"));
  if (work_directory_.empty()) return text;
  text += result.is_workspace_kept
              ? std::format("\n$WORK is kept at {}\n", escape_ctest_tags(work_directory_))
              : std::format("\n$WORK was {} (--keep keeps it)\n", escape_ctest_tags(work_directory_));
  if (can_update_ && !options_.updating)
    text += "if the actual text is right: --update, or CLISCRIPT_UPDATE=1 with ctest\n";
  if (result.may_have_denied_write)
    text += "if a program must write outside $WORK: add --writable DIR, or the directive writable=DIR\n";
  if (options_.rerun.empty()) return text;
  if (result.failing_launch && !options_.debugging && !Platform::get_host().is_windows())
    text += "to run the program in a debugger: add --debug\n";
  if (const auto command = options_.format_build_rerun ? options_.format_build_rerun(name_) : std::nullopt) {
    if (can_update_ && !options_.updating)
      text += std::format("review: {} --review\n", format_path(*command));
    return std::format("{}rerun: {}\n", text, format_path(*command));
  }
  const std::string table_case =
      name_.table_case.empty() ? "" : std::format("--case {} ", os::quote_for_system_shell(name_.table_case));
  const std::string script = name_.is_standard_input ? "-" : os::quote_for_system_shell(name_.script);
  return std::format("{}rerun: {} {}\n", text, format_path(text::clip_line(options_.rerun, 3000)),
                     format_path(table_case + script));
}

std::string TestReporter::finish(const Result& result) {
  std::string text = std::move(report_);
  if (options_.verbose) text += log_.take_entries(style_, 0);
  if (result.verdict >= Verdict::failed) {
    text += format_footer(result);
  } else {
    const bool is_skipped = result.verdict == Verdict::skipped;
    const std::string detail_suffix = result.detail.empty() ? "" : ": " + style_.format_line(result.detail);
    if (result.is_workspace_kept || options_.verbose)
      text += std::format("$WORK {} {}\n", result.is_workspace_kept ? "is kept at" : "was",
                          escape_ctest_tags(work_directory_));
    text += std::format(
        "{} {} ({}){}\n",
        is_skipped ? style_.apply_colour(Colour::yellow, "SKIP") : style_.apply_colour(Colour::green, "PASS"),
        format_path(name_.format()), parse::format_duration(result.elapsed), detail_suffix);
    if (dashboard_ && is_skipped) dashboard_->set_details("Skipped" + detail_suffix);
  }
  text = escape_workflow_commands(text);
  if (result.verdict >= Verdict::failed) text += annotations_;
  return dashboard_ ? text + escape_workflow_commands(dashboard_->finish(result.usage)) : text;
}

}  // namespace cliscript::report
