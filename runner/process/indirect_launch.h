#pragma once

// Commands that start a program under test for the script: shells, debuggers, tracers and MPI launchers.

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "process/programs.h"

namespace cliscript::process {

// Throws a script error if `command` would inspect a launcher instead of its program.
void validate_indirect_launch(std::span<const std::string> command, const TestedPrograms& tested,
                              const std::string& current_directory);
// The same for static analysis, which knows no files, and has not expanded the variables in `command`.
void analyze_indirect_launch(std::span<const std::string> command, const TestedPrograms& tested);

// Returns the path of a prefix launcher for the program `name`.
using PrefixLauncherFactory = std::function<std::string(const std::string& name)>;
// Returns `command`, with a launcher inserted wherever its shell text starts a program under test by path.
// Other uses of the path, as in `cp $TOOL_EXE copy`, are unchanged.
std::vector<std::string> insert_prefix_launchers(std::span<const std::string> command,
                                                 const TestedPrograms& tested,
                                                 const PrefixLauncherFactory& create_launcher);

// Whether `wrapper` starts MPI ranks, whose signals it does not report reliably, and a launcher can be each
// rank's executable.
bool needs_launcher_per_rank(std::span<const std::string> wrapper);

}  // namespace cliscript::process
