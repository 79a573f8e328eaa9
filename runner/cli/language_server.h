#pragma once

#include "cli/options.h"

namespace cliscript::cli {

// Runs --lsp on standard input and output, and returns the exit status that the protocol specifies.
int run_language_server(const Options& options);

}  // namespace cliscript::cli
