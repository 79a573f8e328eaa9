#pragma once

#include <vector>

#include "analysis/draft.h"

namespace cliscript::analysis {

struct Token {
  enum class Kind { comment, directive, control, built_in, callee, flag, variable, string, pattern, section };
  Kind kind;
  ContentRange range;
};

// The tokens are sorted, disjoint and not empty. Plain words and the contents of sections have none.
std::vector<Token> list_tokens(const Draft& draft);

}  // namespace cliscript::analysis
