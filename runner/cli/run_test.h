#pragma once

#include "cli/configuration.h"
#include "core/events.h"
#include "engine/cases.h"

namespace cliscript::cli {

// Runs one test with the hooks that `configuration` selects: an update, backtraces, a debugger or a shell.
Result run_test(const Configuration& configuration, const engine::Script& script,
                const engine::Case& table_case, const report::TestName& name, Observer& log);

}  // namespace cliscript::cli
