#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "parse/document.h"

namespace cliscript::analysis {

// Maps views of a step's source to the document's text, in which each line may have a prefix.
class StepLocator {
 public:
  // `step` must belong to `document`, and must outlive the locator.
  StepLocator(const parse::Document& document, const parse::Step& step);

  // Returns nullopt if `part` is empty, or is a word that the parser has generated.
  [[nodiscard]] std::optional<parse::Span> find_span(std::string_view part) const;

 private:
  struct LineEnd {
    std::size_t in_source;
    std::size_t in_document;
  };
  [[nodiscard]] std::size_t get_document_offset(std::size_t source_offset) const;

  std::string_view source_;
  std::vector<LineEnd> line_ends_;
};

}  // namespace cliscript::analysis
