#pragma once

#include <string>
#include <vector>

#include "core/events.h"
#include "core/variables.h"

namespace cliscript::cli {

// Implements --list. Prints a line for each test and case: the arguments that run it alone, and then its
// directives. A script that cannot be listed is reported, and determines the verdict; the others are still
// listed. Throws if the output cannot be written.
Verdict list_tests(const std::vector<std::string>& scripts, const Variables& call_variables);

}  // namespace cliscript::cli
