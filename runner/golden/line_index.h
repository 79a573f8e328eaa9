#pragma once

// Index of the output lines that can match a golden line, so that a search need not try them all.

#include <cstddef>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/strings.h"
#include "golden/golden.h"

namespace cliscript::golden {

class LineIndex {
 public:
  // The golden and the lines' text must outlive it.
  LineIndex(const Golden& golden, const Lines& actual);

  // The actual lines that have the golden line's rarest word, or a number close to its rarest number. Each
  // line that matches is among them. They are in no particular order, and one may come twice.
  [[nodiscard]] std::span<const std::size_t> find_candidates(std::size_t index) const;

 private:
  [[nodiscard]] std::span<const std::size_t> find_lines_within_tolerance(
      long double number, const text::Tolerance& tolerance) const;

  const Golden& golden_;
  std::vector<std::size_t> all_lines_;
  std::unordered_map<std::string_view, std::vector<std::size_t>> by_word_;
  // Under a tolerance, the output's numbers in ascending order, and the line index of each.
  std::vector<long double> numbers_;
  std::vector<std::size_t> by_number_;
};

}  // namespace cliscript::golden
