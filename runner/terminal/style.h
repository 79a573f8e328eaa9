#pragma once

// A cell's colours and attributes, and their notation as style tags: <bold,red>error</>.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "terminal/control_sequence.h"

namespace cliscript::terminal {

struct Color {
  enum class Kind : std::uint8_t { unset, indexed, rgb };
  Kind kind = Kind::unset;
  unsigned value = 0;  // A palette index, or 0xRRGGBB.

  bool operator==(const Color&) const = default;
};

struct Style {
  bool is_bold = false;
  bool is_italic = false;
  bool is_underlined = false;
  bool is_reversed = false;
  bool is_struck = false;
  Color foreground{};
  Color background{};

  bool operator==(const Style&) const = default;
  [[nodiscard]] bool is_visible_on_blank() const {
    return is_underlined || is_reversed || is_struck || background != Color();
  }
};

// Applies a Select Graphic Rendition sequence, CSI ... m.
void apply_graphic_rendition(const CsiSequence& sequence, Style& style);

// Encloses `text` in tags unless `style` is the default. A literal </> becomes <\/>, so that a program that
// prints markup cannot pass for one that sets a style.
std::string format_styled_run(std::string_view text, const Style& style);

// One note for each run of characters that has the same text but another style in two tagged screens.
std::vector<std::string> describe_style_differences(std::string_view actual, std::string_view expected);

}  // namespace cliscript::terminal
