#include "golden/pairing.h"

#include <algorithm>
#include <cstdlib>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "golden/line_index.h"
#include "golden/matching.h"
#include "text/align.h"
#include "text/similar.h"

namespace cliscript::golden {
namespace {

using PairKind = Pair::Kind;

// Radius of local searches, in lines.
constexpr std::size_t kSearchRadius = 8;
// Edit limit, after which the remaining lines count as one change.
constexpr std::size_t kMaxEdits = 20000;

// Up to this many segments, scanning the output for each is cheaper than a LineIndex.
constexpr std::size_t kMaxUnindexedSegments = 32;

// A range of one side's lines, in iteration order.
struct LineRange {
  std::size_t begin;
  std::size_t end;
  bool backwards = false;

  [[nodiscard]] std::size_t size() const { return end - begin; }
  [[nodiscard]] std::size_t operator[](std::size_t step) const {
    return backwards ? end - 1 - step : begin + step;
  }
  [[nodiscard]] LineRange drop_first(std::size_t steps) const {
    return backwards ? LineRange{begin, end - steps, true} : LineRange{begin + steps, end};
  }
};

// Indices of a golden line and its actual line.
struct Link {
  std::size_t golden;
  std::size_t actual;
};

// Compares lines for searches that may read the whole output, and keeps their total work linear.
class CandidateFinder {
 public:
  CandidateFinder(Golden& golden, const Lines& actual)
      : golden_(golden),
        actual_(actual),
        max_comparisons_(golden.get_comparison_count() + 4'000'000 + (64 * (golden.size() + actual.size()))),
        similarity_budget_(200'000 + (4 * (golden.size() + actual.size()))) {}

  [[nodiscard]] bool is_budget_exhausted() const {
    return golden_.get_comparison_count() > max_comparisons_ || similarity_budget_ == 0;
  }

  bool are_lines_similar(std::size_t index, std::size_t line) {
    similarity_budget_ -= std::min<std::size_t>(similarity_budget_, 1);
    return text::are_similar(golden_.get_literal_text(index), strip_newline(actual_[line]));
  }

  // Returns the offsets in `lines` of the first two matches of golden line `index`, or else of the first two
  // similar lines. An exhausted budget gives two, which means ambiguous.
  std::vector<std::size_t> find_candidates(std::size_t index, const LineRange& lines) {
    std::vector<std::size_t> found;
    for (const bool is_exact : {true, false}) {
      for (std::size_t step = 0; step < lines.size() && found.size() < 2; ++step) {
        if (is_budget_exhausted()) return {0, 0};
        if (is_exact ? golden_.matches_ignoring_newline(index, actual_[lines[step]])
                     : are_lines_similar(index, lines[step]))
          found.push_back(step);
      }
      if (!found.empty()) break;
    }
    return found;
  }

 private:
  Golden& golden_;
  const Lines& actual_;
  std::size_t max_comparisons_;
  std::size_t similarity_budget_;
};

// Aligns a range of golden lines with the actual lines that are known to belong to it.
class Aligner {
 public:
  Aligner(Golden& golden, const Lines& actual) : golden_(golden), actual_(actual) {}

  // The last link is a sentinel with the ends of both ranges.
  std::vector<Link> find_links(const LineRange& expected, const LineRange& lines) {
    const auto steps = text::align_sequences(
        expected.size(), lines.size(),
        [&](std::size_t g, std::size_t a) { return golden_.matches(expected[g], actual_[lines[a]]); },
        kMaxEdits);
    Link position{expected.begin, lines.begin};
    links_ = {{position.golden - 1, position.actual - 1}};
    for (const auto step : steps) {
      if (step == text::AlignmentStep::both) links_.push_back(position);
      position.golden += step == text::AlignmentStep::right ? 0 : 1;
      position.actual += step == text::AlignmentStep::left ? 0 : 1;
    }
    links_.push_back({expected.end, lines.end});
    for (std::size_t first = 1, end = 1; first + 1 < links_.size(); first = std::max(end, first + 1)) {
      end = first;
      while (end + 1 < links_.size() && !golden_.is_exact(links_[end].golden) &&
             (end == first || count_removed_before(end) + count_added_before(end) == 0))
        ++end;
      if (end > first && count_removed_before(first) + count_removed_before(end) > 0) shift_links(first, end);
    }
    std::vector<Link> kept;
    for (std::size_t index = 1; index < links_.size(); ++index) {
      if (index + 1 == links_.size() || !hides_changed_line(index)) kept.push_back(links_[index]);
    }
    return kept;
  }

 private:
  [[nodiscard]] std::size_t count_removed_before(std::size_t index) const {
    return links_[index].golden - links_[index - 1].golden - 1;
  }
  [[nodiscard]] std::size_t count_added_before(std::size_t index) const {
    return links_[index].actual - links_[index - 1].actual - 1;
  }

  // Whether actual line `line` is similar to a removed golden line adjacent to the links [first, end).
  [[nodiscard]] bool is_similar_to_removed(std::size_t line, std::size_t first, std::size_t end) const {
    const auto is_similar = [&](std::size_t index) {
      return text::are_similar(golden_.get_literal_text(index), strip_newline(actual_[line]));
    };
    for (std::size_t step = 1; step <= kSearchRadius; ++step) {
      if (step <= count_removed_before(first) && is_similar(links_[first].golden - step)) return true;
      if (step <= count_removed_before(end) && is_similar(links_[end - 1].golden + step)) return true;
    }
    return false;
  }

  // Placeholders may also match an edited neighbouring line. Shifts the links [first, end) to avoid lines
  // similar to a removed one, and then to balance removed and added lines.
  void shift_links(std::size_t first, std::size_t end) {
    const auto run = std::span(links_).subspan(first, end - first);
    const auto count = [](std::size_t lines) { return static_cast<std::ptrdiff_t>(lines); };
    std::vector<std::ptrdiff_t> shifts;
    for (auto shift = -count(std::min(count_added_before(first), kSearchRadius));
         shift <= count(std::min(count_added_before(end), kSearchRadius)); ++shift) {
      const auto matches_line = [&](const Link& link) {
        return golden_.matches(link.golden, actual_[link.actual + shift]);
      };
      if (shift == 0 || std::ranges::all_of(run, matches_line)) shifts.push_back(shift);
    }
    const auto compute_cost = [&](std::ptrdiff_t shift) {
      return std::tuple(
          is_similar_to_removed(run.front().actual + shift, first, end) ||
              is_similar_to_removed(run.back().actual + shift, first, end),
          std::abs(count(count_added_before(first)) + shift - count(count_removed_before(first))) +
              std::abs(count(count_added_before(end)) - shift - count(count_removed_before(end))),
          std::abs(shift));
    };
    const auto best =
        *std::ranges::min_element(shifts, [&](auto a, auto b) { return compute_cost(a) < compute_cost(b); });
    for (Link& link : run) link.actual += best;
  }

  // Whether a wildcard-only line is linked to the most likely replacement of a nearby removed line.
  [[nodiscard]] bool hides_changed_line(std::size_t index) const {
    if (!golden_.is_wildcard_only(links_[index].golden)) return false;
    std::vector<std::size_t> removed;
    std::vector<std::size_t> added;
    for (std::size_t position = index - std::min(index - 1, kSearchRadius);
         position < std::min(index + kSearchRadius, links_.size()); ++position) {
      // Only the nearest lines of a long change count.
      const auto collect_nearest = [&](std::size_t Link::* side, std::vector<std::size_t>& lines) {
        const LineRange run{links_[position - 1].*side + 1, links_[position].*side, position <= index};
        for (std::size_t step = 0; step < std::min(run.size(), kSearchRadius); ++step)
          lines.push_back(run[step]);
      };
      collect_nearest(&Link::golden, removed);
      collect_nearest(&Link::actual, added);
    }
    return std::ranges::any_of(removed, [&](std::size_t removed_index) {
      const std::string old = golden_.get_literal_text(removed_index);
      const auto get_similarity = [&](std::size_t line) {
        return text::compute_similarity(old, strip_newline(actual_[line]));
      };
      const std::size_t covered = links_[index].actual;
      return text::are_similar(old, strip_newline(actual_[covered])) &&
             std::ranges::none_of(
                 added, [&](std::size_t line) { return get_similarity(line) > get_similarity(covered); });
    });
  }

  Golden& golden_;
  const Lines& actual_;
  std::vector<Link> links_;  // The first and the last are sentinels outside the ranges.
};

class Pairer {
 public:
  Pairer(Golden& golden, const Lines& actual) : golden_(golden), actual_(actual), finder_(golden, actual) {}

  Pairing compute_pairing() {
    golden_.get_bindings().truncate(0);
    const auto segments = split_segments(golden_);
    if (segments.size() > kMaxUnindexedSegments) index_.emplace(golden_, actual_);
    std::vector<SegmentLocation> locations;
    std::size_t from = 0;
    for (const auto& segment : segments) {
      if (const auto start_index = locations.emplace_back(locate_segment(segment, from)).start_index)
        from = *start_index + segment.size;
    }
    locations.emplace_back();
    std::vector<std::size_t> limits(segments.size() + 1, actual_.size());
    for (std::size_t position = segments.size(); position-- > 0;)
      limits[position] = locations[position].start_index.value_or(limits[position + 1]);
    for (std::size_t position = 0; position < segments.size(); ++position) {
      if (position > 0) add_pairs(PairKind::gap, 1);
      if (locations[position].start_index) {
        add_pairs(PairKind::skipped, limits[position] - next_.actual);
        add_pairs(PairKind::match, segments[position].size);
      } else {
        // If this segment and the next have anchors in order, this one ends before the next anchor.
        const auto own = locations[position].anchor_index;
        const auto next = locations[position + 1].anchor_index;
        const bool is_in_order = own && next && next_.actual <= *own && *own < *next;
        pair_unmatched_segment(
            segments[position],
            {next_.actual, is_in_order ? std::min(next.value_or(0), limits[position]) : limits[position]});
      }
    }
    if (golden_.has_names()) split_where_names_differ();
    return std::move(pairing_);
  }

 private:
  struct SegmentLocation {
    std::optional<std::size_t> start_index{};  // Index of the actual line at which the whole segment matches.
    std::optional<std::size_t>
        anchor_index{};  // Index of the only actual line that one of the segment's lines matches.
  };

  // Only the actual lines from `from` on count.
  SegmentLocation locate_segment(const Segment& segment, std::size_t from) {
    const LineRange expected{segment.begin, segment.begin + segment.size};
    const bool is_anchored = segment.is_first || segment.is_last;
    SegmentLocation location;
    for (std::size_t step = 0; index_ && step < expected.size(); ++step) {
      const auto candidates = index_->find_candidates(expected[step]);
      if (candidates.size() > kSearchRadius) continue;
      std::set<std::size_t> found;
      for (const std::size_t line : candidates) {
        if (line >= from && golden_.matches(expected[step], actual_[line])) found.insert(line);
      }
      if (found.size() != 1) continue;
      location.anchor_index = *found.begin();
      if (is_anchored) break;
      if (*found.begin() >= from + step && matches_at(expected, *found.begin() - step))
        location.start_index = *found.begin() - step;
      return location;
    }
    if (is_anchored || (segment.size > 0 && !finder_.is_budget_exhausted()))
      location.start_index = find_segment(golden_, segment, actual_, from);
    return location;
  }

  bool matches_at(const LineRange& expected, std::size_t start_index) {
    for (std::size_t step = 0; step < expected.size(); ++step) {
      if (start_index + step == actual_.size() ||
          !golden_.matches(expected[step], actual_[start_index + step]))
        return false;
    }
    return true;
  }

  void add_pairs(PairKind kind, std::size_t count) {
    while (count-- > 0) {
      pairing_.pairs.push_back({.kind = kind, .golden = next_.golden, .actual = next_.actual});
      next_.golden += kind == PairKind::extra || kind == PairKind::skipped ? 0 : 1;
      next_.actual += kind == PairKind::missing || kind == PairKind::gap ? 0 : 1;
    }
  }

  void mark_ambiguous(std::size_t index) {
    pairing_.first_ambiguous_line = pairing_.first_ambiguous_line.value_or(index);
  }

  // Both ranges run from a known index towards a gap. Returns how many of `lines` belong to `expected`.
  std::size_t count_owned_lines(const LineRange& expected, const LineRange& lines) {
    std::size_t count = expected.size();
    while (count > 0 && golden_.is_wildcard_only(expected[count - 1])) --count;
    const auto add_wildcard_lines = [&](std::size_t taken) {
      return std::min(taken + expected.size() - count, lines.size());
    };
    const auto same = [&](std::size_t g, std::size_t a) {
      return !golden_.is_wildcard_only(expected[g]) &&
             golden_.matches_ignoring_newline(expected[g], actual_[lines[a]]);
    };
    Link position{0, 0};
    Link matched = position;
    for (const auto step :
         text::align_sequences(count, std::min(lines.size(), (2 * count) + kSearchRadius), same, kMaxEdits)) {
      position.golden += step == text::AlignmentStep::right ? 0 : 1;
      position.actual += step == text::AlignmentStep::left ? 0 : 1;
      if (step == text::AlignmentStep::both) matched = position;
    }
    if (matched.golden == count) {
      if (matched.actual + expected.size() - count > lines.size())
        mark_ambiguous(expected[expected.size() - 1]);
      return add_wildcard_lines(matched.actual);
    }
    // The line adjacent to the gap has changed. Without extra lines, the gap is empty.
    const LineRange remaining = lines.drop_first(matched.actual);
    if (remaining.size() > 0 && remaining.size() <= expected.size() - matched.golden) return lines.size();
    const auto found = finder_.find_candidates(expected[count - 1], remaining);
    if (found.size() == 1) return add_wildcard_lines(matched.actual + found.front() + 1);
    mark_ambiguous(expected[count - 1]);
    return add_wildcard_lines(matched.actual + count - matched.golden);
  }

  // Links a line of a segment between two gaps to its unique actual line, or else to the best candidate.
  Link find_anchor(const LineRange& expected, const LineRange& available) {
    std::optional<Link> fallback;
    std::optional<std::size_t> changed;
    std::optional<Link> by_similarity;
    for (std::size_t step = 0; step < std::min(expected.size(), 2 * kSearchRadius); ++step) {
      const std::size_t index =
          step < kSearchRadius ? expected[step] : expected.end - 1 - (step - kSearchRadius);
      if (golden_.is_wildcard_only(index)) continue;
      const auto found = finder_.find_candidates(index, available);
      const Link first{index, available[found.empty() ? 0 : found.front()]};
      const bool is_match = !found.empty() && golden_.matches_ignoring_newline(index, actual_[first.actual]);
      if (found.size() == 1 && is_match) return first;
      if (found.size() == 1 && !by_similarity) by_similarity = first;
      if (!found.empty() && !fallback) fallback = first;
      if (!is_match && !changed) changed = index;
    }
    if (!by_similarity) mark_ambiguous(changed.value_or(expected.begin));
    return by_similarity.value_or(fallback.value_or(Link{expected.begin, available.begin}));
  }

  // Returns the lines in `available` that belong to `segment`. The adjacent gaps cover the others.
  LineRange find_extent(const Segment& segment, const LineRange& available) {
    const LineRange expected{segment.begin, segment.begin + segment.size};
    if (segment.is_first && segment.is_last) return available;
    if (segment.is_first) return {available.begin, available.begin + count_owned_lines(expected, available)};
    if (segment.is_last)
      return {available.end - count_owned_lines({expected.begin, expected.end, true},
                                                {available.begin, available.end, true}),
              available.end};
    if (segment.size == 0) return {available.begin, available.begin};
    if (available.size() == 0) mark_ambiguous(expected.begin);
    if (available.size() <= segment.size) return available;
    const auto [index, line] = find_anchor(expected, available);
    const std::size_t before =
        count_owned_lines({expected.begin, index, true}, {available.begin, line, true});
    return {line - before,
            line + 1 + count_owned_lines({index + 1, expected.end}, {line + 1, available.end})};
  }

  // Pairs a segment that has no match.
  void pair_unmatched_segment(const Segment& segment, const LineRange& available) {
    const LineRange lines = find_extent(segment, available);
    add_pairs(PairKind::skipped, lines.begin - next_.actual);
    const auto links =
        Aligner(golden_, actual_).find_links({segment.begin, segment.begin + segment.size}, lines);
    for (const Link& link : links) {
      add_pairs(PairKind::missing, link.golden - next_.golden);
      add_pairs(PairKind::extra, link.actual - next_.actual);
      if (&link != &links.back()) add_pairs(PairKind::match, 1);
    }
  }

  // So far each line has been matched by itself, with no name bound.
  void split_where_names_differ() {
    for (const Pair& pair : std::exchange(pairing_.pairs, {})) {
      if (pair.kind != PairKind::match || golden_.match_and_bind(pair.golden, actual_[pair.actual])) {
        pairing_.pairs.push_back(pair);
      } else {
        pairing_.pairs.push_back({PairKind::missing, pair.golden, pair.actual});
        pairing_.pairs.push_back({PairKind::extra, pair.golden + 1, pair.actual});
      }
    }
    golden_.get_bindings().truncate(0);
  }

  Golden& golden_;
  const Lines& actual_;
  CandidateFinder finder_;
  std::optional<LineIndex> index_;
  Pairing pairing_;
  Link next_{0, 0};
};

}  // namespace

Pairing pair_lines(Golden& golden, const Lines& actual) { return Pairer(golden, actual).compute_pairing(); }

Change get_leading_change(std::span<const Pair> pairs) {
  const auto take_leading = [&pairs](PairKind kind) {
    const auto end = std::ranges::find_if(pairs, [kind](const Pair& pair) { return pair.kind != kind; });
    const std::span<const Pair> taken(pairs.begin(), end);
    pairs = pairs.subspan(taken.size());
    return taken;
  };
  const auto removed = take_leading(PairKind::missing);
  return {.removed = removed, .added = take_leading(PairKind::extra)};
}

std::optional<std::size_t> find_line_hidden_by_gap(Golden& golden, const Lines& actual,
                                                   const Pairing& pairing) {
  Lines skipped;
  for (const Pair& pair : pairing.pairs) {
    if (pair.kind == PairKind::skipped) skipped.push_back(actual[pair.actual]);
  }
  if (pairing.first_ambiguous_line || skipped.empty()) return pairing.first_ambiguous_line;
  CandidateFinder in_gaps(golden, skipped);
  for (std::span pairs(pairing.pairs); !pairs.empty();) {
    const Change change = get_leading_change(pairs);
    pairs = pairs.subspan(std::max<std::size_t>(change.size(), 1));
    for (std::size_t position = 0; position < change.removed.size(); ++position) {
      const std::size_t index = change.removed[position].golden;
      const std::string text = golden.get_literal_text(index);
      // The replacement's index is at least `position`, and exceeds it by at most the net number of added
      // lines.
      const auto replacements =
          change.added.size() < change.removed.size()
              ? std::span<const Pair>()
              : change.added.subspan(
                    position, std::min(change.added.size() - change.removed.size(), kSearchRadius) + 1);
      const bool is_replaced = std::ranges::any_of(replacements, [&](const Pair& pair) {
        return text::are_similar(text, strip_newline(actual[pair.actual]));
      });
      if (is_replaced || golden.is_wildcard_only(index) || text.empty()) continue;
      if (!in_gaps.find_candidates(index, {0, skipped.size()}).empty()) return index;
    }
  }
  return std::nullopt;
}

std::string resolve_placeholders(const Golden& golden, const Lines& actual, const Pairing& pairing) {
  std::string expected;
  for (const auto& pair : pairing.pairs) {
    if (pair.kind == PairKind::match || pair.kind == PairKind::skipped) expected += actual[pair.actual];
    if (pair.kind != PairKind::missing) continue;
    const GoldenLine& line = golden.get_lines()[pair.golden];
    if (!expected.empty() && !expected.ends_with('\n')) expected += '\n';
    expected += line.part_count == 0 ? line.head : strip_newline(line.source);
    if (line.has_newline) expected += '\n';
  }
  return expected;
}

}  // namespace cliscript::golden
