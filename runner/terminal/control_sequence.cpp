#include "terminal/control_sequence.h"

#include <algorithm>

#include "base/strings.h"

namespace cliscript::terminal {
namespace {

constexpr std::size_t kMaxSequenceLength = 256;
constexpr std::size_t kMaxControlStringLength = 65536;
// Exceeds every dimension and mode number, and cannot overflow in libvterm.
constexpr int kMaxParameterValue = 9999;

// A control string, such as a window title, is terminated by BEL or by ESC and a backslash.
std::size_t get_control_string_length(std::string_view text) {
  const std::size_t end = text.substr(0, kMaxControlStringLength).find_first_of("\a\x1B", 2);
  if (end == std::string_view::npos)
    return text.size() < kMaxControlStringLength ? 0 : kMaxControlStringLength;
  if (text[end] != kEscape) return end + 1;
  if (end + 1 == text.size()) return 0;
  return text[end + 1] == '\\' ? end + 2 : end;
}

}  // namespace

std::size_t get_control_sequence_length(std::string_view text) {
  if (text.size() < 2) return 0;
  if (std::string_view("]PX^_").contains(text[1])) return get_control_string_length(text);
  const bool has_parameters = text[1] == '[';
  const char max_intermediate_byte = has_parameters ? '?' : '/';
  std::size_t offset = has_parameters ? 2 : 1;
  while (offset < text.size() && offset < kMaxSequenceLength && text[offset] >= ' ' &&
         text[offset] <= max_intermediate_byte)
    ++offset;
  if (offset == text.size()) return 0;
  return text[offset] > max_intermediate_byte && text[offset] <= '~' ? offset + 1 : offset;
}

bool may_be_query(std::string_view sequence) {
  if (sequence.starts_with("\x1B]")) return sequence.contains(";?");
  return sequence.starts_with("\x1B[") && std::string_view("ncpt").contains(sequence.back());
}

std::optional<CsiSequence> parse_csi_sequence(std::string_view sequence) {
  if (!take_prefix(sequence, "\x1B[")) return std::nullopt;
  CsiSequence csi{.function = "", .parameters = {{}}};
  for (const char byte : sequence) {
    if (byte >= '0' && byte <= '9') {
      int& value = csi.parameters.back().value;
      value = std::min((value * 10) + (byte - '0'), kMaxParameterValue);
    } else if (byte == ';' || byte == ':') {
      csi.parameters.push_back({.is_subparameter = byte == ':'});
    } else {
      csi.function += byte;
    }
  }
  return csi;
}

}  // namespace cliscript::terminal
