#include "text/align.h"

#include <algorithm>
#include <optional>

namespace cliscript::text {
namespace {

constexpr std::size_t kEditsPerRound = 256;

using EqualityPredicate = std::function<bool(std::size_t, std::size_t)>;

// One round of Myers' search: for each number of edits, and each way to share them between the two sides,
// how many pairs can be made.
class Round {
 public:
  Round(std::size_t left, std::size_t left_size, std::size_t right, std::size_t right_size,
        const EqualityPredicate& are_equal)
      : left_(left),
        right_(right),
        left_remaining_(left_size - left),
        right_remaining_(right_size - right),
        are_equal_(are_equal) {}

  // Returns the steps to both ends, or else those with the most pairs within kEditsPerRound edits.
  std::vector<AlignmentStep> search() {
    for (std::size_t edits = 0;; ++edits) {
      auto& row = pairs_.emplace_back(edits + 1);
      for (std::size_t lefts = 0; lefts <= edits; ++lefts) {
        const auto pair_count = row[lefts] = extend_diagonal(lefts, edits - lefts);
        if (pair_count && *pair_count + lefts == left_remaining_ &&
            *pair_count + edits - lefts == right_remaining_) {
          return trace_steps(lefts, edits - lefts);
        }
      }
      if (edits == kEditsPerRound) {
        const std::size_t lefts = find_best_diagonal(row);
        return trace_steps(lefts, edits - lefts);
      }
    }
  }

 private:
  using Row = std::vector<std::optional<std::size_t>>;

  // The pairs already made when `lefts` and `rights` is reached by a step of that kind.
  [[nodiscard]] std::optional<std::size_t> get_previous_pair_count(AlignmentStep step, std::size_t lefts,
                                                                   std::size_t rights) const {
    if ((step == AlignmentStep::left ? lefts : rights) == 0) return std::nullopt;
    const auto pairs = pairs_[lefts + rights - 1][step == AlignmentStep::left ? lefts - 1 : lefts];
    return pairs && *pairs + lefts <= left_remaining_ && *pairs + rights <= right_remaining_ ? pairs
                                                                                             : std::nullopt;
  }

  [[nodiscard]] AlignmentStep choose_last_step(std::size_t lefts, std::size_t rights) const {
    return get_previous_pair_count(AlignmentStep::left, lefts, rights) >
                   get_previous_pair_count(AlignmentStep::right, lefts, rights)
               ? AlignmentStep::left
               : AlignmentStep::right;
  }

  [[nodiscard]] std::optional<std::size_t> extend_diagonal(std::size_t lefts, std::size_t rights) const {
    auto pairs =
        lefts + rights == 0 ? 0 : get_previous_pair_count(choose_last_step(lefts, rights), lefts, rights);
    while (pairs && *pairs + lefts < left_remaining_ && *pairs + rights < right_remaining_ &&
           are_equal_(left_ + lefts + *pairs, right_ + rights + *pairs)) {
      ++*pairs;
    }
    return pairs;
  }

  // Breaks ties towards the diagonal that advances both sides most evenly.
  static std::size_t find_best_diagonal(const Row& row) {
    std::size_t best = row.size() / 2;
    for (std::size_t lefts = 0; lefts < row.size(); ++lefts) {
      if (row[lefts] > row[best]) best = lefts;
    }
    return best;
  }

  [[nodiscard]] std::vector<AlignmentStep> trace_steps(std::size_t lefts, std::size_t rights) const {
    std::vector<AlignmentStep> steps;
    std::size_t pairs = pairs_[lefts + rights][lefts].value_or(0);
    while (lefts + rights > 0) {
      const AlignmentStep step = choose_last_step(lefts, rights);
      const std::size_t earlier = get_previous_pair_count(step, lefts, rights).value_or(0);
      steps.insert(steps.end(), pairs - earlier, AlignmentStep::both);
      steps.push_back(step);
      pairs = earlier;
      --(step == AlignmentStep::left ? lefts : rights);
    }
    steps.insert(steps.end(), pairs, AlignmentStep::both);
    std::ranges::reverse(steps);
    return steps;
  }

  std::size_t left_;
  std::size_t right_;
  std::size_t left_remaining_;
  std::size_t right_remaining_;
  const EqualityPredicate& are_equal_;
  std::vector<Row> pairs_;
};

}  // namespace

std::vector<AlignmentStep> align_sequences(std::size_t left_size, std::size_t right_size,
                                           const EqualityPredicate& are_equal, std::size_t max_edits) {
  std::vector<AlignmentStep> steps;
  std::size_t left = 0;
  std::size_t right = 0;
  for (std::size_t edits = 0; edits < max_edits && (left < left_size || right < right_size);) {
    // The rest needs no search once one side is exhausted.
    if (left == left_size || right == right_size) {
      steps.insert(steps.end(), left_size - left, AlignmentStep::left);
      steps.insert(steps.end(), right_size - right, AlignmentStep::right);
      break;
    }
    for (const AlignmentStep step : Round(left, left_size, right, right_size, are_equal).search()) {
      steps.push_back(step);
      left += step == AlignmentStep::right ? 0 : 1;
      right += step == AlignmentStep::left ? 0 : 1;
      edits += step == AlignmentStep::both ? 0 : 1;
    }
  }
  return steps;
}

}  // namespace cliscript::text
