#include "text/excerpt.h"

#include <algorithm>
#include <format>

#include "base/strings.h"
#include "text/utf8.h"

namespace cliscript::text {

std::string clip_line(std::string_view line, std::size_t max_bytes, std::size_t focus) {
  if (line.size() <= max_bytes) return std::string(line);
  const std::size_t window_start = std::min(focus - std::min(focus, max_bytes / 2), line.size() - max_bytes);
  const std::size_t begin = find_character_start(line, window_start);
  const std::size_t end = find_character_start(line, window_start + max_bytes);
  return (begin > 0 ? "..." : "") + std::string(line.substr(begin, end - begin)) +
         (end < line.size() ? "..." : "");
}

std::string truncate_middle(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return std::string(text);
  std::string_view head = text.substr(0, find_character_start(text, max_bytes / 2));
  std::string_view tail = text.substr(find_character_start(text, text.size() - (max_bytes / 2)));
  // Whole lines, unless that would leave too little.
  if (const std::size_t end = find_line_start(head, head.size()); end > max_bytes / 4)
    head = head.substr(0, end);
  if (const std::size_t cut = get_first_line(tail).size(); cut < max_bytes / 4) tail.remove_prefix(cut);
  return std::format("{}\n[... {} bytes left out ...]\n{}", strip_newline(head),
                     text.size() - head.size() - tail.size(), tail);
}

std::string format_numbered_line(std::string_view text, std::size_t offset) {
  constexpr std::size_t kWidth = 240;
  const std::size_t start = find_line_start(text, offset);
  const std::string shown =
      clip_line(strip_newline(get_first_line(text.substr(start))), kWidth, offset - start);
  const std::string_view tab_note = shown.ends_with('\t') ? "(trailing tab)" : "";
  return std::format("{}: {}{}", get_line_number(text, start), shown,
                     shown.ends_with(' ') ? "(trailing space)" : tab_note);
}

}  // namespace cliscript::text
