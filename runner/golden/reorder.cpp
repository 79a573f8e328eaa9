#include "golden/reorder.h"

#include <algorithm>
#include <iterator>
#include <limits>
#include <optional>
#include <ranges>
#include <set>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "golden/line_index.h"
#include "golden/matching.h"
#include "text/line_pool.h"

namespace cliscript::golden {
namespace {

constexpr std::size_t kNone = std::numeric_limits<std::size_t>::max();

// Maximum bipartite matching of golden lines to actual lines.
class Assignment {
 public:
  Assignment(Golden& golden, const Lines& actual)
      : golden_(golden), actual_(actual), assigned_line_(golden.size(), kNone), owner_(actual.size(), kNone) {
    assign_literals();
    for (std::size_t line = 0; line < actual.size(); ++line) {
      if (owner_[line] == kNone) free_.insert(free_.end(), line);
    }
    for (std::size_t index = 0; index < golden.size() && !free_.empty(); ++index) {
      if (golden.is_exact(index) || golden.get_lines()[index].is_gap || assigned_line_[index] != kNone)
        continue;
      // Output that is in order already needs no search.
      if (matches_line(index, *free_.begin())) {
        assign(index, free_.extract(free_.begin()).value());
      } else if (SearchState& state = get_search_state(index); !state.has_failed) {
        state.has_failed = !assign_pattern(index);
      }
    }
  }

  // Whether every golden line except the gaps is assigned.
  [[nodiscard]] bool is_complete() const {
    for (std::size_t index = 0; index < golden_.size(); ++index) {
      if (assigned_line_[index] == kNone && !golden_.get_lines()[index].is_gap) return false;
    }
    return true;
  }

  [[nodiscard]] std::vector<std::size_t> get_order() const {
    std::vector<std::size_t> lines;
    std::optional<std::ptrdiff_t> last_gap;
    for (std::size_t index = 0; index < golden_.size(); ++index) {
      if (golden_.get_lines()[index].is_gap) last_gap = std::ssize(lines);
      if (assigned_line_[index] != kNone) lines.push_back(assigned_line_[index]);
    }
    lines.insert(std::next(lines.begin(), last_gap.value_or(std::ssize(lines))), free_.begin(), free_.end());
    return lines;
  }

 private:
  // Search state shared by equal golden lines, so that each search resumes where the last one stopped.
  struct SearchState {
    std::span<const std::size_t> candidates{};
    std::size_t next_candidate = 0;    // No candidate before this one is both free and a match.
    std::size_t next_free = 0;         // No free line before this one is a match.
    std::size_t next_to_reassign = 0;  // Round-robin index of the next assigned candidate to reassign.
    bool has_failed = false;
  };

  SearchState& get_search_state(std::size_t index) {
    const GoldenLine& line = golden_.get_lines()[index];
    // The later lines of a multi-line value have no source to identify them.
    std::optional<SearchState>& state =
        line.source.empty() ? states_by_index_[index] : states_by_source_[line.source];
    if (state) return *state;
    const LineIndex& lines = index_ ? *index_ : index_.emplace(golden_, actual_);
    return state.emplace(SearchState{.candidates = lines.find_candidates(index)});
  }

  // Returns the actual line that was previously assigned to golden line `index`.
  std::size_t assign(std::size_t index, std::size_t line) {
    owner_[line] = index;
    return std::exchange(assigned_line_[index], line);
  }

  void assign_literals() {
    text::LinePool pool(actual_);
    for (std::size_t index = 0; index < golden_.size(); ++index) {
      const GoldenLine& expected = golden_.get_lines()[index];
      if (expected.is_gap || expected.part_count > 0) continue;
      if (const auto line = pool.take(expected.head)) assign(index, *line);
    }
  }

  bool matches_line(std::size_t index, std::size_t line) {
    // A blank line without its newline would be no line at all.
    return (golden_.get_lines()[index].has_newline || actual_[line] != "\n") &&
           golden_.matches_ignoring_newline(index, actual_[line]);
  }

  std::size_t find_free_line(std::size_t index) {
    SearchState& state = get_search_state(index);
    if (state.candidates.size() < free_.size()) {
      for (; state.next_candidate < state.candidates.size(); ++state.next_candidate) {
        const std::size_t line = state.candidates[state.next_candidate];
        if (owner_[line] == kNone && matches_line(index, line)) return line;
      }
      return kNone;
    }
    const auto found = std::find_if(free_.lower_bound(state.next_free), free_.end(),
                                    [&](std::size_t line) { return matches_line(index, line); });
    state.next_free = found == free_.end() ? kNone : *found;
    return state.next_free;
  }

  // Breadth-first search for an augmenting path from golden line `start`.
  bool assign_pattern(std::size_t start) {
    std::unordered_map<std::size_t, std::size_t> predecessor;
    const auto try_augment = [&](std::size_t index) {
      const std::size_t found = find_free_line(index);
      if (found == kNone) return false;
      for (std::size_t line = assign(index, found); line != kNone;) line = assign(predecessor[line], line);
      free_.erase(found);
      return true;
    };
    if (try_augment(start)) return true;
    std::vector<std::size_t> queue{start};
    std::unordered_set<const SearchState*> seen{&get_search_state(start)};
    for (std::size_t next = 0; next < queue.size(); ++next) {
      const std::size_t index = queue[next];
      SearchState& state = get_search_state(index);
      for (std::size_t tried = 0; tried < state.candidates.size(); ++tried) {
        const std::size_t line = state.candidates[state.next_to_reassign++ % state.candidates.size()];
        const std::size_t owner = owner_[line];
        if (owner == kNone || golden_.is_exact(owner)) continue;
        if (!matches_line(index, line) || !seen.insert(&get_search_state(owner)).second) continue;
        predecessor[line] = index;
        if (try_augment(owner)) return true;
        queue.push_back(owner);
      }
    }
    return false;
  }

  Golden& golden_;
  const Lines& actual_;
  std::vector<std::size_t> assigned_line_;
  std::vector<std::size_t> owner_;
  std::set<std::size_t> free_;
  std::optional<LineIndex> index_;
  std::unordered_map<std::string_view, std::optional<SearchState>> states_by_source_;
  std::unordered_map<std::size_t, std::optional<SearchState>> states_by_index_;
};

// Binds the golden's names so that a complete assignment exists. If none does, binds nothing.
void bind_in_any_order(Golden& golden, const Lines& actual) {
  std::vector<std::size_t> named;
  for (std::size_t index = 0; index < golden.size(); ++index) {
    if (golden.get_lines()[index].introduces_name) named.push_back(index);
  }
  struct Choice {
    std::size_t line;
    std::size_t bound_before;
  };
  const NameBudget budget(golden);
  std::vector<Choice> chosen;
  std::vector<bool> is_taken(actual.size());
  for (std::size_t line = 0;; budget.check()) {
    if (chosen.size() == named.size() && Assignment(golden, actual).is_complete()) return;
    const std::size_t bound = golden.get_bindings().size();
    if (chosen.size() == named.size()) line = actual.size();
    while (line < actual.size() &&
           (is_taken[line] || !golden.match_and_bind_ignoring_newline(named[chosen.size()], actual[line])))
      ++line;
    if (line < actual.size()) {
      is_taken[line] = true;
      chosen.push_back({std::exchange(line, 0), bound});
      continue;
    }
    if (chosen.empty()) return;
    golden.get_bindings().truncate(chosen.back().bound_before);
    is_taken[chosen.back().line] = false;
    line = chosen.back().line + 1;
    chosen.pop_back();
  }
}

}  // namespace

std::string reorder_lines(Golden& golden, std::string_view actual) {
  const Lines lines = split_lines(actual);
  std::string ordered;
  ordered.reserve(actual.size() + 1);
  if (golden.has_names() && Assignment(golden, lines).is_complete()) bind_in_any_order(golden, lines);
  std::vector<std::size_t> order = Assignment(golden, lines).get_order();
  golden.get_bindings().truncate(0);
  // Without a final newline, a blank last line would be lost, so the last non-blank line moves there.
  if (!actual.ends_with('\n')) {
    const auto last = std::ranges::find_if(std::views::reverse(order),
                                           [&](std::size_t line) { return lines[line] != "\n"; });
    if (last != order.rend()) std::rotate(std::prev(last.base()), last.base(), order.end());
  }
  for (const std::size_t line : order) (ordered += strip_newline(lines[line])) += '\n';
  ordered.resize(actual.size());  // Drops the final newline, if there was none.
  return ordered;
}

}  // namespace cliscript::golden
