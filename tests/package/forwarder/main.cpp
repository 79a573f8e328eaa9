// Replaces the runner's sources in tests of the build system, and executes the installed runner.

#include "core/forward.h"

int main(int /*argc*/, char** argv) { return execute_installed_runner(argv); }
