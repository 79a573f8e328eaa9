#pragma once

// The runner's ends of a program's standard streams.

#include "os/bytes.h"
#include "os/process.h"
#include "os/windows/pipe.h"

namespace cliscript::os {

// Captures one stream of `pipeline` in `destination`.
class OutputReader {
 public:
  OutputReader(const CompletionPort& port, Pipeline& pipeline, Bytes& destination, std::uint64_t max_output);

  Handle take_child_end() { return pipe_.take_child_end(); }
  [[nodiscard]] bool is_open() const { return pipe_.is_open(); }
  void transfer_data();
  // Reads only what has been written so far, since a grandchild may write indefinitely.
  void drain();

 private:
  void append_output(std::size_t count);

  Pipeline* pipeline_;
  Bytes* destination_;
  std::uint64_t max_output_;
  // Reads cannot target `destination_`, which the engine accesses while a read is pending.
  Bytes buffer_;
  std::span<char> read_span_;
  Pipe pipe_;
};

// Sends `content`, and then end-of-file unless it `stays_open`.
class InputWriter {
 public:
  InputWriter(const CompletionPort& port, const Content& content, bool stays_open);

  Handle take_child_end() { return pipe_.take_child_end(); }
  void transfer_data();
  void write(const Content& content);
  void close_after_flush();
  [[nodiscard]] InputState get_state() const;

 private:
  void send_next();

  WriteQueue queue_;
  bool stays_open_;
  bool is_sending_ = false;
  Pipe pipe_;  // Declared last, since a transfer uses the memory of `queue_` until the pipe closes.
};

}  // namespace cliscript::os
