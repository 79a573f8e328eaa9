#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "analysis/draft.h"

namespace cliscript::analysis {

struct Candidate {
  enum class Kind { built_in, callee, flag, condition, variable, section };
  Kind kind;
  std::string text;
  std::string detail{};
};

struct Completion {
  ContentRange range{};                 // The typed text that a candidate replaces. It ends at the cursor.
  std::vector<Candidate> candidates{};  // Sorted and unique. The editor filters them by the typed text.
};

// `offset` is the cursor's byte offset in the draft's content.
Completion complete_word(const Draft& draft, std::size_t offset);

}  // namespace cliscript::analysis
