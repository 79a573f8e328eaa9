#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cliscript::text {

// Removes the escape at the start of `text`, which begins with a backslash, and returns its bytes. `cmp
// -escaped` has \0 \t \n \r \e \xNN \\ and a backslash before a newline. Throws InputError.
std::string take_golden_escape(std::string_view& text);
// The bytes that a whole text with such escapes stands for. Throws InputError.
std::string unescape_golden(std::string_view text);
// unescape_golden() for a command's words, where an octal escape of printf such as \033 is an error.
std::string unescape_argument(std::string_view text);
// The inverse of unescape_golden(). Tabs and newlines are not escaped.
std::string escape_golden(std::string_view bytes);
// Whether there are control bytes other than tab and newline, or invalid UTF-8.
bool has_unprintable(std::string_view bytes);

// The escapes of a Go string literal. Throws InputError.
std::string unescape_go(std::string_view text);

// Escapes control bytes, invalid UTF-8, and blank or zero-width characters. Tabs and newlines are not
// escaped.
std::string escape_invisible(std::string_view bytes);

// Whether `sample` appears to be binary data, for which a line diff is useless.
bool looks_binary(std::string_view sample);
// One row of a hex dump: the offset, the bytes as numbers, and the printable ones as characters.
std::string format_hex_row(std::uint64_t offset, std::string_view bytes);

std::string quote_for_pattern(std::string_view text);
std::string escape_xml(std::string_view text);

}  // namespace cliscript::text
