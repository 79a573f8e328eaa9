#pragma once

// The verdict on a whole output, for a golden that is more than exact bytes.

#include <cstddef>
#include <optional>
#include <vector>

#include "base/strings.h"
#include "golden/golden.h"

namespace cliscript::golden {

// After a match, the golden's names stay bound. Without names, the time is at most the product of the two
// line counts, for any number of gaps. Throws ResourceLimitError.
bool match_golden(Golden& golden, const Lines& actual);

// Limit on the search for consistent values of names, which can take exponential time.
class NameBudget {
 public:
  explicit NameBudget(const Golden& golden)
      : golden_(golden), end_((3 * golden.get_comparison_count()) + 10'000'000) {}
  // Throws ResourceLimitError if the budget is exhausted.
  void check() const;

 private:
  const Golden& golden_;
  std::size_t end_;
};

// The golden's lines between two gaps. There is one before the first gap and one after the last, even if
// empty.
struct Segment {
  std::size_t begin = 0;
  std::size_t size = 0;
  bool is_first = false;
  bool is_last = false;
};
std::vector<Segment> split_segments(const Golden& golden);
// Returns the first line index, at least `from`, at which `segment` matches. With `binds`, its names stay
// bound.
std::optional<std::size_t> find_segment(Golden& golden, const Segment& segment, const Lines& actual,
                                        std::size_t from, bool binds = false);

}  // namespace cliscript::golden
