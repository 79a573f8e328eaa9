#include "text/similar.h"

#include <algorithm>
#include <cstdint>
#include <format>
#include <iterator>
#include <ranges>
#include <vector>

#include "base/quoting.h"
#include "base/strings.h"

namespace cliscript::text {
namespace {

constexpr std::size_t kMaxQueryBytes = 80;
constexpr std::size_t kSearchedAtEachEnd = std::size_t{128} << 10U;

// The edit distance from `query` to a text that is fed in byte by byte. A swap of neighbours is one edit.
class EditDistance {
 public:
  // With `matches_substring`, the distance is to the best substring that ends at the last byte.
  EditDistance(std::string_view query, bool matches_substring)
      : query_(query), matches_substring_(matches_substring), row_(query.size() + 1) {
    std::ranges::copy(std::views::iota(std::size_t{0}, row_.size()), row_.begin());
    last_ = older_ = row_;
  }

  std::size_t feed(char c) {
    older_.swap(last_);
    last_.swap(row_);
    row_[0] = matches_substring_ ? 0 : last_[0] + 1;
    for (std::size_t offset = 1; offset < row_.size(); ++offset) {
      row_[offset] = std::min(
          {last_[offset] + 1, row_[offset - 1] + 1, last_[offset - 1] + (query_[offset - 1] == c ? 0 : 1)});
      if (offset > 1 && query_[offset - 2] == c && query_[offset - 1] == previous_) {
        row_[offset] = std::min(row_[offset], older_[offset - 2] + 1);
      }
    }
    previous_ = c;
    return row_.back();
  }

 private:
  std::string_view query_;
  bool matches_substring_;
  char previous_ = '\n';
  std::vector<std::size_t> row_;
  std::vector<std::size_t> last_;
  std::vector<std::size_t> older_;
};

// Encodes each byte bigram as one number, except for two spaces.
std::vector<std::uint16_t> get_sorted_bigrams(std::string_view line) {
  constexpr std::size_t kMaxComparedBytes = 400;
  line = line.substr(0, kMaxComparedBytes);
  std::vector<std::uint16_t> pairs;
  pairs.reserve(line.size());
  for (std::size_t offset = 1; offset < line.size(); ++offset) {
    const unsigned first = static_cast<unsigned char>(line[offset - 1]);
    const unsigned second = static_cast<unsigned char>(line[offset]);
    if (first != ' ' || second != ' ') pairs.push_back(static_cast<std::uint16_t>(first << 8U | second));
  }
  std::ranges::sort(pairs);
  return pairs;
}

}  // namespace

std::string format_suggestion(std::string_view unknown_name, std::span<const std::string> known) {
  const std::string query = to_lowercase(unknown_name.substr(0, kMaxQueryBytes));
  std::size_t best = query.size() < 5 ? 2 : 3;
  std::string suggestion;
  for (const auto& name : known) {
    EditDistance distance(query, false);
    std::size_t edits = query.size();
    for (const char c : to_lowercase(name)) edits = distance.feed(c);
    if (edits < std::min(best, name.size()) && name != unknown_name) {
      best = edits;
      suggestion = std::format("; did you mean {}?", quote(name));
    }
  }
  return suggestion;
}

std::optional<std::size_t> find_nearest_substring(std::string_view text, std::string_view query) {
  const std::string lower = to_lowercase(query.substr(0, kMaxQueryBytes));
  std::size_t best = lower.size() - (lower.size() / 3);
  std::optional<std::size_t> best_offset;
  const auto search = [&](std::size_t offset, std::size_t size) {
    const std::string part = to_lowercase(text.substr(offset, size));
    for (const auto line : split_lines(part)) {
      EditDistance distance(lower, true);
      for (const char c : line) {
        if (const std::size_t edits = distance.feed(c); edits < best) {
          best = edits;
          best_offset = offset;
        }
        ++offset;
      }
    }
  };
  search(0, kSearchedAtEachEnd);
  if (text.size() > kSearchedAtEachEnd) {
    search(std::max(kSearchedAtEachEnd, text.size() - kSearchedAtEachEnd), kSearchedAtEachEnd);
  }
  return best_offset;
}

double compute_similarity(std::string_view a, std::string_view b) {
  const auto left = get_sorted_bigrams(a);
  const auto right = get_sorted_bigrams(b);
  std::vector<std::uint16_t> shared;
  std::ranges::set_intersection(left, right, std::back_inserter(shared));
  if (shared.empty()) return 0;
  return static_cast<double>(2 * shared.size()) / static_cast<double>(left.size() + right.size());
}

bool are_similar(std::string_view a, std::string_view b) { return compute_similarity(a, b) >= 0.5; }

}  // namespace cliscript::text
