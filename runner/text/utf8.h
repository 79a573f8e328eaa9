#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace cliscript::text {

// The length of the valid character that `text` starts with; 0 if there is none.
std::size_t get_character_length(std::string_view text);
// The start of the character that contains byte `offset`.
std::size_t find_character_start(std::string_view text, std::size_t offset);
std::size_t get_valid_prefix_length(std::string_view text);
// The length of `text` without a last character whose remaining bytes may still come.
std::size_t get_complete_length(std::string_view text);
// With U+FFFD for each invalid byte, as Go reads it.
std::string replace_invalid_utf8(std::string_view text);
char32_t decode_first_code_point(std::string_view valid);
std::string encode_utf8(char32_t code_point);

}  // namespace cliscript::text
