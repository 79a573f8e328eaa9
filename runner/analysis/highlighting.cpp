#include "analysis/highlighting.h"

#include <algorithm>
#include <optional>
#include <set>
#include <string_view>
#include <variant>

#include "parse/directives.h"

namespace cliscript::analysis {
namespace {

std::optional<Token::Kind> get_token_kind(const Symbol& symbol, std::string_view source,
                                          const std::set<std::string_view>& section_names) {
  using enum Token::Kind;
  switch (symbol.role) {
    case Symbol::Role::condition:
      return directive;
    case Symbol::Role::control:
      return control;
    case Symbol::Role::command:
      return symbol.command == nullptr ? callee : built_in;
    case Symbol::Role::program:
      return callee;
    case Symbol::Role::flag:
      return flag;
    case Symbol::Role::pattern:
      return pattern;
    case Symbol::Role::variable:
      return variable;
    case Symbol::Role::path:
    case Symbol::Role::text:
      break;
  }
  if (symbol.role == Symbol::Role::path && section_names.contains(symbol.name)) return section;
  return source.contains('\'') || source.starts_with('"') ? std::optional(string) : std::nullopt;
}

// Directives are not steps. They stand on the lines before the first command.
void add_directive_tokens(const Draft& draft, std::vector<Token>& tokens) {
  const parse::Document& document = draft.get_document();
  const auto first_command = std::ranges::find_if(document.steps, [](const parse::Step& step) {
    return !step.source.empty() && !std::holds_alternative<parse::Heading>(step.content);
  });
  if (document.directives.source_texts.empty() || first_command == document.steps.end()) return;
  for (std::size_t line_number = 1; line_number < first_command->line; ++line_number) {
    const ContentRange range = draft.get_line_range(line_number);
    if (parse::find_directives(draft.get_text(range)))
      tokens.push_back({.kind = Token::Kind::directive, .range = range});
  }
}

// Splits each token around the tokens that start inside it. `tokens` must be sorted by their starts.
std::vector<Token> flatten_tokens(const std::vector<Token>& tokens) {
  std::vector<Token> flat;
  for (const auto& token : tokens) {
    if (flat.empty() || flat.back().range.end <= token.range.begin) {
      flat.push_back(token);
      continue;
    }
    const Token outer = flat.back();
    if (token.range.begin < outer.range.begin) continue;
    flat.back().range.end = token.range.begin;
    flat.push_back(token);
    if (token.range.end < outer.range.end)
      flat.push_back({.kind = outer.kind, .range = {.begin = token.range.end, .end = outer.range.end}});
  }
  std::erase_if(flat, [](const Token& token) { return token.range.begin == token.range.end; });
  return flat;
}

}  // namespace

std::vector<Token> list_tokens(const Draft& draft) {
  const parse::Document& document = draft.get_document();
  std::vector<Token> tokens;
  add_directive_tokens(draft, tokens);
  for (const auto& step : document.steps) {
    if (std::holds_alternative<parse::Heading>(step.content))
      tokens.push_back({.kind = Token::Kind::comment, .range = draft.get_line_range(step.line)});
  }
  std::set<std::string_view> section_names;
  for (const parse::Section* section : list_sections(document)) {
    section_names.insert(section->name);
    tokens.push_back({.kind = Token::Kind::section, .range = draft.get_line_range(section->line)});
  }
  for (const auto& symbol : list_symbols(draft.get_settings(), document)) {
    const ContentRange range = draft.get_range(symbol.span);
    if (const auto kind = get_token_kind(symbol, draft.get_text(range), section_names))
      tokens.push_back({.kind = *kind, .range = range});
  }
  std::ranges::stable_sort(tokens, {}, [](const Token& token) { return token.range.begin; });
  return flatten_tokens(tokens);
}

}  // namespace cliscript::analysis
