#include "os/windows/completion_port.h"

#include <algorithm>
#include <atomic>
#include <mutex>

namespace cliscript::os {
namespace {

constexpr std::size_t kMaxPacketCount = 256;

struct InterruptState {
  std::atomic<int> count = 0;
  std::mutex mutex;
  std::vector<const CompletionPort*> listeners;
};

// The console handler can access only globals.
InterruptState& get_interrupt_state() {
  static InterruptState state;
  return state;
}

// Runs in a thread of its own.
BOOL WINAPI handle_console_event(DWORD event) {
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) return FALSE;
  ++get_interrupt_state().count;
  const std::scoped_lock lock(get_interrupt_state().mutex);
  for (const CompletionPort* port : get_interrupt_state().listeners) port->post(CompletionPort::kWakeupKey);
  return TRUE;
}

}  // namespace

CompletionPort::CompletionPort()
    : handle_(CreateIoCompletionPort(INVALID_HANDLE_VALUE, nullptr, 0, 1)), packets_(kMaxPacketCount) {
  check_result(handle_ != nullptr, "prepare to wait for programs");
  const std::scoped_lock lock(get_interrupt_state().mutex);
  get_interrupt_state().listeners.push_back(this);
}

CompletionPort::~CompletionPort() {
  const std::scoped_lock lock(get_interrupt_state().mutex);
  std::erase(get_interrupt_state().listeners, this);
}

void CompletionPort::post(ULONG_PTR key, DWORD message) const {
  PostQueuedCompletionStatus(get_handle(), message, key, nullptr);
}

std::span<const OVERLAPPED_ENTRY> CompletionPort::wait(Clock::time_point deadline) {
  const auto now = Clock::now();
  const auto timeout = std::chrono::ceil<std::chrono::milliseconds>(
      std::clamp(deadline, now, now + std::chrono::hours(1)) - now);
  ULONG count = 0;
  if (GetQueuedCompletionStatusEx(get_handle(), packets_.data(), kMaxPacketCount, &count,
                                  static_cast<DWORD>(timeout.count()), FALSE) == FALSE) {
    check_result(GetLastError() == WAIT_TIMEOUT, "wait for a program");
    return {};
  }
  return {packets_.data(), count};
}

void install_interrupt_handler() { SetConsoleCtrlHandler(handle_console_event, TRUE); }

int get_interrupt_count() { return get_interrupt_state().count; }

}  // namespace cliscript::os
