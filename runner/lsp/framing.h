#pragma once

// The protocol's framing: each message follows a header that has its Content-Length.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "os/files.h"

namespace cliscript::lsp {

class MessageReader {
 public:
  explicit MessageReader(os::Reader read) : read_(std::move(read)) {}

  // Returns nullopt at the end of the input. Skips anything before the next valid header.
  std::optional<std::string> read_message();

 private:
  std::optional<std::string> read_line();
  // Returns false at the end of the input.
  bool read_chunk();

  os::Reader read_;
  std::string buffer_;
  std::size_t offset_ = 0;  // Start of the unread part of `buffer_`.
};

std::string frame_message(std::string_view body);

}  // namespace cliscript::lsp
