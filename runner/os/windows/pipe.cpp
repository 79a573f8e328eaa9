#include "os/windows/pipe.h"

#include <algorithm>
#include <atomic>
#include <utility>

namespace cliscript::os {
namespace {

constexpr DWORD kCapacity = 64 * 1024;
constexpr std::size_t kMaxWriteSize = std::size_t{1} << 20U;

// Only named pipes support overlapped I/O.
std::wstring make_pipe_name() {
  static std::atomic<unsigned> pipe_count = 0;
  return LR"(\\.\pipe\cliscript-)" + std::to_wstring(GetCurrentProcessId()) + L'-' +
         std::to_wstring(++pipe_count);
}

}  // namespace

Pipe::Pipe(const CompletionPort& port, Direction direction)
    : completion_event_(CreateEventW(nullptr, TRUE, FALSE, nullptr)) {
  constexpr std::string_view kAction = "create a pipe";
  check_result(completion_event_ != nullptr, kAction);
  transfer_.hEvent = completion_event_.get();
  const bool is_reading = direction == Direction::from_program;
  const std::wstring name = make_pipe_name();
  const DWORD access = is_reading ? PIPE_ACCESS_INBOUND : PIPE_ACCESS_OUTBOUND;
  parent_end_ = adopt_handle(
      CreateNamedPipeW(name.c_str(), access | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
                       PIPE_REJECT_REMOTE_CLIENTS, 1, kCapacity, kCapacity, 0, nullptr));
  check_result(parent_end_ && CreateIoCompletionPort(parent_end_.get(), port.get_handle(),
                                                     CompletionPort::kWakeupKey, 0) != nullptr,
               kAction);
  SECURITY_ATTRIBUTES inheritable{sizeof(SECURITY_ATTRIBUTES), nullptr, TRUE};
  child_end_ = adopt_handle(CreateFileW(
      name.c_str(), is_reading ? GENERIC_WRITE | FILE_READ_ATTRIBUTES : GENERIC_READ | FILE_WRITE_ATTRIBUTES,
      0, &inheritable, OPEN_EXISTING, 0, nullptr));
  check_result(child_end_ != nullptr, kAction);
}

void Pipe::start_reading(std::span<char> buffer) {
  if (parent_end_)
    record_start(
        ReadFile(parent_end_.get(), buffer.data(), static_cast<DWORD>(buffer.size()), nullptr, &transfer_));
}

void Pipe::start_writing(std::string_view content) {
  const auto size = static_cast<DWORD>(std::min(content.size(), kMaxWriteSize));
  if (parent_end_) record_start(WriteFile(parent_end_.get(), content.data(), size, nullptr, &transfer_));
}

void Pipe::record_start(BOOL finished) {
  is_pending_ = finished != FALSE || GetLastError() == ERROR_IO_PENDING;
  if (!is_pending_) parent_end_.reset();
}

std::optional<std::size_t> Pipe::poll_transfer() {
  if (!is_pending_ || !HasOverlappedIoCompleted(&transfer_)) return std::nullopt;
  return wait_for_transfer();
}

std::size_t Pipe::wait_for_transfer() {
  DWORD count = 0;
  if (std::exchange(is_pending_, false) &&
      GetOverlappedResult(parent_end_.get(), &transfer_, &count, TRUE) == FALSE &&
      GetLastError() != ERROR_OPERATION_ABORTED) {
    parent_end_.reset();
  }
  return count;
}

std::size_t Pipe::cancel_transfer() {
  if (is_pending_) CancelIoEx(parent_end_.get(), &transfer_);
  return wait_for_transfer();
}

std::size_t Pipe::get_unread_size() const {
  DWORD count = 0;
  return parent_end_ && PeekNamedPipe(parent_end_.get(), nullptr, 0, nullptr, &count, nullptr) != FALSE
             ? count
             : 0;
}

void Pipe::close() {
  cancel_transfer();
  parent_end_.reset();
}

}  // namespace cliscript::os
