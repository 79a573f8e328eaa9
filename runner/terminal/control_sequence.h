#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cliscript::terminal {

constexpr char kEscape = '\x1B';
// Ctrl-C, Ctrl-Z and Ctrl-Backslash.
constexpr std::string_view kSignalKeys = "\x03\x1A\x1C";

// The length of the control sequence at the start of `text`, which begins with kEscape; 0 if it is
// incomplete. A malformed or overlong sequence ends at the first byte that violates the syntax or the limit.
std::size_t get_control_sequence_length(std::string_view text);

// Whether the terminal may have to respond to `sequence`.
bool may_be_query(std::string_view sequence);

// A control sequence that starts with ESC [.
struct CsiSequence {
  struct Parameter {
    int value = 0;                 // 0 if omitted. Large values are clamped.
    bool is_subparameter = false;  // Follows a colon.
  };
  std::string function;               // All bytes but the parameters, such as "H" or "?$p".
  std::vector<Parameter> parameters;  // Never empty.

  // Returns `fallback` if the parameter is omitted or 0.
  [[nodiscard]] int get_parameter(std::size_t index, int fallback) const {
    return index < parameters.size() && parameters[index].value != 0 ? parameters[index].value : fallback;
  }
};

// Returns nothing if `sequence` is of another kind.
std::optional<CsiSequence> parse_csi_sequence(std::string_view sequence);

}  // namespace cliscript::terminal
