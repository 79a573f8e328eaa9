#pragma once

// Executes $INSTALLED/bin/cliscript with `argv`. Returns an exit status only on failure.
int execute_installed_runner(char** argv);
