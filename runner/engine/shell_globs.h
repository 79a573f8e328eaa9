// A shell's ?, [0-9] and {a,b} are plain text in a script. Where a missing path is accepted, as by `! exists`
// and `rm`, that difference would go unnoticed.
#pragma once

#include <optional>
#include <string>

#include "core/variables.h"
#include "parse/words.h"

namespace cliscript::engine {

// If `word` has such syntax outside quotes, an existing path that a shell would expand it to.
std::optional<std::string> find_shell_match(const parse::Word& word, const Variables& variables,
                                            const std::string& directory);

}  // namespace cliscript::engine
