#pragma once

// Program lookup, and proxies for programs on a script's PATH. Implemented per system.

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "os/process.h"

namespace cliscript::os {

// The executable file for the absolute `path`. Windows tries each of `extensions`, the value of PATHEXT.
std::optional<std::string> find_executable(const std::string& path, const std::string& extensions);
// The file name suffix of executables: ".exe" or empty.
std::string get_program_suffix();

// Creates `path` as an alias of the program `target`: a symlink, which also works on a noexec file system, or
// a copy on Windows.
void make_program_alias(const std::string& path, const std::string& target);
// Returns options that start `path` with `name` as the base name of argv[0]. Sets only `command` and `argv0`.
// May create `directory` and a symlink in it.
SpawnOptions prepare_renamed_launch(const std::string& path, const std::string& name,
                                    const std::string& directory);

// The absolute path by which this process was started, with no link followed.
std::string get_invocation_path(const std::string& first_argument);

// The termination of a program started by run_as_proxy().
struct ProxyResult {
  ProcessId id = 0;
  ExitStatus exit{};
  int raw_status = 0;  // For propagate_exit_status().
};
// Runs a program transparently to this process's parent. It inherits the descriptors, working directory and
// process group, receives each signal exactly once, and is killed if this process is. A signal that it sends
// to this process goes to the parent. `debugger_parent` and its children may attach to it. The standard
// streams may be closed on return. Throws ProcessError if it cannot start.
ProxyResult run_as_proxy(const SpawnOptions& options, ProcessId debugger_parent);
// Raises the program's terminating signal, or else returns the status to exit with.
int propagate_exit_status(const ProxyResult& result);

// A shell that execs the runner leaves it children, whose orphans would be attributed to a script. If there
// are any, forks: returns nullopt in the child, and the child's result in the parent. Otherwise returns
// nullopt.
std::optional<ProxyResult> detach_from_inherited_children();

// Lets `parent` and its children attach a debugger to this process.
void allow_debugger(ProcessId parent);
// Calls exec. Returns only by throwing ProcessError.
void replace_process(const SpawnOptions& options);
ProcessId get_process_id();
// 0 on systems without process groups.
ProcessId get_process_group_id();

// Makes the Supervisor at `socket_path` pass `tag` and this process's exit status to its ExitHandler, even
// after an exec. Returns false if the system cannot do that.
bool hand_off_process(const std::string& socket_path, const std::string& tag);
// If stdin is a pipe, keeps its writer from getting SIGPIPE when this process exits, without consuming input
// that another process can read. Does not block.
void hand_off_input(const std::string& socket_path);
// Whether this process runs under a valgrind that does not follow exec.
bool is_only_process_under_valgrind();
// Copies stdin to the file `path`, until end-of-file or until no data arrives for `timeout`.
void save_input(const std::string& path, std::chrono::milliseconds timeout);

}  // namespace cliscript::os
