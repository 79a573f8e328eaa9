#pragma once

// The launcher is a second program in the runner's binary. Every name that the runner adds to a script's PATH
// is a link to it, and the name's record says whether to run a program under test or to act as a stub. A
// shell may discard a program's exit status, so the launcher makes it available to the runner. It hands off
// its pidfd and execs the program, or, on systems without that feature, runs the program as a child and
// reports by file.

#include <optional>
#include <string>
#include <vector>

namespace cliscript::launcher {

// Runs the launcher and returns its exit status, if the path in `arguments[0]` has a record.
std::optional<int> run_if_launcher(const std::vector<std::string>& arguments);

}  // namespace cliscript::launcher
