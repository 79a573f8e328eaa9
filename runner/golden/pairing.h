#pragma once

// Pairs the lines of an output with those of a golden that it does not match. A diff tolerates a heuristic
// pairing. An update needs an unambiguous one, or it could hide a checked line in a gap or a placeholder.

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/strings.h"
#include "golden/golden.h"

namespace cliscript::golden {

struct Pair {
  enum class Kind {
    match,    // The golden line matches the actual line.
    missing,  // The golden line has no match. In one change, these precede the extra lines.
    extra,    // The actual line has no match.
    gap,      // The golden line is a "...".
    skipped   // A gap covers the actual line.
  };
  Kind kind;
  std::size_t golden;
  std::size_t actual;
};

struct Pairing {
  std::vector<Pair> pairs;  // Every line of both sides, in order.
  // The first golden line adjacent to a gap whose replacement is ambiguous.
  std::optional<std::size_t> first_ambiguous_line;
};

// Unmatched golden lines, and the actual lines that replace them.
struct Change {
  std::span<const Pair> removed;
  std::span<const Pair> added;

  [[nodiscard]] std::size_t size() const { return removed.size() + added.size(); }
};

// The change that the pairs start with. It is empty if they start with anything else.
Change get_leading_change(std::span<const Pair> pairs);
Pairing pair_lines(Golden& golden, const Lines& actual);
// A golden line whose replacement may be among the lines that a gap covers, if there is one.
std::optional<std::size_t> find_line_hidden_by_gap(Golden& golden, const Lines& actual,
                                                   const Pairing& pairing);
// The golden with each match replaced by its actual text, so that a diff shows only the mismatches.
std::string resolve_placeholders(const Golden& golden, const Lines& actual, const Pairing& pairing);

}  // namespace cliscript::golden
