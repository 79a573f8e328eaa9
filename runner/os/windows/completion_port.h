#pragma once

#include <span>
#include <vector>

#include "os/process.h"
#include "os/windows/win32.h"

namespace cliscript::os {

// The supervisor's single wait object. Pipes, jobs, exits and interrupts all post to it.
class CompletionPort {
 public:
  // The key of packets that only end the wait.
  static constexpr ULONG_PTR kWakeupKey = 0;

  CompletionPort();
  ~CompletionPort();
  CompletionPort(const CompletionPort&) = delete;
  CompletionPort& operator=(const CompletionPort&) = delete;

  [[nodiscard]] HANDLE get_handle() const { return handle_.get(); }
  // Any thread may call this.
  void post(ULONG_PTR key, DWORD message = 0) const;
  // Returns packets in arrival order; empty if `deadline` expires first.
  std::span<const OVERLAPPED_ENTRY> wait(Clock::time_point deadline);

 private:
  Handle handle_;
  std::vector<OVERLAPPED_ENTRY> packets_;
};

// Makes Ctrl-C and Ctrl-Break increment get_interrupt_count() and wake every completion port.
void install_interrupt_handler();

}  // namespace cliscript::os
