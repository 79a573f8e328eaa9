#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "os/windows/completion_port.h"
#include "os/windows/win32.h"

namespace cliscript::os {

// The runner's end of a pipe to a program. Runs one overlapped transfer at a time, which posts to the
// completion port. The transfer's buffer must outlive the pipe.
class Pipe {
 public:
  enum class Direction { from_program, to_program };

  Pipe(const CompletionPort& port, Direction direction);
  ~Pipe() { close(); }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;

  // The inheritable end. Call only once.
  Handle take_child_end() { return std::move(child_end_); }

  void start_reading(std::span<char> buffer);
  void start_writing(std::string_view content);
  // The transferred byte count, if the transfer has completed.
  std::optional<std::size_t> poll_transfer();
  // Both return the transferred byte count.
  std::size_t wait_for_transfer();
  std::size_t cancel_transfer();

  [[nodiscard]] std::size_t get_unread_size() const;
  // A transfer that finds the other end closed closes this one.
  [[nodiscard]] bool is_open() const { return parent_end_ != nullptr; }
  void close();

 private:
  void record_start(BOOL finished);

  Handle parent_end_;
  Handle child_end_;
  Handle completion_event_;
  OVERLAPPED transfer_{};
  bool is_pending_ = false;
};

}  // namespace cliscript::os
