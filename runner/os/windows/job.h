#pragma once

#include <optional>
#include <vector>

#include "os/process.h"
#include "os/windows/completion_port.h"
#include "os/windows/win32.h"

namespace cliscript::os {

// A job object. Member processes cannot leave it, and are killed when it is destroyed or the runner exits.
class Job {
 public:
  Job();

  [[nodiscard]] HANDLE get_handle() const { return handle_.get(); }
  // Posts a packet with `key` to `port` whenever a member starts or exits.
  void associate_port(const CompletionPort& port, ULONG_PTR key) const;
  void kill() const;
  // Lets the members outlive this object.
  void disable_kill_on_close() const;

  [[nodiscard]] bool is_empty() const;
  [[nodiscard]] Usage get_usage() const;

  // Keeps a handle to the member `id`, so that its exit status can be read later.
  void track_process(DWORD id);
  // Releases the tracked processes that have exited, and returns the first crash among them.
  std::optional<ExitStatus> reap_processes();

 private:
  void set_limits(DWORD flags) const;

  Handle handle_;
  std::vector<Handle> tracked_processes_;
};

}  // namespace cliscript::os
