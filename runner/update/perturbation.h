#pragma once

#include <cstddef>
#include <expected>
#include <string>

#include "engine/run_once.h"
#include "update/overlay.h"
#include "update/revisions.h"

namespace cliscript::update {

// A golden whose content the script reads before it compares with it.
struct InputGolden {
  std::string name;
  std::size_t line;
};

// Reruns `script` with its `revisions`, but with other text in each golden until its comparison. Every such
// comparison must still be reached, and match the new text, and no program may get the golden as input.
// `overlay` has the new text of golden files. None of the user's files is written: only this run sees the
// perturbed text.
std::expected<void, InputGolden> run_with_perturbed_goldens(const engine::Settings& settings,
                                                            const engine::Script& script,
                                                            const engine::Case& table_case,
                                                            const RevisionSet& revisions,
                                                            ProposedFiles overlay);

}  // namespace cliscript::update
