#pragma once

#include <string>
#include <string_view>

#include "os/process.h"

namespace cliscript::os {

// Ignores and blocks no signal, so that children get the default dispositions after exec. A forked worker
// calls it again to get a separate wakeup pipe.
void install_signal_handlers();
// Readable from a child's exit or an interrupt until clear_wakeup().
int get_wakeup_descriptor();
void clear_wakeup();

int get_signal_number(std::string_view name);
std::string get_signal_name(int number);

ExitStatus make_signal_status(int signal);
ExitStatus decode_exit_status(int wait_status);

}  // namespace cliscript::os
