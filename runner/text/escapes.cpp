#include "text/escapes.h"

#include <algorithm>
#include <format>

#include "base/errors.h"
#include "base/numbers.h"
#include "base/quoting.h"
#include "base/strings.h"
#include "text/utf8.h"

namespace cliscript::text {
namespace {

using namespace std::string_view_literals;

// The letters of one-letter escapes, and the bytes they stand for.
struct Letters {
  std::string_view names;
  std::string_view bytes;
};
constexpr Letters kGoldenLetters{"0tnre\\", "\0\t\n\r\x1B\\"sv};
constexpr Letters kGoLetters{"abfnrtv\\'\"", "\a\b\f\n\r\t\v\\'\""};

[[noreturn]] void throw_escape_error(std::string_view text, std::size_t length, std::string_view hint) {
  throw InputError(std::format("{} is not an escape; {}",
                               quote(strip_newline(get_first_line(text.substr(0, length)))), hint));
}

// Removes the escape whose `digits` digits start at `offset`.
char32_t take_number(std::string_view& text, std::size_t offset, std::size_t digits, int base,
                     char32_t max_value) {
  const std::string_view part = text.substr(offset, digits);
  const auto number = to_integer<std::uint32_t>(part, base);
  if (part.size() != digits || !number || *number > max_value)
    throw_escape_error(text, offset + digits,
                       std::format("it takes {} digits that name a character", digits));
  text.remove_prefix(offset + digits);
  return *number;
}

std::string take_letter(std::string_view& text, const Letters& letters, std::string_view hint) {
  if (text.starts_with("\\x")) return {static_cast<char>(take_number(text, 2, 2, 16, 0xFF))};
  const std::size_t index = text.size() > 1 ? letters.names.find(text[1]) : std::string_view::npos;
  if (index == std::string_view::npos) throw_escape_error(text, 2, hint);
  text.remove_prefix(2);
  return {letters.bytes[index]};
}

std::string take_go_escape(std::string_view& text) {
  if (text.starts_with("\\u")) return encode_utf8(take_number(text, 2, 4, 16, 0xFFFF));
  if (text.starts_with("\\U")) return encode_utf8(take_number(text, 2, 8, 16, 0x10FFFF));
  if (text.size() > 1 && text[1] >= '0' && text[1] <= '7')
    return {static_cast<char>(take_number(text, 1, 3, 8, 0xFF))};
  return take_letter(text, kGoLetters, R"(write \\ for a backslash)");
}

std::string take_argument_escape(std::string_view& text) {
  const auto byte =
      text.starts_with("\\0") && text.size() >= 4 ? to_integer<unsigned>(text.substr(2, 2), 8) : std::nullopt;
  if (!byte) return take_golden_escape(text);
  throw InputError(
      std::format(R"({} is not an octal escape; write {}\x{:02x}, or \x00{} for a NUL byte and digits)",
                  quote(text.substr(0, 4)), *byte == 0x1B ? R"(\e or )" : "", *byte, text.substr(2, 2)));
}

// The length of the printable character at the start; 0 if the first byte needs an escape.
std::size_t get_printable_length(std::string_view bytes) {
  const auto first = static_cast<unsigned char>(bytes.front());
  return (first < ' ' && first != '\t' && first != '\n') || first == 0x7F ? 0 : get_character_length(bytes);
}

// Calls `add` for each printable character, and escapes the other bytes.
template <typename Add>
std::string escape_unprintable(std::string_view bytes, const Add& add) {
  std::string text;
  text.reserve(bytes.size());
  while (!bytes.empty()) {
    const std::size_t length = get_printable_length(bytes);
    if (length > 0) {
      add(text, bytes.substr(0, length));
    } else if (const std::size_t index = kGoldenLetters.bytes.find(bytes.front());
               index != std::string_view::npos) {
      (text += '\\') += kGoldenLetters.names[index];
    } else {
      text += std::format("\\x{:02x}", static_cast<unsigned char>(bytes.front()));
    }
    bytes.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return text;
}

std::string unescape(std::string_view text, std::string (*take_escape)(std::string_view&)) {
  std::string bytes;
  for (std::size_t offset = 0; (offset = text.find('\\')) != std::string_view::npos;) {
    bytes += text.substr(0, offset);
    text.remove_prefix(offset);
    bytes += take_escape(text);
  }
  return bytes += text;
}

bool is_invisible(char32_t c) {
  return (c >= 0x80 && c <= 0xA0) || c == 0xAD || (c >= 0x2000 && c <= 0x200F) ||
         (c >= 0x2028 && c <= 0x202F) || c == 0x2060 || c == 0xFEFF || c == 0xFFFE || c == 0xFFFF;
}

}  // namespace

std::string take_golden_escape(std::string_view& text) {
  if (!text.starts_with("\\\n"))
    return take_letter(text, kGoldenLetters, R"(the escapes are \0 \t \n \r \e \xNN \\)");
  text.remove_prefix(2);
  return {};
}

std::string escape_golden(std::string_view bytes) {
  return escape_unprintable(bytes,
                            [](std::string& text, std::string_view c) { text += c == "\\" ? R"(\\)" : c; });
}

bool has_unprintable(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::size_t length = get_printable_length(bytes);
    if (length == 0) return true;
    bytes.remove_prefix(length);
  }
  return false;
}

std::string unescape_go(std::string_view text) { return unescape(text, take_go_escape); }
std::string unescape_golden(std::string_view text) { return unescape(text, take_golden_escape); }
std::string unescape_argument(std::string_view text) { return unescape(text, take_argument_escape); }

std::string escape_invisible(std::string_view bytes) {
  return escape_unprintable(bytes, [](std::string& text, std::string_view c) {
    if (c.size() > 1 && is_invisible(decode_first_code_point(c))) {
      text += std::format("\\u{:04x}", std::uint32_t{decode_first_code_point(c)});
    } else {
      text += c;
    }
  });
}

bool looks_binary(std::string_view sample) {
  constexpr std::size_t kMaxSampleBytes = 8192;
  sample = sample.substr(0, kMaxSampleBytes);
  // Terminal output has some control bytes, and Latin-1 text some that are not UTF-8.
  std::size_t unprintable_count = 0;
  for (std::string_view rest = sample; !rest.empty();) {
    const std::size_t length = get_printable_length(rest);
    if (length == 0 && !std::string_view("\r\b\a\x1B").contains(rest.substr(0, 1))) ++unprintable_count;
    rest.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return sample.contains("\0"sv) || (unprintable_count > 2 && unprintable_count * 4 > sample.size());
}

std::string format_hex_row(std::uint64_t offset, std::string_view bytes) {
  constexpr std::size_t kWidth = 16;
  std::string numbers;
  std::string characters;
  for (const char c : bytes) {
    numbers += std::format(" {:02x}", static_cast<unsigned char>(c));
    characters += c >= ' ' && c <= '~' ? c : '.';
  }
  return std::format("{:0{}x} {:{}}  |{}|", offset, offset >> 32U == 0 ? 8 : 12, numbers, 3 * kWidth,
                     characters);
}

std::string quote_for_pattern(std::string_view text) {
  std::string pattern;
  for (const char c : text) {
    if (R"(\.+*?()|[]{}^$)"sv.contains(c)) pattern += '\\';
    pattern += c;
  }
  return pattern;
}

std::string escape_xml(std::string_view text) {
  const std::string tagless =
      replace_all(replace_all(replace_all(text, "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
  return replace_all(tagless, "\"", "&quot;");
}

}  // namespace cliscript::text
