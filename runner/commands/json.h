#pragma once

#include <string>
#include <string_view>

#include "commands/rows.h"
#include "text/json.h"

namespace cliscript::commands {

// Text that is not JSON is "unavailable": `!` does not excuse it, and `await` tries again.
text::Json read_json(State& state, const std::string& name, const os::SharedBytes& content);

}  // namespace cliscript::commands
