#include "terminal/style.h"

#include <algorithm>
#include <array>
#include <format>
#include <span>

#include "base/quoting.h"
#include "base/strings.h"
#include "text/excerpt.h"

namespace cliscript::terminal {
namespace {

using Parameters = std::span<const CsiSequence::Parameter>;

constexpr std::string_view kClosingTag = "</>";
constexpr std::size_t kMaxDifferenceNotes = 10;
constexpr std::size_t kMaxExcerptLength = 60;
constexpr auto kColorNames =
    std::to_array<std::string_view>({"black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"});

struct Attribute {
  std::string_view name;
  bool Style::* member;
  int set_code;
  int reset_code;
};
constexpr auto kAttributes = std::to_array<Attribute>({
    {.name = "bold", .member = &Style::is_bold, .set_code = 1, .reset_code = 22},
    {.name = "italic", .member = &Style::is_italic, .set_code = 3, .reset_code = 23},
    {.name = "underline", .member = &Style::is_underlined, .set_code = 4, .reset_code = 24},
    {.name = "reverse", .member = &Style::is_reversed, .set_code = 7, .reset_code = 27},
    {.name = "strike", .member = &Style::is_struck, .set_code = 9, .reset_code = 29},
});

// Removes the first code and its arguments. The colour codes 38, 48 and 58 have arguments after semicolons
// too.
Parameters take_rendition(Parameters& rest) {
  std::size_t count = 1;
  while (count < rest.size() && rest[count].is_subparameter) ++count;
  const int code = rest.front().value;
  if (count == 1 && rest.size() > 1 && (code == 38 || code == 48 || code == 58))
    count = std::min<std::size_t>(rest[1].value == 2 ? 5 : 3, rest.size());
  const Parameters rendition = rest.first(count);
  rest = rest.subspan(count);
  return rendition;
}

// `arguments` is 5 and an index, or 2, an optional colour space and three components.
void set_extended_color(Parameters arguments, Color& color) {
  const bool is_indexed = arguments.size() == 2 && arguments.front().value == 5;
  if (!is_indexed && (arguments.size() < 4 || arguments.front().value != 2)) return;
  color = {.kind = is_indexed ? Color::Kind::indexed : Color::Kind::rgb};
  for (const auto& component : arguments.last(is_indexed ? 1 : 3))
    color.value = (color.value << 8U) | static_cast<unsigned>(std::min(component.value, 255));
}

// The colour's codes start at `base_code`, and those of its bright variants 60 later.
void apply_color_code(Parameters rendition, int base_code, Color& color) {
  const int index = rendition.front().value - base_code;
  if ((index >= 0 && index < 8) || (index >= 60 && index < 68))
    color = {.kind = Color::Kind::indexed, .value = static_cast<unsigned>(index < 8 ? index : index - 52)};
  if (index == 8) set_extended_color(rendition.subspan(1), color);
  if (index == 9) color = {};
}

std::string format_color(Color color) {
  if (color.kind == Color::Kind::rgb) return std::format("#{:06x}", color.value);
  if (color.value >= 16) return std::to_string(color.value);
  return std::format("{}{}", color.value >= 8 ? "bright-" : "", kColorNames.at(color.value % 8));
}

bool is_style_name(std::string_view name) {
  if (std::ranges::contains(kAttributes, name, &Attribute::name)) return true;
  take_prefix(name, "on-");
  take_prefix(name, "bright-");
  const std::string_view digits = take_prefix(name, "#") ? "0123456789abcdef" : "0123456789";
  return std::ranges::contains(kColorNames, name) ||
         (!name.empty() && name.find_first_not_of(digits) == std::string_view::npos);
}

// A line of a tagged screen without its tags.
struct UntaggedLine {
  explicit UntaggedLine(std::string_view line) {
    while (line.contains(kClosingTag)) append_run(take_until(line, kClosingTag));
    append(line, "");
  }

  std::string text;
  std::vector<std::string_view> tags;  // One for each byte of `text`; empty for the default style.

 private:
  void append(std::string_view run, std::string_view tag) {
    text += run;
    tags.resize(text.size(), tag);
  }

  // `segment` is unstyled text, an opening tag, and the text in that style.
  void append_run(std::string_view segment) {
    for (std::size_t start = 0; (start = segment.find('<', start)) != std::string_view::npos; ++start) {
      const std::size_t end = segment.find_first_of("<>", start + 1);
      if (end == std::string_view::npos || segment[end] != '>') continue;
      const std::string_view tag = segment.substr(start + 1, end - start - 1);
      if (tag.empty() || !std::ranges::all_of(split(tag, ','), is_style_name)) continue;
      append(segment.substr(0, start), "");
      append(segment.substr(end + 1), tag);
      return;
    }
    append(segment, "");
  }
};

std::size_t count_characters(std::string_view valid_text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(valid_text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; }));
}

void describe_row_differences(std::size_t row, UntaggedLine actual, UntaggedLine expected,
                              std::vector<std::string>& notes) {
  // Only one side may have kept its trailing blanks.
  const std::size_t size = std::max(actual.text.size(), expected.text.size());
  for (UntaggedLine* line : {&actual, &expected}) {
    line->text.resize(size, ' ');
    line->tags.resize(size);
  }
  if (actual.text != expected.text) return;
  const auto format_tag = [](std::string_view tag) {
    return tag.empty() ? std::string("no style") : std::format("<{}>", tag);
  };
  const std::string_view row_text = actual.text;
  for (std::size_t begin = 0, end = 0; begin < size && notes.size() < kMaxDifferenceNotes; begin = end) {
    while (end < size && actual.tags[end] == actual.tags[begin] && expected.tags[end] == expected.tags[begin])
      ++end;
    if (actual.tags[begin] == expected.tags[begin]) continue;
    notes.push_back(std::format(
        "row {}, characters {} to {}: {} has {}, expected {}", row,
        count_characters(row_text.substr(0, begin)) + 1, count_characters(row_text.substr(0, end)),
        quote(text::clip_line(row_text.substr(begin, end - begin), kMaxExcerptLength)),
        format_tag(actual.tags[begin]), format_tag(expected.tags[begin])));
  }
}

}  // namespace

void apply_graphic_rendition(const CsiSequence& sequence, Style& style) {
  for (Parameters rest = sequence.parameters; !rest.empty();) {
    const Parameters rendition = take_rendition(rest);
    const int code = rendition.front().value;
    if (code == 0) style = {};
    for (const auto& attribute : kAttributes) {
      if (code == attribute.set_code || code == attribute.reset_code)
        style.*attribute.member = code == attribute.set_code;
    }
    // 21 is a double underline, and 4:N selects a shape, of which 0 is none.
    if (code == 21) style.is_underlined = true;
    if (code == 4 && rendition.size() > 1) style.is_underlined = rendition[1].value != 0;
    apply_color_code(rendition, 30, style.foreground);
    apply_color_code(rendition, 40, style.background);
  }
}

std::string format_styled_run(std::string_view text, const Style& style) {
  std::string escaped_text = replace_all(text, kClosingTag, R"(<\/>)");
  if (style == Style()) return escaped_text;
  std::vector<std::string> names;
  for (const auto& attribute : kAttributes) {
    if (style.*attribute.member) names.emplace_back(attribute.name);
  }
  if (style.foreground != Color()) names.push_back(format_color(style.foreground));
  if (style.background != Color()) names.push_back(std::format("on-{}", format_color(style.background)));
  return std::format("<{}>{}{}", join(names, ","), escaped_text, kClosingTag);
}

std::vector<std::string> describe_style_differences(std::string_view actual, std::string_view expected) {
  std::vector<std::string> notes;
  for (std::size_t row = 1; !actual.empty() || !expected.empty(); ++row) {
    const std::string_view actual_line = take_line(actual);
    const std::string_view expected_line = take_line(expected);
    if (actual_line != expected_line)
      describe_row_differences(row, UntaggedLine(actual_line), UntaggedLine(expected_line), notes);
  }
  return notes;
}

}  // namespace cliscript::terminal
