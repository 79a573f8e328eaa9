// --check and --migrate, which process scripts without running them. Each also covers the setup, teardown and
// command files, prints its findings, and continues after an unreadable file.
#pragma once

#include <string>
#include <vector>

#include "core/events.h"
#include "engine/settings.h"

namespace cliscript::cli {

struct ScriptBatch {
  std::vector<std::string> scripts;
  engine::Settings settings;
  std::vector<std::string> call_scripts{};  // All scripts of the CMake call, selected or not.
};

Verdict check_scripts(const std::vector<ScriptBatch>& batches);
// On a terminal, asks before it changes each file.
Verdict migrate_scripts(const std::vector<ScriptBatch>& batches, bool is_coloured);

}  // namespace cliscript::cli
