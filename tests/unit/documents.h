#pragma once

// Compact text representations of parsed documents, for assertions.

#include <string>
#include <vector>

#include "parse/document.h"

namespace cliscript::parse {

using Strings = std::vector<std::string>;

// The words' text, with their quotes removed but nothing expanded.
inline std::string format_content(const Statement& statement) {
  std::string text;
  for (const auto& word : statement.words) {
    if (!text.empty()) text += ' ';
    for (const auto& fragment : word.fragments) text += fragment.text;
  }
  return text;
}

inline std::string format_content(const Transcript& transcript) {
  std::string text = "$";
  for (const auto& command : transcript.commands) text += " " + format_content(command) + ";";
  if (transcript.status != 0)
    text += " ?" + (transcript.status ? std::to_string(*transcript.status) : "failed");
  return transcript.output.empty() ? text : text + " " + std::string(transcript.output);
}

// One entry for each step and section, which starts with its line's number if `with_lines`.
inline Strings format_outline(const Document& document, bool with_lines = true) {
  Strings entries;
  const auto add_entry = [&](std::size_t line, const std::string& text) {
    entries.push_back(with_lines ? std::to_string(line) + " " + text : text);
  };
  for (const auto& step : document.steps) {
    if (const Unpack* unpack = step.get_unpack()) {
      for (const auto& section : unpack->sections)
        add_entry(section.line, "file " + std::string(section.name) + ": " + std::string(section.content));
    } else if (const Statement* statement = step.get_statement()) {
      add_entry(step.line, format_content(*statement));
    } else if (const Transcript* transcript = step.get_transcript()) {
      add_entry(step.line, format_content(*transcript));
    } else {
      add_entry(step.line, std::holds_alternative<Heading>(step.content) ? "heading" : "error");
    }
  }
  return entries;
}

// Every combination of byte order mark, line ending and final newline.
inline std::vector<TextFileFormat> get_all_file_formats() {
  std::vector<TextFileFormat> formats;
  formats.reserve(8);
  for (unsigned bits = 0; bits < 8; ++bits)
    formats.push_back(
        {.byte_order_mark = (bits & 1U) != 0, .crlf = (bits & 2U) != 0, .final_newline = bits < 4});
  return formats;
}

}  // namespace cliscript::parse
