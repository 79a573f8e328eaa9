#pragma once

// A parsed script of any format, shared by running, checking, listing, hints and updates. To add a format,
// write a reader that fills a Document, and select it in document.cpp.

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "parse/directives.h"
#include "parse/statement.h"
#include "parse/text_file_format.h"

namespace cliscript::parse {

// The syntax that encloses a range of lines, such as a fence inside a list.
struct LineContext {
  std::string prefix;  // Precedes each line.
  // Describes how `line` would be misparsed, such as "the end of the block". Empty if it is plain content.
  std::function<std::string(std::string_view line)> describe_conflict;
};

// Bytes of the document's text that an update may replace. With a `context`, they are whole lines.
struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;
  const LineContext* context = nullptr;
};

struct Edit {
  Span span;
  std::string text;
};

// A file embedded in the script.
struct Section {
  std::string_view name;
  std::string_view content;
  std::size_t line = 0;  // The line that names it.
  Span body{};
  Span whole{};  // The span to delete to remove the section.
};

// A comment that begins a phase of the report.
struct Heading {};

// Writes sections into the current directory.
struct Unpack {
  std::vector<Section> sections;
  std::optional<Span> end{};  // Insertion point for new sections, if the format allows them.
};

// Commands with their expected status and output beside them. Each runs only if the one before succeeded.
struct Transcript {
  std::vector<Statement> commands;
  // The command's lines without their prefixes. A word views it, unless the parser has generated the word.
  std::string_view source{};
  std::optional<int> status = 0;  // nullopt accepts any nonzero status.
  std::string_view output{};      // Excludes trailing blank lines.
  std::size_t output_line = 0;
  Span status_span{};
  Span output_span{};
  bool has_closing_prompt = false;  // A bare "$" ends the block. It is not part of `output`.
};

// A line that could not be parsed. It is reported when the script reaches it.
struct SyntaxError {
  std::string reason;
};

struct Step {
  std::size_t line = 0;
  std::string_view source{};  // A statement's words are views into it.
  std::size_t offset = 0;     // Offset of `source` in the document's text.
  std::variant<Heading, Unpack, Statement, std::unique_ptr<const Transcript>, SyntaxError> content{};

  [[nodiscard]] const Statement* get_statement() const { return std::get_if<Statement>(&content); }
  [[nodiscard]] const Unpack* get_unpack() const { return std::get_if<Unpack>(&content); }
  [[nodiscard]] const Transcript* get_transcript() const;
  // `word` must belong to this step's statement.
  [[nodiscard]] Span get_span(const Word& word) const;
};

// Valid text that looks executable but does not run.
struct Warning {
  std::size_t line;
  std::string reason;
};

// Neither copyable nor movable, since its members are views into `text`.
class Document {
 public:
  // `file_name` selects the format. Throws InputError, with a line, for an error that affects the whole file.
  Document(std::string_view file_name, std::string file_content);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;
  ~Document() = default;

  [[nodiscard]] bool has_commands() const;
  // The file's content with `edits` applied, which must not overlap. All other bytes are preserved.
  // Throws InputError if a new line conflicts with its LineContext.
  [[nodiscard]] std::string apply_edits(std::vector<Edit> edits) const;

  // Storage for readers. The result lives as long as the document.
  std::string_view retain(std::string derived_text) {
    return retained_texts_.emplace_back(std::move(derived_text));
  }
  const LineContext* retain(LineContext context) { return &line_contexts_.emplace_back(std::move(context)); }
  // Throws InputError past the step limit.
  void add(Step step);

  TextFileFormat file_format;
  std::string text;  // Normalized: LF, no byte order mark, a final newline.
  Directives directives;
  std::vector<Step> steps;
  std::vector<Warning> warnings;
  std::string no_commands_error;  // Error message for a test without commands.
  std::string input_directory;    // Sibling directory to copy first, if it exists.

 private:
  std::deque<std::string> retained_texts_;
  std::deque<LineContext> line_contexts_;
};

// The edits that give a transcript this status and this output.
std::vector<Edit> make_transcript_edits(const Transcript& transcript, int status, std::string output);
// The edit that adds a section at the end of `unpack`, whose `end` must be set.
Edit make_new_section_edit(const Unpack& unpack, std::string_view name, std::string_view content);

}  // namespace cliscript::parse
