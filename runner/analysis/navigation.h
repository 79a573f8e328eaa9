#pragma once

// Hover text, definitions and the outline. Each `offset` is a byte offset in the draft's content.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "analysis/draft.h"

namespace cliscript::analysis {

struct Hover {
  ContentRange range;
  std::string text;
};

// The usage of a built-in command, or the leading comment of a command file.
std::optional<Hover> find_hover(const Draft& draft, std::size_t offset);

struct Definition {
  std::string path{};           // Empty for the draft itself.
  ContentRange range{};         // Applies to the draft itself.
  std::size_t line_number = 1;  // Applies to another file.
};

// A command file, or the sections of the draft or else of the setup that a word names.
std::vector<Definition> find_definitions(const Draft& draft, std::size_t offset);

struct OutlineEntry {
  enum class Kind { phase, transcript, section };
  Kind kind;
  std::string name;
  ContentRange range;       // Contains `name_range`.
  ContentRange name_range;  // The line that names the entry.
};

// Sorted by offset.
std::vector<OutlineEntry> list_outline(const Draft& draft);

}  // namespace cliscript::analysis
