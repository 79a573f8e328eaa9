#pragma once

#include <string>
#include <string_view>

namespace cliscript::parse {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// How a script's file differs from normalized text: LF, no byte order mark, a final newline.
struct TextFileFormat {
  bool byte_order_mark = false;
  bool crlf = false;
  bool final_newline = true;
  bool operator==(const TextFileFormat&) const = default;
};

// Throws InputError for UTF-16 and for lines that end in a bare CR.
TextFileFormat detect_file_format(std::string_view file_content);
std::string normalize_text(std::string_view file_content, const TextFileFormat& format);
std::string restore_file_format(std::string_view normalized, const TextFileFormat& format);

}  // namespace cliscript::parse
