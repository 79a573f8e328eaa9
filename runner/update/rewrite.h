#pragma once

#include <string>

#include "golden/compare.h"
#include "update/golden_location.h"
#include "update/substitutions.h"

namespace cliscript::update {

struct Rewrite {
  std::string text;       // If the comparison ignores CRLF, this has plain newlines.
  golden::Syntax syntax;  // The old one, plus what the new text needs.
};

// Returns a golden that the actual side matches, in a form that `location` can store. Matching lines keep
// their source. Throws UpdateError if it would check less than the old one, reveal a secret, or be misparsed.
Rewrite rewrite_golden(golden::Comparison& comparison, const GoldenLocation& location,
                       const VaryingValues& varying);

}  // namespace cliscript::update
