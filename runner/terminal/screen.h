#pragma once

// Terminal emulation: renders a program's output and encodes keys. No other file uses libvterm.

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "os/process.h"

namespace cliscript::terminal {

// Parses COLUMNSxROWS, such as "100x30". Throws InputError.
os::TerminalSize parse_size(std::string_view text);

// What a script can read from a terminal.
enum class View { text, styles, cursor, modes };

class Screen {
 public:
  // Retains up to `scrollback_limit` bytes of the lines that scroll off the top.
  Screen(os::TerminalSize size, std::size_t scrollback_limit);
  ~Screen();
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;

  // Accepts arbitrary bytes in chunks of any size. Returns the responses to the queries in `output`.
  std::string feed(std::string_view output);
  void resize(os::TerminalSize size);
  // The text and the styles are the scrollback and then the screen, without trailing blank lines; they throw
  // ResourceLimitError if the scrollback exceeded its limit. `input` has the modes that the kernel keeps.
  [[nodiscard]] std::string format_view(View view, const os::InputState& input = {}) const;
  // The bytes for a `key` such as "Up", "Ctrl-C" or "x" in the current mode. Throws InputError.
  std::string encode_key(std::string_view key);

 private:
  class Emulator;
  std::unique_ptr<Emulator> emulator_;
};

}  // namespace cliscript::terminal
