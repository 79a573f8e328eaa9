#include "parse/reference.h"

#include <algorithm>

namespace cliscript::parse {
namespace {

// As in a shell, each of these characters is a whole name: "$1x" is $1 and an x.
constexpr std::string_view kShortNames = "0123456789*#$@!?-";
// Keeps text full of unclosed "${" linear.
constexpr std::size_t kMaxReferenceLength = 4096;

Reference parse_braced_reference(std::string_view text) {
  const std::size_t closing_offset = text.substr(0, kMaxReferenceLength).find('}');
  if (closing_offset == std::string_view::npos) return {.source = text.substr(0, 2), .name = {}};
  Reference reference{.source = text.substr(0, closing_offset + 1),
                      .name = text.substr(2, closing_offset - 2)};
  if (const std::size_t separator_offset = reference.name.find(":-");
      separator_offset != std::string_view::npos) {
    reference.fallback = reference.name.substr(separator_offset + 2);
    reference.name = reference.name.substr(0, separator_offset);
  }
  reference.for_pattern = reference.name.ends_with("@R");
  reference.splits_words = reference.name.ends_with("@W");
  if (reference.for_pattern || reference.splits_words) reference.name.remove_suffix(2);
  if (const std::size_t separator_offset = reference.name.find('%');
      separator_offset != std::string_view::npos) {
    reference.suffix = reference.name.substr(separator_offset + 1);
    reference.name = reference.name.substr(0, separator_offset);
  }
  return reference;
}

}  // namespace

bool is_name_character(char c) {
  return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

std::optional<Reference> read_reference(std::string_view text) {
  if (text.starts_with("${")) return parse_braced_reference(text);
  const std::string_view rest = text.substr(1);
  const bool is_short = !rest.empty() && kShortNames.contains(rest.front());
  const std::string_view name =
      is_short ? rest.substr(0, 1)
               : std::string_view(rest.begin(), std::ranges::find_if_not(rest, is_name_character));
  if (name.empty()) return std::nullopt;
  return Reference{.source = text.substr(0, name.size() + 1), .name = name};
}

TextToken take_token(std::string_view& text) {
  TextToken token{.text = text.substr(0, text.find('$', 1))};
  if (text.starts_with('$')) token.reference = read_reference(text);
  if (token.reference) token.text = token.reference->source;
  text.remove_prefix(token.text.size());
  return token;
}

std::size_t get_name_length(std::string_view text) {
  if (text.empty() || (text.front() >= '0' && text.front() <= '9')) return 0;
  return static_cast<std::size_t>(std::ranges::find_if_not(text, is_name_character) - text.begin());
}

bool is_assignment(std::string_view text) {
  const std::size_t length = get_name_length(text);
  return length > 0 && text.substr(length).starts_with('=');
}

}  // namespace cliscript::parse
