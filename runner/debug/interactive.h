// Interactive access to a script's state, in a debugger or a shell.
#pragma once

#include "debug/options.h"
#include "engine/state.h"

namespace cliscript::debug {

// Runs the script up to one start of a program under test, and hands that to the user's debugger. A target
// whose trace has one entry also stands for what that line starts through command files.
Result run_to_debugger(const Options& options, const engine::Settings& settings, const engine::Script& script,
                       const engine::Case& table_case, Observer& log, const LaunchId& target,
                       engine::MismatchHandler* mismatch_handler = nullptr);

// Gives the user a shell in the script's directory and environment, and returns when they leave it.
void open_shell(engine::State& state);

}  // namespace cliscript::debug
