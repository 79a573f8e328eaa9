#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "golden/line_matcher.h"
#include "golden/syntax.h"

namespace cliscript::golden {

struct GoldenLine {
  // Source text. If a value spans lines, the first has all of the source and the others none.
  std::string_view source{};
  std::string_view head{};  // Decoded bytes before the first placeholder or the newline.
  std::size_t first_part = 0;
  std::size_t part_count = 0;  // Number of placeholders.
  bool has_newline = false;
  bool is_gap = false;  // The source is "...".
  bool has_names = false;
  bool introduces_name = false;  // No earlier line has one of its named placeholders.
};

// Returns the runs of letters, digits and underscores. A run at either end of `text` counts only if that is
// also the line's start or end.
std::vector<std::string_view> find_words(std::string_view text, bool starts_line, bool ends_line);

// Expected text, line by line.
class Golden {
 public:
  // `text` and `check_cancellation` must outlive it. Throws InputError.
  Golden(std::string_view text, const Syntax& syntax, const Variables& variables,
         const CancellationCheck& check_cancellation, const std::optional<text::Tolerance>& tolerance = {});

  [[nodiscard]] const std::vector<GoldenLine>& get_lines() const { return lines_; }
  [[nodiscard]] std::size_t size() const { return lines_.size(); }
  [[nodiscard]] bool has_gaps() const;
  [[nodiscard]] bool has_names() const;
  [[nodiscard]] const std::optional<text::Tolerance>& get_tolerance() const {
    return matcher_.get_tolerance();
  }
  // Whether the line matches just one text.
  [[nodiscard]] bool is_exact(std::size_t index) const {
    return lines_[index].part_count == 0 && !get_tolerance();
  }
  // The line's bytes without its placeholders.
  [[nodiscard]] std::string get_literal_text(std::size_t index) const;
  // Words that occur in every text that line `index` matches.
  [[nodiscard]] std::vector<std::string_view> get_required_words(std::size_t index) const;
  // Whether line `index` has only placeholders and blanks, so that a match does not identify it.
  [[nodiscard]] bool is_wildcard_only(std::size_t index) const;
  // The 1-based source line number of line `index`.
  [[nodiscard]] std::size_t get_source_line(std::size_t index) const;

  // `actual` includes its newline. A bound name must match its value. Neither function binds a name.
  bool matches(std::size_t index, std::string_view actual);
  bool matches_ignoring_newline(std::size_t index, std::string_view actual);
  // Like matches(), but a match binds the line's names.
  bool match_and_bind(std::size_t index, std::string_view actual);
  bool match_and_bind_ignoring_newline(std::size_t index, std::string_view actual);
  Bindings& get_bindings() { return matcher_.get_bindings(); }
  // Searches use this count to bound their work.
  [[nodiscard]] std::size_t get_comparison_count() const { return comparison_count_; }

 private:
  class Builder;
  [[nodiscard]] std::span<const Part> get_parts(const GoldenLine& line) const {
    return std::span(parts_).subspan(line.first_part, line.part_count);
  }

  std::vector<GoldenLine> lines_;
  std::vector<Part> parts_;
  std::deque<std::string> decoded_;  // Literals that differ from their source.
  LineMatcher matcher_;
  const CancellationCheck& check_cancellation_;
  bool is_transcript_;
  std::size_t comparison_count_ = 0;
};

}  // namespace cliscript::golden
