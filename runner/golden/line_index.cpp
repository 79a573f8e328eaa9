#include "golden/line_index.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "base/numbers.h"
#include "text/numbers.h"

namespace cliscript::golden {
namespace {

std::vector<long double> parse_finite_numbers(std::string_view text) {
  std::vector<long double> numbers;
  for (std::size_t offset = 0, length = 0; offset < text.size(); offset += std::max<std::size_t>(length, 1)) {
    length = text::get_number_length(text, offset);
    if (length == 0) continue;
    const auto number = to_real(text.substr(offset, length));
    if (number && std::isfinite(*number)) numbers.push_back(*number);
  }
  return numbers;
}

}  // namespace

LineIndex::LineIndex(const Golden& golden, const Lines& actual) : golden_(golden), all_lines_(actual.size()) {
  std::ranges::copy(std::views::iota(std::size_t{0}, all_lines_.size()), all_lines_.begin());
  std::vector<std::pair<long double, std::size_t>> numbers;
  for (const std::size_t line : all_lines_) {
    for (const auto word : find_words(actual[line], true, true)) {
      auto& lines = by_word_[word];
      if (lines.empty() || lines.back() != line) lines.push_back(line);
    }
    if (!golden.get_tolerance()) continue;
    for (const long double number : parse_finite_numbers(actual[line])) numbers.emplace_back(number, line);
  }
  std::ranges::sort(numbers);
  for (const auto& [number, line] : numbers) {
    numbers_.push_back(number);
    by_number_.push_back(line);
  }
}

std::span<const std::size_t> LineIndex::find_lines_within_tolerance(long double number,
                                                                    const text::Tolerance& tolerance) const {
  const auto first = std::ranges::partition_point(
      numbers_, [&](long double found) { return found < number && !tolerance.allows(number, found); });
  const auto end = std::partition_point(first, numbers_.end(),
                                        [&](long double found) { return tolerance.allows(number, found); });
  return std::span(by_number_)
      .subspan(static_cast<std::size_t>(first - numbers_.begin()), static_cast<std::size_t>(end - first));
}

std::span<const std::size_t> LineIndex::find_candidates(std::size_t index) const {
  std::span<const std::size_t> candidates = all_lines_;
  const auto keep_if_smaller = [&candidates](std::span<const std::size_t> lines) {
    if (lines.size() < candidates.size()) candidates = lines;
  };
  for (const auto word : golden_.get_required_words(index)) {
    const auto found = by_word_.find(word);
    if (found == by_word_.end()) return {};
    keep_if_smaller(found->second);
  }
  if (const auto& tolerance = golden_.get_tolerance()) {
    // Beside a placeholder, it is not known where a number starts or ends.
    const GoldenLine& line = golden_.get_lines()[index];
    const std::size_t end = line.part_count == 0 ? line.head.size() : line.head.find_last_of(" \t,;:=") + 1;
    for (const long double number : parse_finite_numbers(line.head.substr(0, end)))
      keep_if_smaller(find_lines_within_tolerance(number, *tolerance));
  }
  return candidates;
}

}  // namespace cliscript::golden
