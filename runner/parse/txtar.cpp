#include "parse/txtar.h"

#include <format>

#include "base/errors.h"
#include "base/strings.h"

namespace cliscript::parse {
namespace {

Step parse_command_step(std::size_t line_number, std::string_view line, std::size_t offset) {
  Step step{.line = line_number, .source = line, .offset = offset};
  try {
    step.content = parse_statement(line);
  } catch (const InputError& error) {
    step.content = SyntaxError{error.what()};
  }
  return step;
}

}  // namespace

void read_txtar(Document& document) {
  document.no_commands_error = "the script has no commands; write 'stop' if it is empty on purpose";
  add_archive(
      {.text = document.text, .locate = [](std::size_t offset, bool /*includes_prefix*/) { return offset; }},
      document);
}

void add_archive(const EmbeddedArchive& embedded, Document& document) {
  Archive archive = parse_archive(embedded.text);
  const auto to_document_span = [&embedded](const Span& span) {
    return Span{embedded.locate(span.begin, true), embedded.locate(span.end, true), embedded.context};
  };
  for (auto& section : archive.sections) {
    section.line += embedded.first_line - 1;
    section.body = to_document_span(section.body);
    section.whole = to_document_span(section.whole);
  }
  document.add({.line = embedded.first_line,
                .content = Unpack{std::move(archive.sections),
                                  to_document_span({embedded.text.size(), embedded.text.size()})}});
  for (std::size_t line_number = embedded.first_line; !archive.script.empty(); ++line_number) {
    const std::string_view untrimmed = take_line(archive.script);
    const std::string_view line = trim(untrimmed);
    if (const auto directives = find_directives(line)) {
      if (document.has_commands())
        throw InputError("a directive must come before the script's first command", line_number);
      document.directives.add(*directives, line_number);
    } else if (untrimmed.starts_with('#')) {
      document.add({.line = line_number, .source = line});
    } else if (!line.empty() && !line.starts_with('#')) {
      const auto offset = static_cast<std::size_t>(line.data() - embedded.text.data());
      document.add(parse_command_step(line_number, line, embedded.locate(offset, false)));
    }
  }
}

std::optional<std::string_view> parse_marker(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (!take_prefix(line, "-- ") || !line.ends_with(" --")) return std::nullopt;
  const std::string_view name = trim(line.substr(0, line.size() - 3));
  return name.empty() ? std::nullopt : std::optional(name);
}

std::string escape_marker(std::string line) {
  if (parse_marker(line)) line.replace(0, 1, "\\x2d");
  return line;
}

Archive parse_archive(std::string_view text) {
  Archive archive{.script = text, .sections = {}};
  std::string_view rest = text;
  for (std::size_t line_number = 1; !rest.empty(); ++line_number) {
    const std::size_t start = text.size() - rest.size();
    const auto name = parse_marker(take_line(rest));
    if (!name) continue;
    if (archive.sections.empty()) {
      archive.script = text.substr(0, start);
    } else {
      Section& last = archive.sections.back();
      last.content.remove_suffix(text.size() - start);
      last.body.end = last.whole.end = start;
    }
    archive.sections.push_back({.name = *name,
                                .content = rest,
                                .line = line_number,
                                .body = {text.size() - rest.size(), text.size()},
                                .whole = {start, text.size()}});
  }
  return archive;
}

bool fits_in_section(std::string_view content) {
  return (content.empty() || content.ends_with('\n')) && parse_archive(content).sections.empty();
}

std::string format_section(std::string_view name, std::string_view content) {
  std::string text = std::format("-- {} --\n", name);
  text += content;
  if (!text.ends_with('\n')) text += '\n';
  return text;
}

std::optional<std::string> unquote_section(std::string_view content) {
  if (!content.empty() && (!content.starts_with('>') || !content.ends_with('\n'))) return std::nullopt;
  std::string unquoted;
  while (!content.empty()) {
    take_prefix(content, ">");
    (unquoted += take_line(content)) += '\n';
  }
  return unquoted;
}

std::string quote_section(std::string_view content) {
  std::string quoted;
  while (!content.empty()) ((quoted += '>') += take_line(content)) += '\n';
  return quoted;
}

}  // namespace cliscript::parse
