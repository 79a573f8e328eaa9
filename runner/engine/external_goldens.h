// Detects that a program has changed a golden outside the workspace, where confinement did not protect it.
#pragma once

#include <optional>
#include <string>

#include "engine/state.h"

namespace cliscript::engine {

// File systems round timestamps down by some milliseconds. If the script may have an unprotected golden,
// waits until each new timestamp is after the start of the run.
void wait_for_distinct_timestamps(State& state);

// Describes a change since the start of the run at or below the golden `name`, such as "changed a/b". Paths
// in the workspace, a build tree or a `writable` directory do not count, since scripts generate files there.
std::optional<std::string> find_external_change(State& state, const std::string& name);

}  // namespace cliscript::engine
