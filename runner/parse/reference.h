#pragma once

// References to variables, in words and in goldens.

#include <cstddef>
#include <optional>
#include <string_view>

namespace cliscript::parse {

// Syntax: "$NAME", "${NAME}", "${NAME@R}", "${NAME@W}", "${NAME:-fallback}" or "${NAME%suffix}".
struct Reference {
  std::string_view source;
  std::string_view name;  // Empty for the malformed "${}" and for an unclosed "${".
  std::optional<std::string_view> fallback{};
  std::optional<std::string_view> suffix{};
  bool for_pattern = false;
  bool splits_words = false;
};

// The reference at the start of `text`, which begins with '$'. nullopt for a literal dollar sign.
std::optional<Reference> read_reference(std::string_view text);

// One reference, or a run of the text between references.
struct TextToken {
  std::string_view text;
  std::optional<Reference> reference{};
};
// Removes the first token from `text`, which must not be empty.
TextToken take_token(std::string_view& text);

bool is_name_character(char c);
// The length of the variable's name that `text` starts with, as a shell reads it; 0 if there is none.
std::size_t get_name_length(std::string_view text);
// Whether `text` starts with "NAME=".
bool is_assignment(std::string_view text);

}  // namespace cliscript::parse
