#pragma once

// Finds the parts of a new golden line that vary between runs, and the variables or placeholders for them.

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "golden/compare.h"
#include "update/captured_values.h"

namespace cliscript::update {

// A variable or placeholder to write in place of part of a line.
struct Substitution {
  std::size_t begin;
  std::size_t end;
  std::string source;
};

// The variables whose values are written by name, besides secrets and those that the old golden uses.
struct VaryingValues {
  std::vector<std::string> names;
  const CapturedValues& captured;
};

class SubstitutionFinder {
 public:
  // `unmatched` has the indexes of the golden's lines that no longer match, in order. Their placeholders may
  // still match.
  SubstitutionFinder(golden::Comparison& comparison, const std::vector<std::size_t>& unmatched,
                     const VaryingValues& varying);

  // Returns ordered, disjoint substitutions. `line` is now at or before the golden's line `golden_index`.
  // `replaces_one` says that the change there adds as many lines as it removes.
  std::vector<Substitution> find(std::string_view line, std::size_t golden_index, bool replaces_one);

 private:
  std::optional<std::size_t> take_predecessor(std::string_view line, std::size_t golden_index,
                                              bool replaces_one);
  [[nodiscard]] bool cuts_secret(std::string_view line, const Substitution& substitution) const;
  [[nodiscard]] bool may_name_capture(std::string_view name, std::string_view value) const;
  void add_variables(std::string_view line, std::size_t begin, std::size_t end,
                     std::vector<Substitution>& found) const;

  golden::Golden& golden_;
  golden::Syntax syntax_;
  golden::ComparisonContext context_;
  std::map<std::size_t, bool> unmatched_;  // The value says whether the line has a reusable placeholder.
  bool has_placeholders_ = false;
  ValueIndex sources_;
  std::vector<std::string> secret_values_;
  const CapturedValues& captured_;

  engine::OutputId output_;
};

}  // namespace cliscript::update
