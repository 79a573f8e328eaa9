#pragma once

// Mistakes that are valid syntax, and so cannot be rejected, but often explain a failure.

#include <cstddef>
#include <string>
#include <vector>

#include "parse/document.h"

namespace cliscript::parse {

// One message for each of the last few mistakes up to `line`, and for malformed section markers anywhere.
std::vector<std::string> find_likely_mistakes(const Document& document, std::size_t line);

}  // namespace cliscript::parse
