// Output for GitHub Actions, whose runner executes the workflow commands that it finds in a step's output.
#pragma once

#include <string>
#include <string_view>

#include "core/events.h"

namespace cliscript::report {

// With GITHUB_ACTIONS=true, escapes one byte of each workflow command's prefix. `text` must start a line.
std::string escape_workflow_commands(std::string_view text);

// With GITHUB_ACTIONS=true, returns the line of an ::error command, and otherwise nothing. `message` must be
// sanitized. The annotation names no file if `location` has no line, or is standard input.
std::string format_annotation(const Location& location, std::string_view message);

}  // namespace cliscript::report
