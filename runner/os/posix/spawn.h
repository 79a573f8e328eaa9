#pragma once

// Process creation, and the files that a process is attached to.

#include <sys/types.h>

#include <array>
#include <functional>

#include "os/posix/descriptor.h"
#include "os/process.h"

namespace cliscript::os {

struct ChildSetup {
  std::array<int, 3> standard_streams{-1, -1, -1};  // Descriptors 0, 1 and 2; -1 inherits.
  int terminal = -1;                                // The controlling terminal.
  int job_control_pipe = -1;                        // If set, the argument of enable_job_control().
  bool has_own_group = true;                        // If false, inherits the process group and terminal.
  pid_t group = 0;  // The own group to join, without a terminal; 0 creates one.
  pid_t debugger_parent = 0;
  std::function<void()> pre_exec_hook{};  // Runs between vfork and exec, so only system calls are allowed.
};

// Starts the program without copying the address space. An empty `options.directory` inherits the working
// directory. Throws ProcessError.
pid_t spawn(const SpawnOptions& options, const ChildSetup& setup);

// Opens the file of `stream`, or else the null device. Throws FileError.
Descriptor open_redirection(const Stream& stream, bool is_input);

}  // namespace cliscript::os
