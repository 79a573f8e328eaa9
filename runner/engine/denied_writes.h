// Decides whether a failure report should mention confinement. The kernel does not tell the runner of a
// denied write, and programs word it in many ways, so any error that the script does not expect counts.
#pragma once

#include "core/outcome.h"
#include "engine/state.h"

namespace cliscript::engine {

// Whether a stage of `job` failed unexpectedly, or reported a denied write on its standard error.
bool has_error_indication(const process::Job& job);

// Whether `outcome` is a failure of a confined script that a denied write could have caused.
bool may_be_denied_write(State& state, const Outcome& outcome);

}  // namespace cliscript::engine
