#pragma once

#include "commands/rows.h"
#include "process/job.h"

namespace cliscript::commands {

// Throws a script error for flags and redirections that conflict.
void validate_pipeline(const Call& call, const Dialect& dialect);
// Finds the programs of `call`, and connects the streams of each stage. Consumes the pending input.
process::JobRequest plan_pipeline(State& state, const Call& call);

}  // namespace cliscript::commands
