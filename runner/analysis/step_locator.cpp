#include "analysis/step_locator.h"

#include <algorithm>
#include <functional>
#include <memory>

namespace cliscript::analysis {

StepLocator::StepLocator(const parse::Document& document, const parse::Step& step) {
  const parse::Transcript* transcript = step.get_transcript();
  source_ = transcript == nullptr ? step.source : transcript->source;
  if (transcript == nullptr) {
    line_ends_.push_back({.in_source = source_.size(), .in_document = step.offset + source_.size()});
    return;
  }
  // Prefixes differ in length, so the lines are aligned at their ends.
  std::size_t document_offset = step.offset;
  for (std::size_t source_offset = 0; source_offset <= source_.size(); ++source_offset, ++document_offset) {
    source_offset = std::min(source_.find('\n', source_offset), source_.size());
    document_offset = std::min(document.text.find('\n', document_offset), document.text.size());
    const std::size_t carriage_return_count = document.text[document_offset - 1] == '\r' ? 1 : 0;
    line_ends_.push_back(
        {.in_source = source_offset, .in_document = document_offset - carriage_return_count});
  }
}

std::optional<parse::Span> StepLocator::find_span(std::string_view part) const {
  const std::less<> is_before;
  if (part.empty() || is_before(part.data(), source_.data()) ||
      is_before(std::to_address(source_.end()), std::to_address(part.end())))
    return std::nullopt;
  const auto offset = static_cast<std::size_t>(part.data() - source_.data());
  const std::size_t begin = get_document_offset(offset);
  return parse::Span{.begin = begin, .end = std::max(begin, get_document_offset(offset + part.size()))};
}

std::size_t StepLocator::get_document_offset(std::size_t source_offset) const {
  const LineEnd& end = *std::ranges::lower_bound(line_ends_, source_offset, {}, &LineEnd::in_source);
  return end.in_document - std::min(end.in_source - source_offset, end.in_document);
}

}  // namespace cliscript::analysis
