#include "text/literal_search.h"

#include <algorithm>
#include <array>

namespace cliscript::text {

LiteralSearch::LiteralSearch(std::string_view literal, std::string_view text,
                             const CancellationCheck& check_cancellation)
    : literal_(literal), text_(text), check_cancellation_(check_cancellation) {
  constexpr std::size_t kSampleBytes = 4096;
  std::array<unsigned, 256> counts{};
  for (const char c : text.substr(0, kSampleBytes)) ++counts.at(static_cast<unsigned char>(c));
  const auto get_count = [&counts](char c) { return counts.at(static_cast<unsigned char>(c)); };
  rarest_index_ =
      static_cast<std::size_t>(std::ranges::min_element(literal, {}, get_count) - literal.begin());
}

std::optional<std::size_t> LiteralSearch::find_next(std::size_t from) {
  for (std::size_t offset = from + rarest_index_;
       (offset = text_.find(literal_[rarest_index_], offset)) != std::string_view::npos; ++offset) {
    if (++candidate_count_ % 4096 == 0) check_cancellation_();
    if (text_.substr(offset - rarest_index_).starts_with(literal_)) return offset - rarest_index_;
  }
  return std::nullopt;
}

std::size_t LiteralSearch::count_matches() {
  std::size_t count = 0;
  for (auto offset = find_next(); offset; offset = find_next(*offset + literal_.size())) ++count;
  return count;
}

}  // namespace cliscript::text
