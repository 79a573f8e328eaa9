#include "parse/likely_mistakes.h"

#include <algorithm>
#include <array>
#include <format>
#include <optional>

#include "base/strings.h"
#include "parse/txtar.h"

namespace cliscript::parse {
namespace {

constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
constexpr std::size_t kMaxHintsPerKind = 3;

struct Mistake {
  std::string_view text;
  bool also_in_quotes;
  std::string_view explanation;
};

constexpr std::string_view kCurlyQuote = "a curly quote, which is an ordinary character: use a straight '";

constexpr auto kMistakes = std::to_array<Mistake>({
    {kNoBreakSpace, true, "a no-break space (U+00A0), which is not an ordinary space"},
    {"\xE2\x80\xAF", true, "a narrow no-break space (U+202F), which is not an ordinary space"},
    {"\xE2\x80\x8B", true, "a zero-width space (U+200B)"},
    {"\xEF\xBB\xBF", true, "a byte order mark (U+FEFF)"},
    {" \xE2\x80\x93", false, "an en dash (U+2013), which is not the - of a flag"},
    {" \xE2\x80\x94", false, "an em dash (U+2014), which is not the -- of a flag"},
    {"\xE2\x80\x98", false, kCurlyQuote},
    {"\xE2\x80\x9C", false, kCurlyQuote},
    {"\"", false, "double quotes, which are ordinary characters and do not group words: use single quotes"},
});

// The step's words, each preceded by a space, with each quoted fragment replaced by one quote.
std::string get_unquoted_text(const Step& step) {
  if (step.get_statement() == nullptr) return std::string(step.source);
  std::string unquoted;
  for (const auto& word : step.get_statement()->words) {
    unquoted += ' ';
    for (const auto& [text, quoting] : word.fragments) unquoted += quoting == Quoting::literal ? "'" : text;
  }
  return unquoted;
}

std::optional<std::string_view> diagnose_marker(std::string_view line) {
  if (!line.contains("--") || parse_marker(line)) return std::nullopt;
  if (parse_marker(trim(line))) {
    return line.starts_with('-') ? "a trailing space or tab" : "a leading space or tab";
  }
  const std::string spaced = replace_all(line, kNoBreakSpace, " ");
  if (parse_marker(trim(spaced))) return "a no-break space (U+00A0)";
  const std::string_view trimmed = trim(spaced);
  const bool has_dashes = trimmed.size() > 4 && trimmed.starts_with("--") && trimmed.ends_with("--");
  if (has_dashes && trimmed[2] != '-' && trimmed[trimmed.size() - 3] != '-')
    return "a missing space inside the dashes";
  return std::nullopt;
}

std::vector<std::string> find_step_mistakes(const Step& step) {
  // A transcript's command follows the shell's rules for quotes, and not a script's.
  if (step.source.starts_with("$ ")) return {};
  const std::string unquoted = get_unquoted_text(step);
  std::vector<std::string> hints;
  for (const auto& mistake : kMistakes) {
    if (!(mistake.also_in_quotes ? step.source : unquoted).contains(mistake.text)) continue;
    std::string hint = std::format("line {} has {}", step.line, mistake.explanation);
    if (!std::ranges::contains(hints, hint)) hints.push_back(std::move(hint));
  }
  return hints;
}

void add_marker_hints(std::string_view text, std::size_t line_number, std::vector<std::string>& hints) {
  if (!text.contains("--")) return;
  for (; !text.empty() && hints.size() < kMaxHintsPerKind; ++line_number) {
    const std::string_view line = take_line(text);
    if (const auto cause = diagnose_marker(line)) {
      hints.push_back(
          std::format("line {}, '{}', is not a section marker because of {}", line_number, line, *cause));
    }
  }
}

// A step's source is trimmed, but the blanks around it may be why it is not a marker.
std::string_view get_untrimmed_line(const Document& document, const Step& step) {
  std::string_view rest = document.text;
  rest.remove_prefix(find_line_start(rest, step.offset));
  return take_line(rest);
}

}  // namespace

std::vector<std::string> find_likely_mistakes(const Document& document, std::size_t line) {
  std::vector<std::string> hints;
  std::vector<std::string> marker_hints;
  for (const auto& step : document.steps) {
    if (step.get_statement() == nullptr && !std::holds_alternative<SyntaxError>(step.content)) continue;
    if (step.source.contains("--"))
      add_marker_hints(get_untrimmed_line(document, step), step.line, marker_hints);
    if (step.line > line) continue;
    const auto mistakes = find_step_mistakes(step);
    hints.insert(hints.begin(), mistakes.begin(), mistakes.end());
    hints.resize(std::min(hints.size(), kMaxHintsPerKind));
  }
  for (const auto& step : document.steps) {
    if (step.get_unpack() == nullptr) continue;
    for (const auto& section : step.get_unpack()->sections)
      add_marker_hints(section.content, section.line + 1, marker_hints);
  }
  hints.insert(hints.end(), marker_hints.begin(), marker_hints.end());
  return hints;
}

}  // namespace cliscript::parse
