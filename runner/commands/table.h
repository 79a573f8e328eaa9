#pragma once

#include <span>

#include <string>
#include "engine/command.h"

namespace cliscript::commands {

std::span<const engine::Command> get_command_table();

// Usage and summary of the commands in `names`, or of all. Throws a script error for an unknown name.
std::string format_help(std::span<const engine::Command> commands, std::span<const std::string> names);

}  // namespace cliscript::commands
