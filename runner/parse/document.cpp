#include "parse/document.h"

#include <algorithm>
#include <format>

#include "base/errors.h"
#include "base/strings.h"
#include "parse/markdown.h"
#include "parse/txtar.h"

namespace cliscript::parse {
namespace {

// A step takes a few hundred bytes, however short its line.
constexpr std::size_t kMaxSteps = 2'000'000;

std::string add_line_prefixes(std::string_view lines, const LineContext& context) {
  std::string text;
  while (!lines.empty()) {
    const std::string_view line = take_line(lines);
    if (const std::string conflict = context.describe_conflict(line); !conflict.empty())
      throw InputError(std::format("the line '{}' would be read as {}", line.substr(0, 80), conflict));
    text += line.empty() ? context.prefix.substr(0, context.prefix.find_last_not_of(kBlanks) + 1)
                         : context.prefix;
    (text += line) += '\n';
  }
  return text;
}

}  // namespace

const Transcript* Step::get_transcript() const {
  const auto* transcript = std::get_if<std::unique_ptr<const Transcript>>(&content);
  return transcript == nullptr ? nullptr : transcript->get();
}

Span Step::get_span(const Word& word) const {
  const std::size_t begin = offset + static_cast<std::size_t>(word.source.data() - source.data());
  return {.begin = begin, .end = begin + word.source.size()};
}

Document::Document(std::string_view file_name, std::string file_content)
    : file_format(detect_file_format(file_content)),
      text(file_format == TextFileFormat() ? std::move(file_content)
                                           : normalize_text(file_content, file_format)) {
  if (is_markdown_name(file_name)) {
    read_markdown(file_name, *this);
  } else {
    read_txtar(*this);
  }
}

bool Document::has_commands() const {
  return std::ranges::any_of(steps, [](const Step& step) {
    return step.get_unpack() == nullptr && !std::holds_alternative<Heading>(step.content);
  });
}

void Document::add(Step step) {
  if (steps.size() == kMaxSteps)
    throw InputError("the script is over the limit of 2,000,000 commands", step.line);
  steps.push_back(std::move(step));
}

std::string Document::apply_edits(std::vector<Edit> edits) const {
  std::ranges::stable_sort(edits, [](const Edit& a, const Edit& b) {
    return std::pair(a.span.begin, a.span.end) < std::pair(b.span.begin, b.span.end);
  });
  std::string normalized;
  std::size_t copied_end = 0;
  // Delimiters that share a line with the content, as in <!-- text -->, move to separate lines.
  std::string_view prefix_of_rest;
  const auto copy_up_to = [&](std::size_t offset) {
    if (offset > copied_end) (normalized += prefix_of_rest).append(text, copied_end, offset - copied_end);
  };
  for (const auto& [span, replacement] : edits) {
    copy_up_to(span.begin);
    const LineContext* context = span.context;
    if (context != nullptr && !normalized.ends_with('\n')) normalized += '\n';
    normalized += context == nullptr ? replacement : add_line_prefixes(replacement, *context);
    prefix_of_rest = context != nullptr && text[span.end - 1] != '\n' ? context->prefix : std::string_view();
    copied_end = span.end;
  }
  copy_up_to(text.size());
  return restore_file_format(normalized, file_format);
}

Edit make_new_section_edit(const Unpack& unpack, std::string_view name, std::string_view content) {
  return {.span = unpack.end.value_or(Span()), .text = format_section(name, content)};
}

}  // namespace cliscript::parse
