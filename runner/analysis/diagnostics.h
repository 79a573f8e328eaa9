#pragma once

#include <string>
#include <vector>

#include "analysis/draft.h"

namespace cliscript::analysis {

struct DraftError {
  ContentRange range;
  std::string message;
};

// Whether `draft` is Markdown that nothing marks as a test: not its name, a script line in it, or a CMake
// call.
bool is_ordinary_markdown(const Draft& draft);

// The findings of --check. Ordinary Markdown has none.
std::vector<DraftError> list_errors(const Draft& draft);

}  // namespace cliscript::analysis
