#pragma once

// Data that may be too large for memory: a sequence of buffers and files.

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "os/bytes.h"
#include "os/files.h"

namespace cliscript::os {

// Files are read on demand, so any accessor may throw FileError.
class Content {
 public:
  Content() = default;
  static Content from_bytes(SharedBytes bytes);
  // Throws FileError immediately if `path` is not a file that open_file() accepts.
  static Content from_file(std::string path);
  void append(const Content& suffix);
  // All but the first `offset` bytes, which are never read.
  [[nodiscard]] Content skip_prefix(std::uint64_t offset) const;

  [[nodiscard]] Reader open() const;
  // A single buffer is not copied.
  [[nodiscard]] SharedBytes load() const;
  // At most `length` bytes, starting at `offset`.
  [[nodiscard]] Bytes read_slice(std::uint64_t offset, std::size_t length) const;
  [[nodiscard]] std::uint64_t size() const;
  [[nodiscard]] std::vector<std::string> get_files() const;

 private:
  struct Part {
    SharedBytes bytes;  // Null for a file.
    std::string path;
    std::uint64_t skipped = 0;

    [[nodiscard]] std::uint64_t size() const;
  };
  std::vector<Part> parts_;
};

// Pending input for a program, delivered in chunks.
class WriteQueue {
 public:
  void add(const Content& content);
  // The next bytes to write, valid until consumed. Empty if nothing is pending.
  std::string_view peek_chunk();
  void consume(std::size_t count);
  [[nodiscard]] std::uint64_t get_pending_size() const { return pending_size_; }

 private:
  std::deque<Reader> sources_;
  Bytes buffer_;
  std::string_view chunk_;
  std::uint64_t pending_size_ = 0;
};

}  // namespace cliscript::os
