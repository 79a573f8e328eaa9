#pragma once

#include <string>
#include <vector>

#include "core/events.h"
#include "engine/hooks.h"
#include "engine/settings.h"

namespace cliscript::update {

// Writes the script that expects just what `command` does, as txtar or as Markdown. The command runs twice,
// on copies of the files that it names: once to learn what there is to check, and once to fill in the
// goldens. Throws a script error if `path` exists. `debug_hook` may be null.
Result record_script(const engine::Settings& settings, const std::string& path,
                     const std::vector<std::string>& command, Observer& log, engine::DebugHook* debug_hook);

}  // namespace cliscript::update
