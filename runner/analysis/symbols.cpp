#include "analysis/symbols.h"

#include <algorithm>
#include <cstddef>
#include <utility>
#include <variant>

#include "analysis/step_locator.h"
#include "core/outcome.h"
#include "engine/resolver.h"
#include "parse/pipeline.h"
#include "parse/reference.h"

namespace cliscript::analysis {
namespace {

using Role = Symbol::Role;
using OperandKind = engine::Operand::Kind;

Role get_operand_role(OperandKind kind) {
  if (kind == OperandKind::pattern) return Role::pattern;
  return kind == OperandKind::text ? Role::text : Role::path;
}

// The usage is the only declaration of the operands and flag values that name a variable to set.
bool defines_variable(std::string_view placeholder) {
  return placeholder.starts_with("VAR") || placeholder.starts_with("NAME=");
}

// Classifies the words of one step.
class SymbolReader {
 public:
  SymbolReader(const engine::Settings& settings, const parse::Document& document, const parse::Step& step,
               std::vector<Symbol>& symbols)
      : locator_(document, step),
        is_shell_(step.get_transcript() != nullptr),
        has_operators_(is_shell_ || settings.dialect.has_operators),
        resolver_(settings, settings.dialect, engine::Expander()),
        symbols_(symbols) {}

  void read_line(engine::Words words) {
    words_ = words;
    while (read_conditions(), !words_.empty()) read_command();
  }

 private:
  const parse::Word& take_word() {
    const parse::Word& word = words_.front();
    words_ = words_.subspan(1);
    return word;
  }

  void read_conditions() {
    bool is_in_condition = false;
    while (!words_.empty()) {
      const parse::Word& word = words_.front();
      is_in_condition |= word.source.starts_with('[');
      if (!is_in_condition && parse::parse_prefix(word) == parse::Prefix::none) return;
      add_word(take_word(), {.role = is_in_condition ? Role::condition : Role::control});
      is_in_condition &= !word.fragments.back().text.ends_with(']');
    }
  }

  void read_assignments() {
    while (words_.size() > 1 && words_.front().is_assignment())
      add_word(take_word(), {.placeholder = "NAME=VALUE"});
  }

  // Leaves the words of a nested command unread.
  void read_command() {
    read_assignments();
    engine::Callee callee;
    try_run([&] { callee = resolver_.find_callee(words_.first(1)); });
    // A program's bare name resolves to `exec`, with itself as the argument.
    const engine::Command* command = callee.arguments.empty() ? callee.command : nullptr;
    add_word(take_word(), {.role = Role::command, .command = command});
    if (command == nullptr) return read_program_arguments();
    read_flags(*command);
    if (!command->runs_programs()) return read_operands(*command);
    read_program();
    read_program_arguments();
  }

  void read_flags(const engine::Command& command) {
    while (!command.flags.empty() && !words_.empty() && words_.front().source.starts_with('-')) {
      const std::string_view source = take_word().source;
      const std::string_view name = source.substr(0, source.find('='));
      add_symbol(name, {.role = Role::flag, .name = std::string(name), .command = &command});
      const auto flag = std::ranges::find(command.flags, name.substr(1), &engine::Flag::name);
      const std::string_view placeholder = flag == command.flags.end() ? "" : flag->value;
      const std::string_view value = source.substr(std::min(name.size() + 1, source.size()));
      add_text(value, {.role = placeholder == "FILE" ? Role::path : Role::text,
                       .name = std::string(value),
                       .placeholder = placeholder});
    }
  }

  void read_operands(const engine::Command& command) {
    for (std::size_t index = 0; !words_.empty(); ++index) {
      if (command.operands.empty() || (command.produce != nullptr && is_operator(words_.front())))
        return read_program_arguments();
      const engine::Operand& operand = command.operands[std::min(index, command.operands.size() - 1)];
      if (operand.kind == OperandKind::command) return;
      add_word(take_word(), {.role = get_operand_role(operand.kind), .placeholder = operand.name});
    }
  }

  void read_program() {
    read_assignments();
    if (!words_.empty() && !is_operator(words_.front())) add_word(take_word(), {.role = Role::program});
  }

  void read_program_arguments() {
    while (!words_.empty()) {
      const parse::Word& word = take_word();
      const bool is_job_marker = words_.empty() && parse::parse_job_name(word.source);
      add_word(word, {.role = is_job_marker || is_operator(word) ? Role::control : Role::path});
      if (!has_operators_ || !word.is("|")) continue;
      if (words_.size() > 1 && words_.front().is("exec")) {
        add_word(take_word(), {.role = Role::command, .command = &resolver_.get_exec_command()});
        read_flags(resolver_.get_exec_command());
      }
      read_program();
    }
  }

  [[nodiscard]] bool is_operator(const parse::Word& word) const {
    return has_operators_ && parse::is_operator(word);
  }

  void add_word(const parse::Word& word, Symbol symbol) {
    symbol.name = word.get_text();
    add_text(word.source, std::move(symbol));
  }

  void add_text(std::string_view source, Symbol symbol) {
    const bool is_definition = defines_variable(symbol.placeholder);
    add_symbol(source, std::move(symbol));
    const std::string_view name = source.substr(0, is_definition ? parse::get_name_length(source) : 0);
    add_symbol(name, {.role = Role::variable, .name = std::string(name)});
    add_references(source);
  }

  // A word's fragments have no offsets, so this follows the quotes of its source.
  void add_references(std::string_view source) {
    char open_quote = 0;
    while (!source.empty()) {
      const char c = source.front();
      const bool is_literal = open_quote == '\'';
      std::size_t length = is_shell_ && !is_literal && c == '\\' ? 2 : 1;
      if (const auto reference = c == '$' && !is_literal ? parse::read_reference(source) : std::nullopt) {
        add_symbol(reference->source, {.role = Role::variable, .name = std::string(reference->name)});
        length = reference->source.size();
      } else if ((c == '\'' || (is_shell_ && c == '"')) && (open_quote == 0 || open_quote == c)) {
        open_quote = open_quote == c ? '\0' : c;
      }
      source.remove_prefix(std::min(length, source.size()));
    }
  }

  void add_symbol(std::string_view source, Symbol symbol) {
    const auto span = locator_.find_span(source);
    if (!span) return;
    symbol.span = *span;
    symbols_.push_back(std::move(symbol));
  }

  StepLocator locator_;
  bool is_shell_;
  bool has_operators_;
  engine::Resolver resolver_;
  std::vector<Symbol>& symbols_;
  engine::Words words_;  // Not yet classified.
};

// A statement merges the words of a condition, and a syntax error has no words, so the line is split again.
std::vector<parse::Word> split_incomplete_line(std::string_view line) {
  std::vector<parse::Word> words;
  if (try_run([&] { words = parse::split_words(line); }).has_passed()) return words;
  // A quote is open. Closing it in a copy gives the same words, whose views then move back to `line`.
  const std::string closed_line = std::string(line) + '\'';
  words = parse::split_words(closed_line);
  for (auto& word : words)
    word.source =
        line.substr(static_cast<std::size_t>(word.source.data() - closed_line.data()), word.source.size());
  return words;
}

// An invalid transcript is a syntax error too, but has shell syntax.
bool is_script_line(const parse::Document& document, const parse::Step& step) {
  if (!std::holds_alternative<parse::SyntaxError>(step.content)) return step.get_statement() != nullptr;
  return !step.source.starts_with("$ ") &&
         std::string_view(document.text).substr(step.offset).starts_with(step.source);
}

}  // namespace

std::vector<Symbol> list_symbols(const engine::Settings& settings, const parse::Document& document) {
  std::vector<Symbol> symbols;
  for (const auto& step : document.steps) {
    if (const parse::Transcript* transcript = step.get_transcript()) {
      SymbolReader reader(settings, document, step, symbols);
      for (const auto& statement : transcript->commands) reader.read_line(statement.words);
    } else if (is_script_line(document, step)) {
      SymbolReader(settings, document, step, symbols).read_line(split_incomplete_line(step.source));
    }
  }
  return symbols;
}

}  // namespace cliscript::analysis
