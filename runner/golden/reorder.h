#pragma once

#include <string>
#include <string_view>

#include "golden/golden.h"

namespace cliscript::golden {

// For `cmp -sorted`: the lines of `actual` in the golden's order. Unassigned lines go to its last gap, or
// else to the end.
std::string reorder_lines(Golden& golden, std::string_view actual);

}  // namespace cliscript::golden
