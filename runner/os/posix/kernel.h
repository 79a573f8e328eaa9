#pragma once

// Operations that use Linux extensions. linux.cpp and generic.cpp each implement all of them.

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "os/posix/descriptor.h"

namespace cliscript::os {

// Both ends close on exec.
Pipe make_pipe();
// Reduces wakeups for a high-volume stream.
void enlarge_pipe_buffer(const Descriptor& pipe);
enum class PipeEnd { read, write };
// A separate, non-blocking open file description of the pipe `original`; closed if unavailable.
Descriptor reopen_pipe_end(int original, PipeEnd end);
// Whether any process still has the description that `reopened` was made from.
bool is_original_end_open(const Descriptor& reopened, PipeEnd end);
// A pipe that sends KILL to `group` when it closes, even if this process was killed; closed if unavailable.
Pipe make_group_kill_pipe(pid_t group);
void set_inherited_close_on_exec();
// Closes the standard streams too.
void close_all_except(int kept_descriptor);

// The path passed to exec; empty if unavailable.
std::string get_exec_path();

// Non-blocking, and closes on exec; closed on systems that have no descriptor to hand off.
Descriptor make_handoff_socket();
// Closed unless read_pidfd_wait_status() will work on it.
Descriptor open_own_pidfd();
// Available once the process has been reaped, by any parent.
std::optional<int> read_pidfd_wait_status(const Descriptor& pidfd);

// Creates a child that exits at once, and that only reap_hidden_zombie() reaps. Returns -1 if unavailable.
pid_t create_hidden_zombie();
void reap_hidden_zombie(pid_t zombie);

// Makes this process the parent of its descendants' orphans.
void become_subreaper();
void stop_being_subreaper();
// Safe between vfork and exec.
void set_parent_death_signal(int signal);
// Safe between vfork and exec.
void set_ptracer(pid_t parent);

struct Descendant {
  pid_t id;
  pid_t group;
};
// Lists each process before its children; empty if unavailable.
std::vector<Descendant> find_descendants();
// Also true if the state is unavailable.
bool is_stopped(pid_t process);
// False if the state is unavailable.
bool is_zombie(pid_t process);
// Prevents tools such as pkill from matching this process by the name of the program that it proxies.
void reset_process_name();
// Whether a terminal echoes an end-of-file that is typed on it.
bool echoes_end_of_file();

// The peak memory that a child started now would inherit in its rusage, or 0 if that is negligible.
std::uint64_t get_inherited_peak_bytes();

// The command line of the valgrind that runs this process, up to the program's name.
std::vector<std::string> get_valgrind_command_line();

}  // namespace cliscript::os
