#pragma once

#include <string>

#include "core/variables.h"
#include "engine/settings.h"
#include "engine/workspace.h"
#include "process/output.h"

namespace cliscript::engine {

// Everything that one line leaves for the next to read. A copy saves it, and an assignment restores it.
struct Scope {
  Variables variables;
  std::string directory;
  Conditions conditions{};  // Defined by `cond`, and `confined`.
  process::Output output = process::Output::make_absent("nothing has run before this line");
};

// Whether the runner sets or inherits the variable `name` by itself, whatever the settings are.
bool is_initial_variable(const std::string& name);

// The clean environment and the work directory that a script starts with.
Scope make_initial_scope(const Settings& settings, const Workspace& workspace,
                         const std::string& script_directory);

}  // namespace cliscript::engine
