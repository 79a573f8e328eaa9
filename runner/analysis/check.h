#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <vector>

#include "core/events.h"
#include "engine/script.h"
#include "engine/settings.h"
#include "parse/document.h"

namespace cliscript::analysis {

struct Finding {
  Diagnostic diagnostic;
  std::optional<parse::Span> span{};  // Byte range of the offending word in Document::text, where known.
};

// With `partial`, the settings are not those of the script's CMake call. That call may define further
// programs, command files, conditions and variables, and may use the script in any role.
enum class SettingsCoverage { complete, partial };

// Finds each line that could never run, whatever its conditions, without running any. Sorted by line.
// The teardown and a command file may also use `caller_conditions`, or any condition if that is null.
// The cases are not checked if their globs visit more than `max_glob_entries` directory entries.
std::vector<Finding> check_script(const engine::Settings& settings, const engine::Script& script,
                                  SettingsCoverage coverage = SettingsCoverage::complete,
                                  const engine::Conditions* caller_conditions = nullptr,
                                  std::size_t max_glob_entries = std::numeric_limits<std::size_t>::max());

// Adds the names that the `cond` lines of `script` define.
void add_defined_conditions(const engine::Settings& settings, const engine::Script& script,
                            engine::Conditions& defined);

// The names that `cond` lines define in `script`, the setup and the command files. All values are false.
engine::Conditions collect_defined_conditions(const engine::Settings& settings, const engine::Script& script);

}  // namespace cliscript::analysis
