// Reads the input as a txtar script and as Markdown, and feeds the parts to every parser that reads them.
// The language server gets it as a document, as a message and as its raw input.
// A script error is a valid result; a crash, a failed round trip or an invalid answer aborts.

#include <cstdint>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

#include "../unit/lsp_session.h"
#include "base/quoting.h"
#include "core/outcome.h"
#include "core/variables.h"
#include "golden/syntax.h"
#include "parse/document.h"
#include "parse/likely_mistakes.h"
#include "parse/pipeline.h"
#include "parse/shell_command.h"
#include "parse/txtar.h"

namespace cliscript {
namespace {

void require(bool condition) {
  if (!condition) std::abort();
}

bool try_parse(const std::function<void()>& action) {
  const Outcome outcome = try_run(action);
  require(outcome.has_passed() || outcome.kind == Outcome::Kind::script_error);
  return outcome.has_passed();
}

void check_quoting(const std::string& text, const Variables& variables) {
  const auto from_shell = parse::read_shell_command("program " + quote_for_shell(text));
  require(variables.expand(from_shell.front().words.back()) == text);
  if (text.contains('\n')) return;
  const std::string quoted = parse::quote_word(text);
  const auto words = parse::split_words(quoted);
  require(words.size() == 1 && variables.expand(words.front()) == text);
  require(!parse::is_operator(words.front()) && !parse::describe_unsupported_operator(words.front()));
}

void check_statement(const parse::Statement& statement, const Variables& variables) {
  try_parse([&] {
    for (const auto& stage : parse::read_pipeline(statement.words)) require(!stage.words.empty());
  });
  try_parse([&] {
    for (const auto& word : statement.conditions) parse::parse_condition(variables.expand(word));
    for (const auto& word : statement.words) check_quoting(variables.expand(word), variables);
  });
}

void check_section(const parse::Section& section, const Variables& variables) {
  require(parse::unquote_section(parse::quote_section(section.content)) == section.content);
  try_parse([&] {
    golden::decode_golden(section.content, {.variables = true, .escaped = true, .pattern = true}, variables);
  });
}

// The sections' contents and the transcripts' outputs, in order.
std::vector<std::string> collect_expected_texts(const parse::Document& document) {
  std::vector<std::string> texts;
  for (const auto& step : document.steps) {
    if (const auto* transcript = step.get_transcript()) texts.emplace_back(transcript->output);
    if (const auto* unpack = step.get_unpack()) {
      for (const auto& section : unpack->sections) texts.emplace_back(section.content);
    }
  }
  return texts;
}

// An update of every expectation must round-trip, and must neither add nor lose a step.
void check_update(const char* name, const parse::Document& document) {
  const std::string text = "new\n\n\tlines\n";
  std::vector<parse::Edit> edits;
  for (const auto& step : document.steps) {
    if (const auto* transcript = step.get_transcript()) {
      for (auto& edit : parse::make_transcript_edits(*transcript, 3, text)) edits.push_back(std::move(edit));
    } else if (const auto* unpack = step.get_unpack()) {
      for (const auto& section : unpack->sections) edits.push_back({.span = section.body, .text = text});
    }
  }
  require(try_parse([&] {
    const parse::Document updated(name, document.apply_edits(edits));
    require(updated.steps.size() == document.steps.size());
    require(collect_expected_texts(updated) == std::vector(collect_expected_texts(document).size(), text));
  }));
}

void check_script(const char* name, const std::string& file_content) {
  Variables variables;
  variables.set("WORK", "/a 'b'");
  const parse::Document document(name, file_content);
  require(file_content.size() < 4 || document.apply_edits({}) == file_content);
  parse::find_likely_mistakes(document, file_content.size());
  for (const auto& step : document.steps) {
    if (const auto* statement = step.get_statement()) {
      check_statement(*statement, variables);
      for (const auto& word : statement->words)
        require(document.text.compare(step.get_span(word).begin, word.source.size(), word.source) == 0);
    } else if (const auto* transcript = step.get_transcript()) {
      for (const auto& command : transcript->commands) check_statement(command, variables);
    } else if (const auto* unpack = step.get_unpack()) {
      for (const auto& section : unpack->sections) check_section(section, variables);
    }
  }
  check_update(name, document);
}

void check_language_server(const std::string& input) {
  // The diagnostics expand the glob of each=, which could search the whole file system.
  if (input.contains("each=")) return;
  const std::size_t hash = std::hash<std::string>{}(input);
  for (const char* uri : {"untitled:fuzz", "file:///fuzz.test.md"})
    require(lsp::find_invalid_answer(uri, input, hash % 8, hash / 8 % 32).empty());
  lsp::ClientSession session;
  session.send_request("initialize");
  session.open_document("untitled:fuzz", "cd a\n");
  session.input += lsp::frame_message(input) + input;
  session.run_session();
}

}  // namespace
}  // namespace cliscript

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it by this name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string file_content(reinterpret_cast<const char*>(data), size);
  for (const char* name : {"fuzz.txtar", "fuzz.md"})
    cliscript::try_parse([&] { cliscript::check_script(name, file_content); });
  cliscript::try_parse([&] { cliscript::parse::read_shell_command(file_content); });
  cliscript::check_language_server(file_content);
  return 0;
}
