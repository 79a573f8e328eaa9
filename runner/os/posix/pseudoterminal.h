#pragma once

// A job's terminal, and job control on it.

#include <sys/types.h>

#include "os/posix/descriptor.h"
#include "os/process.h"

namespace cliscript::os {

struct Pseudoterminal {
  Descriptor master;  // Non-blocking.
  Descriptor slave;
};
Pseudoterminal open_terminal(TerminalSize size);
void set_terminal_size(const Descriptor& terminal, TerminalSize size);

// Sets the members of `state` that describe the terminal's modes.
void read_terminal_modes(const Descriptor& master, InputState& state);
// Whether a read of `slave` would return input. On Linux it first completes the processing and the echo of
// the input that was written to the master.
bool has_unread_input(const Descriptor& slave);
// Whether a signal has stopped the runner's `child`.
bool is_child_stopped(pid_t child);

// The kernel ignores TSTP for a process group unless a member has a parent in another group of the same
// session. Adds such a member and its parent, which are not the caller's children, and which end when
// `lifetime_pipe` reaches end-of-file. The caller is a forked child that has just created its session.
void enable_job_control(int lifetime_pipe);

}  // namespace cliscript::os
