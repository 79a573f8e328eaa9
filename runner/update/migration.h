#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "engine/settings.h"
#include "update/reviewer.h"

namespace cliscript::update {

struct MigratedWord {
  std::size_t line;
  std::string before;
  std::string after;
};

// Rewrites the file of `script`: quotes each word that was plain text in format 1 and has another meaning in
// format 2. Throws a fatal outcome if the file cannot be written. Returns no words if `reviewer`, which
// may be null, declines the change.
std::vector<MigratedWord> migrate_script(const engine::Settings& settings, const engine::Script& script,
                                         Reviewer* reviewer);

}  // namespace cliscript::update
