#pragma once

// Forked copies of this process that outlive their caller. Windows has none: there only
// supports_detached_processes() may be called, and the other functions throw ProcessError.

#include <functional>
#include <string>
#include <string_view>

#include "os/process.h"

namespace cliscript::os {

bool supports_detached_processes();

// Calls `action` in a new process that is not a descendant of this one, has its own session, and has the null
// device as its standard streams. It keeps this process's locks. The caller must have no other thread.
void start_detached_process(const std::function<void()>& action);

// Calls `action` in a child process.
ProcessId start_child_process(const std::function<void()>& action);
// `signal` is one of kSignalNames. `child` must not have been reaped.
void signal_child_process(ProcessId child, std::string_view signal);
// Returns false if `child` is still running.
bool try_reap_child_process(ProcessId child);

ProcessId get_parent_process_id();
// False for a zombie too, on Linux.
bool is_process_running(ProcessId process);

// Appends this process's further stdout and stderr to the file `path`.
void redirect_output(const std::string& path);

}  // namespace cliscript::os
