#include "parse/text_file_format.h"

#include "base/errors.h"
#include "base/strings.h"

namespace cliscript::parse {
namespace {

bool has_only_crlf_endings(std::string_view text) {
  std::size_t offset = text.find('\n');
  if (offset == std::string_view::npos) return false;
  while (offset != std::string_view::npos && offset > 0 && text[offset - 1] == '\r')
    offset = text.find('\n', offset + 1);
  return offset == std::string_view::npos;
}

}  // namespace

TextFileFormat detect_file_format(std::string_view file_content) {
  if (file_content.starts_with("\xFF\xFE") || file_content.starts_with("\xFE\xFF") ||
      file_content.substr(0, 2).contains('\0')) {
    throw InputError("this file is saved as UTF-16 or UTF-32, or is not text; save it as UTF-8", 1);
  }
  // Read as one line, a file with bare CR endings would be one comment, or one command that could pass.
  std::string_view rest = file_content;
  if (trim(take_line(rest)).contains('\r') && rest.empty()) {
    throw InputError("the lines of this file end in a bare CR; save it with LF or CRLF line endings", 1);
  }
  return {.byte_order_mark = file_content.starts_with(kByteOrderMark),
          .crlf = has_only_crlf_endings(file_content),
          .final_newline = file_content.ends_with('\n')};
}

std::string normalize_text(std::string_view file_content, const TextFileFormat& format) {
  if (format.byte_order_mark) file_content.remove_prefix(kByteOrderMark.size());
  std::string normalized;
  normalized.reserve(file_content.size() + 1);
  while (format.crlf && !file_content.empty()) (normalized += take_until(file_content, "\r\n")) += '\n';
  normalized += file_content;
  if (!normalized.ends_with('\n')) normalized += '\n';
  return normalized;
}

std::string restore_file_format(std::string_view normalized, const TextFileFormat& format) {
  const std::string_view line_ending = format.crlf ? "\r\n" : "\n";
  // A blank last line exists only by its newline.
  const bool omits_final_newline = !format.final_newline && !normalized.ends_with("\n\n");
  std::string file_content(format.byte_order_mark ? kByteOrderMark : "");
  while (!normalized.empty()) {
    file_content += take_line(normalized);
    if (!normalized.empty() || !omits_final_newline) file_content += line_ending;
  }
  return file_content;
}

}  // namespace cliscript::parse
