#pragma once

#include "cli/options.h"
#include "core/events.h"

namespace cliscript::cli {

// Implements --build-dir: runs, lists, checks or migrates the selected script tests of a CMake build
// directory.
Verdict run_build_tests(const Options& options);

}  // namespace cliscript::cli
