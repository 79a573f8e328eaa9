#include "os/detached.h"

namespace cliscript::os {
namespace {

[[noreturn]] void throw_no_fork_error() { throw ProcessError("Windows cannot fork a process"); }

}  // namespace

bool supports_detached_processes() { return false; }
void start_detached_process(const std::function<void()>& /*action*/) { throw_no_fork_error(); }
ProcessId start_child_process(const std::function<void()>& /*action*/) { throw_no_fork_error(); }
void signal_child_process(ProcessId /*child*/, std::string_view /*signal*/) { throw_no_fork_error(); }
bool try_reap_child_process(ProcessId /*child*/) { throw_no_fork_error(); }
ProcessId get_parent_process_id() { throw_no_fork_error(); }
bool is_process_running(ProcessId /*process*/) { throw_no_fork_error(); }
void redirect_output(const std::string& /*path*/) { throw_no_fork_error(); }

}  // namespace cliscript::os
