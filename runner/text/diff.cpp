#include "text/diff.h"

#include <algorithm>
#include <format>
#include <limits>
#include <ranges>
#include <span>
#include <vector>

#include "base/strings.h"
#include "text/align.h"
#include "text/escapes.h"
#include "text/excerpt.h"

namespace cliscript::text {
namespace {

struct DiffLimits {
  std::size_t diff_bytes = 8000;
  std::size_t line_bytes = 240;
  std::size_t window_line_count = 50000;
  std::size_t window_edit_count = 256;
  std::size_t run_length = 40;  // Of removed or added lines, so that both sides are shown.
};

constexpr std::string_view kBlanks = " \t\r\n";

std::string_view trim_end(std::string_view line) {
  return line.substr(0, line.find_last_not_of(kBlanks) + 1);
}

// `expected` and `actual` start at the first line that differs.
std::string describe_invisible_difference(std::string_view expected, std::string_view actual) {
  const std::string_view left = get_first_line(expected);
  const std::string_view right = get_first_line(actual);
  if (trim_end(left) != trim_end(right)) return "";
  if (left.empty() || right.empty()) return expected.size() + actual.size() == 1 ? "a blank last line" : "";
  if (strip_newline(left) == strip_newline(right)) return "a missing final newline";
  return left.contains("\r") != right.contains("\r") ? "a carriage return" : "trailing whitespace";
}

std::string render_line(char sign, std::string_view line, std::size_t max_bytes, std::size_t focus) {
  const std::string_view content = strip_newline(line);
  std::string shown = sign + escape_invisible(clip_line(content, max_bytes, focus));
  if (sign != ' ' && content.empty()) shown += "(blank line)";
  if (sign != ' ' && content.ends_with(' ')) shown += "(trailing space)";
  if (sign != ' ') shown = replace_all(shown, "\t", "\\t");
  return shown + (line.ends_with('\n') ? "\n" : "\n\\ No newline at end of file\n");
}

// The next `limits.window_line_count` lines of both texts, and their alignment.
class Window {
 public:
  Window(std::string_view expected, std::string_view actual, const DiffLimits& limits)
      : limits_(limits),
        expected_(expected),
        actual_(actual),
        left_(split_lines(expected, limits_.window_line_count)),
        right_(split_lines(actual, limits_.window_line_count)),
        steps_(align_sequences(
            left_.size(), right_.size(), [this](auto l, auto r) { return left_[l] == right_[r]; },
            limits_.window_edit_count)) {
    // Edits at the end of a truncated window may be artifacts.
    const auto last_pair = std::ranges::find(std::views::reverse(steps_), AlignmentStep::both).base();
    const bool has_earlier_edit =
        std::any_of(steps_.begin(), last_pair, [](AlignmentStep s) { return s != AlignmentStep::both; });
    if (std::max(left_.size(), right_.size()) == limits_.window_line_count && has_earlier_edit) {
      steps_.erase(last_pair, steps_.end());
    }
  }

  // `first_number` is the window's first line number. Returns whether every difference was shown.
  bool render(std::string& out, std::size_t first_number, std::size_t context) {
    while (out.size() < limits_.diff_bytes) {
      const std::size_t pairs = count_pairs_from(step_);
      if (step_ + pairs == steps_.size()) {
        skip_pairs(pairs);
        break;
      }
      skip_pairs(pairs - std::min(pairs, context));
      render_hunk(out, first_number, context);
    }
    return drop_lines(expected_, left_, left_index_) == drop_lines(actual_, right_, right_index_);
  }

 private:
  static std::string_view drop_lines(std::string_view text, const Lines& lines, std::size_t taken) {
    for (const auto line : std::span(lines).first(taken)) text.remove_prefix(line.size());
    return text;
  }

  [[nodiscard]] std::size_t count_pairs_from(std::size_t from) const {
    std::size_t end = from;
    while (end < steps_.size() && steps_[end] == AlignmentStep::both) ++end;
    return end - from;
  }

  void skip_pairs(std::size_t count) {
    step_ += count;
    left_index_ += count;
    right_index_ += count;
  }

  void render_pairs(std::string& out, std::size_t count) {
    for (const auto line : std::span(left_).subspan(left_index_, count))
      out += render_line(' ', line, limits_.line_bytes, 0);
    skip_pairs(count);
  }

  void render_run(std::string& out, char sign, std::span<const std::string_view> run,
                  std::span<const std::string_view> other) const {
    const std::size_t limit = out.size() + (limits_.diff_bytes / 2);
    std::size_t offset = 0;
    for (; offset < std::min(run.size(), limits_.run_length) && out.size() < limit; ++offset) {
      out += render_line(sign, run[offset], limits_.line_bytes,
                         offset < other.size() ? get_common_prefix_length(run[offset], other[offset]) : 0);
    }
    if (offset < run.size())
      out += std::format("[... {} ...]\n", format_count(run.size() - offset, "more line", "more lines"));
  }

  void render_change(std::string& out) {
    const std::size_t left_start = left_index_;
    const std::size_t right_start = right_index_;
    for (; step_ < steps_.size() && steps_[step_] != AlignmentStep::both; ++step_)
      ++(steps_[step_] == AlignmentStep::left ? left_index_ : right_index_);
    const auto removed = std::span(left_).subspan(left_start, left_index_ - left_start);
    const auto added = std::span(right_).subspan(right_start, right_index_ - right_start);
    render_run(out, '-', removed, added);
    render_run(out, '+', added, removed);
  }

  void render_hunk(std::string& out, std::size_t first_number, std::size_t context) {
    const std::size_t left_start = left_index_;
    const std::size_t right_start = right_index_;
    std::string body;
    std::size_t pairs = count_pairs_from(step_);
    do {
      render_pairs(body, pairs);
      render_change(body);
      pairs = count_pairs_from(step_);
    } while (pairs <= 2 * context && step_ + pairs < steps_.size() &&
             out.size() + body.size() < limits_.diff_bytes);
    render_pairs(body, std::min(pairs, context));
    const auto format_range = [first_number](std::size_t start, std::size_t end) {
      return std::format("{},{}", first_number + start - (start == end ? 1 : 0), end - start);
    };
    out += std::format("@@ -{} +{} @@\n{}", format_range(left_start, left_index_),
                       format_range(right_start, right_index_), body);
  }

  DiffLimits limits_;
  std::string_view expected_;
  std::string_view actual_;
  Lines left_;
  Lines right_;
  std::vector<AlignmentStep> steps_;
  std::size_t step_ = 0;
  std::size_t left_index_ = 0;
  std::size_t right_index_ = 0;
};

}  // namespace

std::size_t get_common_prefix_length(std::string_view a, std::string_view b) {
  constexpr std::size_t kBlock = 4096;
  std::size_t offset = 0;
  while (offset + kBlock <= std::min(a.size(), b.size()) &&
         a.substr(offset, kBlock) == b.substr(offset, kBlock))
    offset += kBlock;
  while (offset < std::min(a.size(), b.size()) && a[offset] == b[offset]) ++offset;
  return offset;
}

std::string compute_full_diff(std::string_view expected, std::string_view actual) {
  constexpr std::size_t kUnlimited = std::numeric_limits<std::size_t>::max() / 4;
  std::string hunks;
  Window(expected, actual,
         {.diff_bytes = kUnlimited,
          .line_bytes = kUnlimited,
          .window_line_count = kUnlimited,
          .window_edit_count = kUnlimited,
          .run_length = kUnlimited})
      .render(hunks, 1, 3);
  return hunks;
}

Diff compute_diff(std::string_view expected, std::string_view actual, std::size_t context,
                  std::size_t lines_before) {
  const std::size_t prefix_length = get_common_prefix_length(expected, actual);
  if (prefix_length == expected.size() && prefix_length == actual.size()) return {};
  std::size_t start = find_line_start(expected, prefix_length);
  Diff result{
      .hunks = {},
      .first_line = lines_before + get_line_number(expected, start),
      .invisible_difference = describe_invisible_difference(expected.substr(start), actual.substr(start))};
  std::size_t number = result.first_line;
  for (; start > 0 && result.first_line - number < context; --number)
    start = find_line_start(expected, start - 1);
  if (!Window(expected.substr(start), actual.substr(start), {}).render(result.hunks, number, context)) {
    result.hunks += "[... later differences are not shown ...]\n";
  }
  return result;
}

}  // namespace cliscript::text
