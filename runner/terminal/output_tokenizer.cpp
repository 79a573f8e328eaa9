#include "terminal/output_tokenizer.h"

#include <algorithm>

#include "terminal/control_sequence.h"
#include "text/utf8.h"

namespace cliscript::terminal {
namespace {

// The C1 controls, U+0080 to U+009F, are the byte C2 followed by a byte up to 9F.
std::string remove_eight_bit_controls(std::string_view valid_text) {
  std::string text;
  for (const char byte : valid_text) {
    if (text.ends_with('\xC2') && static_cast<unsigned char>(byte) < 0xA0) {
      text.pop_back();
    } else {
      text += byte;
    }
  }
  return text;
}

}  // namespace

void OutputTokenizer::tokenize(std::string_view output,
                               const std::function<void(std::string_view)>& handle_token) {
  std::string_view rest = incomplete_tail_ += output;
  while (!rest.empty()) {
    const std::size_t escape_offset = rest.find(kEscape);
    const std::size_t length = escape_offset == 0 ? get_control_sequence_length(rest)
                                                  : std::min(escape_offset, text::get_complete_length(rest));
    if (length == 0) break;
    if (escape_offset == 0) {
      handle_token(rest.substr(0, length));
    } else {
      handle_token(remove_eight_bit_controls(text::replace_invalid_utf8(rest.substr(0, length))));
    }
    rest.remove_prefix(length);
  }
  incomplete_tail_.erase(0, incomplete_tail_.size() - rest.size());
}

}  // namespace cliscript::terminal
