#include "lsp/positions.h"

#include <algorithm>

#include "text/utf8.h"

namespace cliscript::lsp {

PositionMap::PositionMap(std::string_view text, PositionEncoding encoding)
    : text_(text), encoding_(encoding) {
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    if (text[offset] == '\n' || (text[offset] == '\r' && !text.substr(offset).starts_with("\r\n")))
      line_offsets_.push_back(offset + 1);
  }
}

// In UTF-16 and UTF-32, a character's lead byte accounts for all of its code units.
std::size_t PositionMap::count_code_units(char byte) const {
  const auto value = static_cast<unsigned char>(byte);
  if (encoding_ == PositionEncoding::utf8) return 1;
  if ((value & 0xC0U) == 0x80U) return 0;
  return encoding_ == PositionEncoding::utf16 && value >= 0xF0 ? 2 : 1;
}

Position PositionMap::get_position(std::size_t offset) {
  const auto line =
      static_cast<std::size_t>(std::ranges::upper_bound(line_offsets_, offset) - line_offsets_.begin()) - 1;
  if (line != last_position_.line || offset < last_offset_) {
    last_offset_ = line_offsets_[line];
    last_position_ = {.line = line};
  }
  for (; last_offset_ < std::min(offset, text_.size()); ++last_offset_)
    last_position_.character += count_code_units(text_[last_offset_]);
  return last_position_;
}

std::size_t PositionMap::get_offset(const Position& position) const {
  if (position.line >= line_offsets_.size()) return text_.size();
  std::size_t offset = line_offsets_[position.line];
  const std::size_t line_end = std::min(text_.find_first_of("\r\n", offset), text_.size());
  for (std::size_t count = 0; offset < line_end; ++offset) {
    count += count_code_units(text_[offset]);
    if (count > position.character) break;
  }
  return text::find_character_start(text_, offset);
}

}  // namespace cliscript::lsp
