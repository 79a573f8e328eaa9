#include "golden/compare.h"

#include <algorithm>
#include <format>
#include <ranges>

#include "base/quoting.h"
#include "base/strings.h"
#include "core/outcome.h"
#include "golden/byte_difference.h"
#include "golden/matching.h"
#include "golden/pairing.h"
#include "golden/reorder.h"
#include "text/excerpt.h"

namespace cliscript::golden {
namespace {

// Limit on the trailing blank lines that are offered to a transcript's final wildcards.
constexpr std::size_t kMaxBlankLines = 8;

// Returns the offset of the trailing blank lines of `text`.
std::size_t find_trailing_blank_lines(std::string_view text) {
  const std::size_t last = text.find_last_not_of(" \t\r\n");
  return last == std::string_view::npos ? 0 : last + get_first_line(text.substr(last)).size();
}

// Returns the final lines of `golden` that are blank after expansion.
std::string get_trailing_blank_lines(const Golden& golden) {
  const auto is_blank = [](const GoldenLine& line) {
    return line.part_count == 0 && trim(line.head).empty();
  };
  const auto& lines = golden.get_lines();
  std::string text;
  for (auto line = std::ranges::find_if_not(lines | std::views::reverse, is_blank).base();
       line != lines.end(); ++line)
    (text += line->head) += '\n';
  return text;
}

}  // namespace

Comparison::Comparison(Actual actual, Expected expected, const ComparisonContext& context)
    : actual_(std::move(actual)), expected_(std::move(expected)), context_(context) {
  if (expected_.options.read_json) {
    is_match_ = compare_json();
  } else {
    is_match_ = compares_lines() ? compare_lines() : compare_bytes();
  }
}

bool Comparison::compares_lines() const {
  return expected_.options.syntax.has_wildcards() || expected_.options.tolerance.has_value();
}

const os::SharedBytes& Comparison::get_expected_text() {
  if (!expected_text_) {
    expected_text_ = expected_.content.load();
    if (expected_.options.ignores_crlf) expected_text_ = os::convert_crlf_to_lf(expected_text_);
  }
  return expected_text_;
}

std::string_view Comparison::get_actual_text() {
  if (actual_text_) return actual_text_->view();
  const Options& options = expected_.options;
  os::SharedBytes text = actual_.content.load();
  if (options.expands_actual)
    text = os::share_bytes(decode_golden(text->view(), {.variables = true}, context_.variables));
  if (options.ignores_crlf) text = os::convert_crlf_to_lf(text);
  if (options.syntax.transcript) {
    std::string lines = normalize_slashes(options.syntax, text->view());
    if (!lines.empty() && !lines.ends_with('\n')) lines += '\n';
    const std::size_t end = find_trailing_blank_lines(lines);
    trailing_blank_lines_ = lines.substr(end);
    padding_ = get_trailing_blank_lines(get_golden());
    text = os::share_bytes(lines.replace(end, std::string::npos, padding_));
  }
  if (options.ignores_order) text = os::share_bytes(reorder_lines(get_golden(), text->view()));
  actual_text_ = std::move(text);
  return actual_text_->view();
}

Golden& Comparison::get_golden() {
  if (!golden_) {
    golden_ =
        std::make_unique<Golden>(get_expected_text()->view(), expected_.options.syntax, context_.variables,
                                 context_.check_cancellation, expected_.options.tolerance);
  }
  return *golden_;
}

bool Comparison::compare_lines() {
  const std::string_view text = get_actual_text();
  Lines lines = split_lines(text);
  if (match_golden(get_golden(), lines)) return true;
  // A program may print a placeholder such as "[EXE]" literally, and then needs no padding.
  const std::string_view unpadded_text = text.substr(0, text.size() - padding_.size());
  if (!padding_.empty() && match_golden(get_golden(), split_lines(unpadded_text))) return true;
  const auto padding_line_count = std::ranges::count(padding_, '\n');
  for (const auto blank : split_lines(trailing_blank_lines_, kMaxBlankLines)) {
    lines.insert(lines.end() - padding_line_count, blank);
    if (match_golden(get_golden(), lines)) return true;
  }
  return false;
}

bool Comparison::compare_json() {
  const Options& options = expected_.options;
  get_actual_text();
  const text::Json actual = options.read_json(actual_.name, actual_text_);
  const os::SharedBytes expected = decode_expected();
  try {
    json_differences_ =
        actual.find_differences(options.read_json(expected_.name, expected), "", options.tolerance);
  } catch (const Abort&) {
    parse_error_ = std::current_exception();
  }
  return !parse_error_ && json_differences_.empty();
}

os::SharedBytes Comparison::decode_expected() {
  const Syntax& syntax = expected_.options.syntax;
  if (syntax == Syntax{}) return get_expected_text();
  return os::share_bytes(decode_golden(get_expected_text()->view(), syntax, context_.variables));
}

bool Comparison::compare_bytes() {
  const Options& options = expected_.options;
  const bool changes_actual = options.expands_actual || options.ignores_crlf || options.ignores_order;
  if (changes_actual) get_actual_text();
  exact_actual_ = changes_actual ? os::Content::from_bytes(actual_text_) : actual_.content;
  const bool changes_expected = options.ignores_crlf || options.syntax != Syntax{};
  exact_expected_ = changes_expected ? os::Content::from_bytes(decode_expected()) : expected_.content;
  const auto offset = find_first_difference(exact_expected_, exact_actual_, context_.check_cancellation);
  offset_ = offset.value_or(0);
  return !offset;
}

std::string Comparison::describe_line(std::size_t index) {
  const std::size_t number =
      get_golden().get_source_line(index) + std::max<std::size_t>(expected_.first_line, 1) - 1;
  return std::format("line {} of {}, {}", number, expected_.name,
                     quote(text::clip_line(strip_newline(get_golden().get_lines()[index].source), 80)));
}

void Comparison::add_diff(Diagnostic& diagnostic, const text::Diff& diff, std::size_t line) const {
  if (!expected_.options.ignores_order) diagnostic.reason += std::format(" at line {}", line);
  if (!diff.invisible_difference.empty())
    diagnostic.reason += std::format(", by {}", diff.invisible_difference);
  if (actual_.content.size() == 0) diagnostic.reason += std::format(": {} is empty", actual_.name);
  diagnostic.diff += diff.hunks;
}

void Comparison::explain_lines(Diagnostic& diagnostic) {
  const Lines lines = split_lines(get_actual_text());
  const Pairing pairing = pair_lines(get_golden(), lines);
  const Options& options = expected_.options;
  const std::size_t lines_before = std::max<std::size_t>(expected_.first_line, 1) - 1;
  const bool shows_context = !options.syntax.pattern && !options.ignores_order;
  const text::Diff diff = text::compute_diff(resolve_placeholders(get_golden(), lines, pairing),
                                             get_actual_text(), shows_context ? 3 : 0, lines_before);
  const auto first = std::ranges::find_if(pairing.pairs, [](const Pair& pair) {
    return pair.kind == Pair::Kind::missing || pair.kind == Pair::Kind::extra;
  });
  // The diff numbers the output's lines, but a transcript's diagnostic needs the script's line.
  const bool is_in_script = expected_.first_line > 0 && first != pairing.pairs.end();
  add_diff(diagnostic, diff,
           is_in_script ? lines_before + get_golden().get_source_line(first->golden) : diff.first_line);
}

void Comparison::explain_bytes(Diagnostic& diagnostic) {
  const ByteDifference difference(exact_expected_, exact_actual_, offset_, context_.check_cancellation);
  if (!difference.is_binary()) {
    const text::Diff diff = difference.compute_diff(expected_.options.ignores_order ? 0 : 3, 0);
    return add_diff(diagnostic, diff, diff.first_line);
  }
  diagnostic.reason += std::format(" at offset {}: {} has {} bytes, and {} has {}", offset_, actual_.name,
                                   exact_actual_.size(), expected_.name, exact_expected_.size());
  diagnostic.diff += difference.format_hex_window(context_.secrets);
}

void Comparison::explain(Diagnostic& diagnostic) {
  diagnostic.diff += std::format("--- expected: {}\n+++ actual: {}\n", expected_.name, actual_.name);
  diagnostic.differing_contents.push_back({.actual = actual_.content, .expected = expected_.content});
  if (!json_differences_.empty()) {
    diagnostic.reason += std::format(" at {}", json_differences_.front());
    diagnostic.diff += join(json_differences_, "\n") + "\n";
  } else if (compares_lines() || parse_error_) {
    explain_lines(diagnostic);
  } else {
    explain_bytes(diagnostic);
  }
}

}  // namespace cliscript::golden
