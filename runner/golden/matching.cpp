#include "golden/matching.h"

#include "base/errors.h"

namespace cliscript::golden {
namespace {

// A segment's earliest match leaves the most lines for later segments, so only a segment that bound a name is
// retried at a later index.
bool match_segments(Golden& golden, const Lines& actual, bool binds) {
  struct SegmentMatch {
    std::size_t position;
    std::size_t bound_before;
  };
  const auto segments = split_segments(golden);
  const NameBudget budget(golden);
  std::vector<SegmentMatch> matched_segments;
  for (std::size_t from = 0; matched_segments.size() < segments.size();) {
    const Segment& segment = segments[matched_segments.size()];
    const std::size_t bound = golden.get_bindings().size();
    if (const auto position = find_segment(golden, segment, actual, from, binds)) {
      matched_segments.push_back({*position, bound});
      from = *position + segment.size;
      continue;
    }
    while (!matched_segments.empty() && matched_segments.back().bound_before == bound)
      matched_segments.pop_back();
    if (matched_segments.empty()) return false;
    golden.get_bindings().truncate(matched_segments.back().bound_before);
    from = matched_segments.back().position + 1;
    matched_segments.pop_back();
    budget.check();
  }
  return true;
}

}  // namespace

void NameBudget::check() const {
  if (golden_.get_comparison_count() > end_)
    throw ResourceLimitError(
        "the search for named placeholder values exceeded its comparison limit; add literal text to their "
        "lines");
}

std::vector<Segment> split_segments(const Golden& golden) {
  std::vector<Segment> segments{{.is_first = true}};
  for (std::size_t position = 0; position < golden.size(); ++position) {
    if (golden.get_lines()[position].is_gap) {
      segments.push_back({.begin = position + 1});
    } else {
      ++segments.back().size;
    }
  }
  segments.back().is_last = true;
  return segments;
}

std::optional<std::size_t> find_segment(Golden& golden, const Segment& segment, const Lines& actual,
                                        std::size_t from, bool binds) {
  if (from + segment.size > actual.size()) return std::nullopt;
  const std::size_t max_start = segment.is_first ? 0 : actual.size() - segment.size;
  const std::size_t bound = golden.get_bindings().size();
  const auto matches_line = [&](std::size_t index, std::string_view line) {
    return binds ? golden.match_and_bind(index, line) : golden.matches(index, line);
  };
  std::size_t matched_count = 0;
  for (std::size_t position = segment.is_last ? actual.size() - segment.size : from; position <= max_start;
       ++position) {
    // On repetitive output, the line that failed last time is the one most likely to fail again.
    if (matched_count > 0 && !golden.matches(segment.begin + matched_count, actual[position + matched_count]))
      continue;
    matched_count = 0;
    while (matched_count < segment.size &&
           matches_line(segment.begin + matched_count, actual[position + matched_count]))
      ++matched_count;
    if (matched_count == segment.size) return position;
    golden.get_bindings().truncate(bound);
  }
  return std::nullopt;
}

bool match_golden(Golden& golden, const Lines& actual) {
  golden.get_bindings().truncate(0);
  // Most failures have nothing to do with names, and the first search finds those without backtracking.
  return match_segments(golden, actual, false) &&
         (!golden.has_names() || match_segments(golden, actual, true));
}

}  // namespace cliscript::golden
