#include "report/style.h"

#include <array>
#include <format>

#include "base/strings.h"
#include "text/escapes.h"
#include "text/excerpt.h"

namespace cliscript::report {
namespace {

Colour get_diff_line_colour(std::string_view line) {
  if (line.starts_with('-')) return Colour::red;
  if (line.starts_with('+')) return Colour::green;
  return line.starts_with('@') ? Colour::cyan : Colour::plain;
}

}  // namespace

std::string escape_ctest_tags(std::string_view text) {
  std::string escaped = replace_all(text, "CTEST_FULL_OUTPUT", "CTEST\\x5fFULL_OUTPUT");
  for (const std::string_view tag : {"<CTest", "</CTest", "<Dart", "</Dart"}) {
    escaped = replace_all(escaped, tag, std::string("\\x3c").append(tag.substr(1)));
  }
  return escaped;
}

void Style::set_directories(std::string work_directory, std::string home_directory) {
  work_directory_ = std::move(work_directory);
  home_directory_ = std::move(home_directory);
}

std::optional<std::string> summarize_if_binary(std::string_view bytes, const Style& style) {
  constexpr std::size_t kMaxUnsummarizedBytes = 200;
  constexpr std::size_t kSampleBytes = 4096;
  constexpr std::size_t kHeadBytes = 16;
  if (bytes.size() <= kMaxUnsummarizedBytes || !text::looks_binary(bytes.substr(0, kSampleBytes)))
    return std::nullopt;
  const std::string head = style.redact_secrets(bytes.substr(0, kSampleBytes)).substr(0, kHeadBytes);
  return std::format("({} bytes of binary data, starting with {})\n", bytes.size(),
                     replace_all(text::escape_invisible(head), "\n", "\\n"));
}

std::string Style::redact_secrets(std::string_view text) const {
  return secrets_ == nullptr ? std::string(text) : secrets_->redact(text);
}

std::string Style::sanitize(std::string_view text) const {
  const std::string abbreviated =
      replace_all(replace_all(text, work_directory_, "$WORK"), home_directory_, "$HOME");
  return escape_ctest_tags(text::escape_invisible(redact_secrets(abbreviated)));
}

std::string Style::format_line(std::string_view text, std::size_t max_bytes) const {
  return text::clip_line(replace_all(sanitize(text::clip_line(text, 2 * max_bytes)), "\n", "\\n"), max_bytes);
}

std::string Style::format_block(std::string_view text, std::size_t max_bytes) const {
  // Escapes and indentation add to the size, so the excerpt shrinks until the result fits.
  for (std::size_t excerpt_bytes = max_bytes;; excerpt_bytes /= 2) {
    const std::string excerpt = sanitize(text::truncate_middle(text, excerpt_bytes));
    std::string indented = std::format("    {}\n", replace_all(strip_newline(excerpt), "\n", "\n    "));
    if (indented.size() <= max_bytes + (max_bytes / 4) + 64) return indented;
  }
}

std::string Style::apply_colour(Colour colour, std::string_view text) const {
  constexpr auto kCodes = std::to_array<std::string_view>({"", "1", "2", "31", "32", "33", "36"});
  if (!coloured_ || colour == Colour::plain) return std::string(text);
  return std::format("\x1B[{}m{}\x1B[0m", kCodes.at(static_cast<std::size_t>(colour)), text);
}

std::string Style::colour_diff(std::string_view diff) const {
  std::string coloured;
  for (const auto line : split_lines(diff))
    coloured += apply_colour(get_diff_line_colour(line), strip_newline(line)) + "\n";
  return coloured;
}

}  // namespace cliscript::report
