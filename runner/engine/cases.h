// A script with `each=` or `table=` directives is one test for each combination of their values.
#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "core/variables.h"
#include "engine/globs.h"
#include "engine/script.h"
#include "os/system.h"

namespace cliscript::engine {

struct Case {
  std::string name{};  // For example "small.json/19". Empty if the script has no such directive.
  os::Environment variables{};
  std::vector<std::string> row_names{};  // One for each `table=`.
  const Sections* sections = nullptr;    // If set, replaces the sections of the script's only archive.
};

// There is at least one. A glob may use `call_variables`. Throws Abort, with a file and line, if a glob
// matches nothing (a failure), or for an invalid row, too many cases or two of one name (a script error).
// Of each list or table, it takes at most `max_value_count` values.
std::vector<Case> list_cases(
    const Script& script, const Variables& call_variables,
    std::size_t max_value_count = std::numeric_limits<std::size_t>::max(),
    const EntryCallback& on_glob_entry = [] {});

bool has_variable_glob(const parse::Axis& axis);

// At most `max_count` indexes below `size`, evenly spaced from the first to the last.
std::vector<std::size_t> sample_indexes(std::size_t size, std::size_t max_count);

// A hash of the script's globs, as `call_variables` expand them, or an empty string if no glob has a
// variable. It lists no directory, and reveals no secret. Throws Abort for an unset variable.
std::string hash_globs(const Script& script, const Variables& call_variables);

// Throws Abort with a script error if hash_globs() does not return `listed_hash`.
void require_listed_globs(const Script& script, const Variables& call_variables,
                          std::string_view listed_hash);

// Finds one case of list_cases() without listing a directory, since ctest runs each case separately.
Case find_case(const Script& script, const Variables& call_variables, std::string_view name);

}  // namespace cliscript::engine
