#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/check.h"
#include "analysis/symbols.h"
#include "core/events.h"
#include "engine/script.h"
#include "engine/settings.h"
#include "parse/document.h"

namespace cliscript::analysis {

// A byte range of the editor's text, which may have a byte order mark and CRLF line endings.
struct ContentRange {
  std::size_t begin = 0;
  std::size_t end = 0;
};

// The unsaved text of a script, parsed as far as its errors allow.
class Draft {
 public:
  // `settings` must outlive the draft. `path` selects the format, and need not exist.
  Draft(const engine::Settings& settings, SettingsCoverage coverage, const std::string& path,
        std::string content);

  [[nodiscard]] const engine::Settings& get_settings() const { return settings_; }
  [[nodiscard]] SettingsCoverage get_coverage() const { return coverage_; }
  [[nodiscard]] const std::string& get_content() const { return content_; }
  // The error that makes the whole file invalid, if any. The script then lacks the lines at fault, or has
  // the missing end of a block.
  [[nodiscard]] const std::optional<Diagnostic>& get_load_error() const { return load_error_; }
  [[nodiscard]] const engine::Script& get_script() const { return *script_; }
  [[nodiscard]] const parse::Document& get_document() const { return script_->get_document(); }

  // Converts a span of Document::text.
  [[nodiscard]] ContentRange get_range(const parse::Span& span) const;
  // The line without its indent, its Markdown prefix and its line ending. `line_number` counts from 1.
  [[nodiscard]] ContentRange get_line_range(std::size_t line_number) const;
  [[nodiscard]] std::string_view get_text(const ContentRange& range) const {
    return std::string_view(content_).substr(range.begin, range.end - range.begin);
  }
  // The innermost of `symbols` that contains `offset` or ends there. Null if there is none.
  [[nodiscard]] const Symbol* find_symbol(const std::vector<Symbol>& symbols, std::size_t offset) const;

 private:
  void load_script(const std::string& path);
  [[nodiscard]] std::string make_closing_line(std::size_t line_number) const;
  [[nodiscard]] ContentRange get_whole_line_range(std::size_t line_number) const;
  [[nodiscard]] std::size_t get_content_offset(std::size_t document_offset) const;

  const engine::Settings& settings_;
  SettingsCoverage coverage_;
  std::string content_;
  bool is_markdown_;
  std::vector<std::size_t> content_line_offsets_;
  std::vector<std::size_t> document_line_offsets_;
  std::optional<Diagnostic> load_error_;
  std::unique_ptr<const engine::Script> script_;
};

// All sections of `document`, in order.
std::vector<const parse::Section*> list_sections(const parse::Document& document);

}  // namespace cliscript::analysis
