#pragma once

// The txtar format: lines of script, and then files, each under a "-- name --" line.

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parse/document.h"

namespace cliscript::parse {

// Parses `document.text` into its steps. Throws InputError.
void read_txtar(Document& document);

// An archive that is only a part of its document, such as a block of a Markdown file.
struct EmbeddedArchive {
  std::string_view text;  // Must live as long as the document.
  std::size_t first_line = 1;
  const LineContext* context = nullptr;
  // Maps an offset in `text` to one in the document; with `includes_prefix`, to the start of its line.
  std::function<std::size_t(std::size_t offset, bool includes_prefix)> locate;
};
// Adds the archive's steps: one that unpacks its sections, and then its lines. Throws InputError.
void add_archive(const EmbeddedArchive& embedded, Document& document);

// The parts are views of the text that was parsed, and spans count from its start.
struct Archive {
  std::string_view script;
  std::vector<Section> sections;
};
Archive parse_archive(std::string_view text);

// The name in "-- name --", if the line (without its newline) is a marker.
std::optional<std::string_view> parse_marker(std::string_view line);
// Escapes the first byte of `line` if it is a marker. The reader must decode escapes.
std::string escape_marker(std::string line);
// Whether `content` would be read back unchanged from a section.
bool fits_in_section(std::string_view content);
std::string format_section(std::string_view name, std::string_view content);

// A section that contains markers has ">" before every line. nullopt if `content` is not quoted.
std::optional<std::string> unquote_section(std::string_view content);
std::string quote_section(std::string_view content);

}  // namespace cliscript::parse
