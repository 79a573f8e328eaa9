#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace cliscript::text {

// At most about `max_bytes` bytes of one line, around byte `focus`, with "..." where it is cut.
std::string clip_line(std::string_view line, std::size_t max_bytes, std::size_t focus = 0);
// All of `text` if it fits in `max_bytes` bytes; else its head and tail, and a line that says what is left
// out.
std::string truncate_middle(std::string_view text, std::size_t max_bytes);
// The line that contains byte `offset`, as "12: text".
std::string format_numbered_line(std::string_view text, std::size_t offset);

}  // namespace cliscript::text
