// Hints for shell syntax that has another meaning in a script.
#pragma once

#include <string>
#include <vector>

#include "engine/resolver.h"
#include "engine/state.h"

namespace cliscript::engine {

// For a failed step: the expanded line, and any variable that single quotes kept from expanding.
std::vector<std::string> make_variable_hints(const parse::Statement* statement, const Variables& variables);

// For a check that failed under !. Double quotes, curly quotes and backslashes are plain text; throws a
// script error if the check would pass without them.
void reject_shell_quotes(State& state, const ResolvedCall& resolved);

}  // namespace cliscript::engine
