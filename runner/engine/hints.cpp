#include "engine/hints.h"

#include <array>

#include <format>
#include "base/strings.h"
#include "core/outcome.h"

namespace cliscript::engine {
namespace {

// The first reference to a variable that is set, apart from the directories that reports show by name anyway.
std::optional<parse::Reference> find_first_reference(std::string_view text, const Variables& variables,
                                                     bool with_directories) {
  for (std::size_t offset = 0; (offset = text.find('$', offset)) != std::string_view::npos; ++offset) {
    const auto reference =
        text.substr(0, offset).ends_with('\\') ? std::nullopt : parse::read_reference(text.substr(offset));
    if (!reference || reference->name == "$" || !variables.resolve(*reference)) continue;
    if (with_directories || (reference->name != "WORK" && reference->name != "HOME")) return reference;
  }
  return std::nullopt;
}

std::vector<std::string> make_word_hints(const std::vector<parse::Word>& words, const Variables& variables) {
  std::vector<std::string> hints;
  std::vector<std::string> expanded;
  bool changes = false;
  bool has_program = false;  // It may be a shell, and expand them itself.
  for (const auto& word : words) {
    has_program |= word.source == "exec";
    bool word_changes = word.source == "$@";
    for (const auto& [text, quoting] : word.fragments) {
      const bool quoted = quoting == parse::Quoting::literal;
      const auto reference = find_first_reference(text, variables, quoted);
      word_changes |= reference && !quoted;
      if (!reference || !quoted || has_program || !hints.empty()) continue;
      hints.push_back(replace_all("hint: $X is not expanded inside single quotes; write '...'$X'...'", "$X",
                                  reference->source));
    }
    changes |= word_changes;
    if (word.is("$@") || word.is_word_list()) {
      for (const auto& text : word.is("$@") ? variables.get_arguments() : variables.expand_word_list(word))
        expanded.push_back(parse::quote_word(text));
    } else {
      expanded.push_back(word_changes ? parse::quote_word(variables.expand(word)) : std::string(word.source));
    }
  }
  if (changes) hints.push_back(std::format("expanded: {}", join(expanded, " ")));
  return hints;
}

constexpr auto kShellQuotes =
    std::to_array<std::string_view>({"\"", "\u201C", "\u201D", "\u201E", "\u2018", "\u2019"});

// The length of the quote at one end of the word, outside single quotes. It is 0 if there is none.
std::size_t get_shell_quote_length(const parse::Word& word, bool at_end) {
  const parse::Fragment& fragment = at_end ? word.fragments.back() : word.fragments.front();
  for (const auto quote : kShellQuotes) {
    if (fragment.quoting == parse::Quoting::none &&
        (at_end ? fragment.text.ends_with(quote) : fragment.text.starts_with(quote)))
      return quote.size();
  }
  return 0;
}

// The operands as a shell would have read them, with the words between two quotes, or around an escaped
// space, as one.
std::vector<std::string> strip_shell_quotes(const ResolvedCall& resolved) {
  std::vector<std::string> operands;
  bool is_open = false;
  bool follows_backslash = false;
  for (std::size_t offset = 0; offset < resolved.origins.size(); ++offset) {
    const auto& [operand, word] = resolved.origins[offset];
    std::string_view value = resolved.call.operands[offset];
    const std::size_t opening =
        is_open || operand->kind == Operand::Kind::text ? 0 : get_shell_quote_length(word, false);
    value.remove_prefix(opening);
    const std::size_t closing =
        (is_open || opening > 0) && !value.empty() ? get_shell_quote_length(word, true) : 0;
    value.remove_suffix(closing);
    (is_open || follows_backslash ? operands.back() += ' ' : operands.emplace_back()) += value;
    follows_backslash = word.source.ends_with('\\') && operand->kind != Operand::Kind::text &&
                        offset + 1 < resolved.origins.size() && value.ends_with('\\');
    if (follows_backslash) operands.back().pop_back();
    is_open = (is_open || opening > 0) && closing == 0;
  }
  return is_open ? resolved.call.operands : operands;
}

}  // namespace

std::vector<std::string> make_variable_hints(const parse::Statement* statement, const Variables& variables) {
  std::vector<std::string> hints;
  if (statement == nullptr) return hints;
  // A line that cannot be expanded has said so itself.
  try_run([&] { hints = make_word_hints(statement->words, variables); });
  return hints;
}

void reject_shell_quotes(State& state, const ResolvedCall& resolved) {
  const Command& command = *resolved.command;
  if (command.run == nullptr || command.runs_programs()) return;
  Call unquoted = resolved.call;
  unquoted.operands = strip_shell_quotes(resolved);
  const bool takes_fewer = command.operands.back().count != Operand::Count::one;
  if (unquoted.operands == resolved.call.operands ||
      (unquoted.operands.size() < resolved.call.operands.size() && !takes_fewer))
    return;
  if (!try_run([&] { return command.run(state, unquoted); }).has_passed()) return;
  throw_script_error(
      "this check passes only because backslashes and double and curly quotes are plain text; write single "
      "quotes, and put any that are meant as text inside them");
}

}  // namespace cliscript::engine
