#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "base/strings.h"

namespace cliscript::text {

// Multiset of lines, keyed by content. A flat table, because unordered_multimap's nodes make `cmp -sorted` of
// large input slower.
class LinePool {
 public:
  explicit LinePool(const Lines& lines);
  // The index of a line with this content, given without its newline, that has not been taken yet.
  std::optional<std::size_t> take(std::string_view content);

 private:
  // Line numbers count from 1, so that 0 is none.
  struct Slot {
    std::size_t hash = 0;
    std::size_t sample = 0;
    std::size_t untaken = 0;
  };
  Slot& find_slot(std::string_view content);

  const Lines& lines_;
  std::vector<Slot> slots_;
  std::vector<std::size_t> next_equal_;
};

}  // namespace cliscript::text
