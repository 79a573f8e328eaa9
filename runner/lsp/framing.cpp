#include "lsp/framing.h"

#include <array>
#include <cstdint>
#include <format>

#include "base/numbers.h"
#include "base/strings.h"

namespace cliscript::lsp {

std::optional<std::string> MessageReader::read_message() {
  constexpr std::string_view kLengthField = "content-length:";
  std::optional<std::uint32_t> length;
  while (true) {
    const auto line = read_line();
    if (!line) return std::nullopt;
    if (length && trim(*line).empty()) break;
    // After a wrong length, the rest of that message precedes the field on its line.
    if (const std::size_t field_offset = to_lowercase(*line).rfind(kLengthField);
        field_offset != std::string::npos)
      length =
          to_integer<std::uint32_t>(trim(std::string_view(*line).substr(field_offset + kLengthField.size())));
  }
  while (buffer_.size() - offset_ < *length) {
    if (!read_chunk()) return std::nullopt;
  }
  return buffer_.substr(std::exchange(offset_, offset_ + *length), *length);
}

std::optional<std::string> MessageReader::read_line() {
  std::string line;
  while (true) {
    const std::string_view part = get_first_line(std::string_view(buffer_).substr(offset_));
    offset_ += part.size();
    line += strip_newline(part);
    if (part.ends_with('\n')) return line;
    if (!read_chunk()) return std::nullopt;
  }
}

bool MessageReader::read_chunk() {
  buffer_.erase(0, std::exchange(offset_, 0));
  std::array<char, std::size_t{16} << 10U> chunk{};
  const std::size_t count = read_(chunk);
  buffer_.append(chunk.data(), count);
  return count > 0;
}

std::string frame_message(std::string_view body) {
  return std::format("Content-Length: {}\r\n\r\n{}", body.size(), body);
}

}  // namespace cliscript::lsp
