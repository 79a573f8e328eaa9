#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace cliscript::lsp {

// The unit in which Position::character counts.
enum class PositionEncoding { utf8, utf16, utf32 };

// Both members count from 0.
struct Position {
  std::size_t line = 0;
  std::size_t character = 0;
  bool operator==(const Position&) const = default;
};

// Converts between byte offsets and positions. As in the protocol, LF, CRLF and a bare CR each end a line.
class PositionMap {
 public:
  // `text` must be UTF-8, and must outlive the map.
  PositionMap(std::string_view text, PositionEncoding encoding);

  // Ascending offsets take linear time in total, even on one long line.
  Position get_position(std::size_t offset);
  // A position past the end of its line or of the text means that end.
  [[nodiscard]] std::size_t get_offset(const Position& position) const;

 private:
  [[nodiscard]] std::size_t count_code_units(char byte) const;

  std::string_view text_;
  PositionEncoding encoding_;
  std::vector<std::size_t> line_offsets_{0};
  std::size_t last_offset_ = 0;
  Position last_position_;
};

}  // namespace cliscript::lsp
