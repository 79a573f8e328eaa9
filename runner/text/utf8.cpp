#include "text/utf8.h"

#include <utf8.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <iterator>

namespace cliscript::text {
namespace {

unsigned get_byte(std::string_view text, std::size_t offset) {
  return offset < text.size() ? static_cast<unsigned char>(text[offset]) : 0U;
}

bool is_continuation_byte(unsigned byte) { return (byte & 0xC0U) == 0x80U; }

// The length that a lead byte announces.
std::size_t get_sequence_length(unsigned lead) {
  return 1U + (lead >= 0xC2 ? 1U : 0U) + (lead >= 0xE0 ? 1U : 0U) + (lead >= 0xF0 ? 1U : 0U);
}

bool is_ascii_block(std::string_view text, std::size_t offset) {
  std::array<std::uint64_t, 4> words{};
  if (text.size() - offset < sizeof words) return false;
  std::memcpy(words.data(), &text[offset], sizeof words);
  return ((words[0] | words[1] | words[2] | words[3]) & 0x8080808080808080U) == 0;
}

}  // namespace

std::size_t get_character_length(std::string_view text) {
  const unsigned lead = get_byte(text, 0);
  if (lead < 0x80) return text.empty() ? 0 : 1;
  const std::string_view character = text.substr(0, get_sequence_length(lead));
  return utf8::is_valid(character.begin(), character.end()) ? character.size() : 0;
}

std::size_t find_character_start(std::string_view text, std::size_t offset) {
  for (int steps = 0; steps < 3 && offset > 0 && is_continuation_byte(get_byte(text, offset)); ++steps)
    --offset;
  return offset;
}

std::size_t get_valid_prefix_length(std::string_view text) {
  constexpr std::size_t kBlock = 32;
  std::size_t offset = 0;
  while (offset < text.size()) {
    if (is_ascii_block(text, offset)) {
      offset += kBlock;
      continue;
    }
    // A character that straddles the block's end starts the next block.
    const std::string_view block = text.substr(offset, kBlock);
    const auto length = utf8::find_invalid(block.begin(), block.end()) - block.begin();
    if (length == 0) break;
    offset += static_cast<std::size_t>(length);
  }
  return offset;
}

std::size_t get_complete_length(std::string_view text) {
  if (text.empty()) return 0;
  const std::size_t start = find_character_start(text, text.size() - 1);
  const unsigned first = get_byte(text, start);
  return first <= 0xF4 && text.size() - start < get_sequence_length(first) ? start : text.size();
}

std::string replace_invalid_utf8(std::string_view text) {
  std::string valid;
  valid.reserve(text.size());
  while (true) {
    const std::size_t length = get_valid_prefix_length(text);
    valid += text.substr(0, length);
    if (length == text.size()) return valid;
    valid += "\xEF\xBF\xBD";
    text.remove_prefix(length + 1);
  }
}

char32_t decode_first_code_point(std::string_view valid) { return utf8::unchecked::peek_next(valid.begin()); }

std::string encode_utf8(char32_t code_point) {
  std::string bytes;
  utf8::unchecked::append(code_point, std::back_inserter(bytes));
  return bytes;
}

}  // namespace cliscript::text
