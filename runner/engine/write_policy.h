// Determines where the programs of a script may write.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/variables.h"
#include "engine/coverage_forwarder.h"
#include "engine/script.h"
#include "engine/settings.h"
#include "engine/workspace.h"
#include "os/process.h"

namespace cliscript::engine {

// Absolute paths of directories and files. nullopt means that the programs are not confined.
using WritablePaths = std::optional<std::vector<std::string>>;

// `variables` is the script's initial environment. Creates the output paths that it names, since a rule needs
// an existing path. Coverage output to a directory that contains the script or the runner's working directory
// is redirected to `coverage`. Throws a script error if that is impossible, and as
// resolve_writable_directives() does.
WritablePaths prepare_writable_paths(const Settings& settings, const Script& script,
                                     const Workspace& workspace, Variables& variables,
                                     CoverageForwarder& coverage);

// A supervisor whose programs can write only to `writable_paths`. `variables` is the script's initial
// environment. Confines the runner itself if `settings` allow it and no tool's output needs forwarding.
std::unique_ptr<os::Supervisor> create_supervisor(const Settings& settings,
                                                  const WritablePaths& writable_paths,
                                                  const Variables& variables);

// The absolute path of each `writable=` directive. Throws a script error for one that is not a directory.
std::vector<std::string> resolve_writable_directives(const Script& script);
// Resolves `name` against `base_directory`. Throws a script error unless that is an existing directory.
std::string resolve_writable_directory(const std::string& base_directory, const std::string& name);

// For each program, the nearest directory above it that has a CMakeCache.txt. Sorted, without duplicates.
std::vector<std::string> find_build_trees(const process::TestedPrograms& programs);

// Whether `script` has a `writable` or `unconfined` directive.
bool has_own_write_policy(const Script& script);
// Whether `writable` or `unconfined` applies to `script`, as a directive or as an option.
bool declares_external_writes(const Settings& settings, const Script& script);

// Whether a program could modify or remove `path`, or anything below it.
bool is_modifiable(const WritablePaths& writable_paths, const std::string& path);

}  // namespace cliscript::engine
