#include "analysis/draft.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <utility>

#include "base/strings.h"
#include "core/outcome.h"
#include "parse/commonmark.h"
#include "parse/markdown.h"
#include "parse/text_file_format.h"

namespace cliscript::analysis {
namespace {

constexpr int kMaxLoadAttempts = 4;

std::vector<std::size_t> list_line_offsets(std::string_view text) {
  std::vector<std::size_t> offsets{0};
  for (std::size_t offset = 0; (offset = text.find('\n', offset) + 1) != 0;) offsets.push_back(offset);
  return offsets;
}

}  // namespace

Draft::Draft(const engine::Settings& settings, SettingsCoverage coverage, const std::string& path,
             std::string content)
    : settings_(settings),
      coverage_(coverage),
      content_(std::move(content)),
      is_markdown_(parse::is_markdown_name(path)),
      content_line_offsets_(list_line_offsets(content_)) {
  if (content_.starts_with(parse::kByteOrderMark))
    content_line_offsets_.front() = parse::kByteOrderMark.size();
  load_script(path);
  document_line_offsets_ = list_line_offsets(get_document().text);
}

// A half-typed directive or fence invalidates the file. Closing the block at the end of the file, or else
// blanking the line, preserves all other offsets.
void Draft::load_script(const std::string& path) {
  std::string content = content_;
  bool has_closed_block = false;
  for (int attempt = 0; attempt < kMaxLoadAttempts; ++attempt) {
    Outcome outcome = try_run([&] { script_ = std::make_unique<const engine::Script>(path, content); });
    if (outcome.has_passed()) return;
    const Diagnostic& error = outcome.explain();
    if (!load_error_) load_error_ = error;
    if (error.trace.empty() || error.trace.front().file != path) break;
    if (is_markdown_ && error.reason.ends_with("is never closed") && !std::exchange(has_closed_block, true)) {
      content += make_closing_line(error.trace.front().line);
      continue;
    }
    const auto [begin, end] = get_whole_line_range(error.trace.front().line);
    content.replace(begin, end - begin, end - begin, ' ');
  }
  script_ = std::make_unique<const engine::Script>(path, "");
}

// The text to append to the content to close the fence or comment that `line_number` opens.
std::string Draft::make_closing_line(std::size_t line_number) const {
  const std::string_view line = get_text(get_whole_line_range(line_number));
  std::string prefix(line.substr(0, line.find_first_of("`~<")));
  const std::string_view opening = line.substr(prefix.size());
  // List markers become an indent.
  std::ranges::replace_if(prefix, [](char c) { return c != '>' && c != '\t'; }, ' ');
  const std::string_view line_ending = content_.contains("\r\n") ? "\r\n" : "\n";
  return std::format(
      "{}{}{}", content_.ends_with('\n') ? "" : line_ending, prefix,
      opening.starts_with('<') ? "-->" : opening.substr(0, opening.find_first_not_of(opening.substr(0, 1))));
}

std::size_t Draft::get_content_offset(std::size_t document_offset) const {
  const auto next_line = std::ranges::upper_bound(document_line_offsets_, document_offset);
  const auto index = static_cast<std::size_t>(next_line - document_line_offsets_.begin()) - 1;
  if (index >= content_line_offsets_.size()) return content_.size();
  return std::min(content_line_offsets_[index] + document_offset - document_line_offsets_[index],
                  content_.size());
}

ContentRange Draft::get_range(const parse::Span& span) const {
  return {.begin = get_content_offset(span.begin), .end = get_content_offset(span.end)};
}

ContentRange Draft::get_whole_line_range(std::size_t line_number) const {
  const std::size_t begin =
      content_line_offsets_[std::clamp<std::size_t>(line_number, 1, content_line_offsets_.size()) - 1];
  const std::string_view line = strip_newline(get_first_line(std::string_view(content_).substr(begin)));
  return {.begin = begin, .end = begin + line.size() - (line.ends_with('\r') ? 1 : 0)};
}

ContentRange Draft::get_line_range(std::size_t line_number) const {
  const ContentRange whole = get_whole_line_range(line_number);
  const std::string_view line = trim(get_text(whole));
  std::string_view text = is_markdown_ ? parse::strip_container_markers(line) : line;
  // The dashes of a section's marker look like list markers.
  if (const std::size_t offset = line.find("-- "); offset < line.size() - text.size())
    text = line.substr(offset);
  if (text.empty()) return whole;
  const auto begin = static_cast<std::size_t>(text.data() - content_.data());
  return {.begin = begin, .end = begin + text.size()};
}

const Symbol* Draft::find_symbol(const std::vector<Symbol>& symbols, std::size_t offset) const {
  for (const auto& symbol : symbols | std::views::reverse) {
    if (const auto [begin, end] = get_range(symbol.span); begin <= offset && offset <= end) return &symbol;
  }
  return nullptr;
}

std::vector<const parse::Section*> list_sections(const parse::Document& document) {
  std::vector<const parse::Section*> sections;
  for (const auto& step : document.steps) {
    if (const parse::Unpack* unpack = step.get_unpack()) {
      for (const auto& section : unpack->sections) sections.push_back(&section);
    }
  }
  return sections;
}

}  // namespace cliscript::analysis
