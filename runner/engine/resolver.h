// Turns the words of a line into a Call, as the command's table row directs. The interpreter, static analysis
// and migration all resolve lines here.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/command.h"
#include "engine/expansion.h"
#include "engine/settings.h"

namespace cliscript::engine {

using Words = std::span<const parse::Word>;

// What the first word of a command names.
struct Callee {
  std::string name;
  const Command* command =
      nullptr;  // `exec` for a program under test; null for a command file or an unknown name.
  bool is_command_file = false;
  Words arguments{};
  Words assignments{};  // The NAME=VALUE words before a command file.
};

// The declaration and the word behind one operand of a call.
struct OperandOrigin {
  const Operand* operand;
  parse::Word word;
};

struct ResolvedCall {
  const Command* command = nullptr;
  Call call{};
  std::vector<OperandOrigin> origins{};  // One for each operand; none if the command runs programs.
  // The command that a wrapper runs.
  parse::Prefix nested_prefix = parse::Prefix::none;
  Words nested{};
  std::optional<parse::Statement> loop_body{};
};

// Each method throws a script error for words that are invalid whatever the program does.
class Resolver {
 public:
  // `settings` must outlive the resolver.
  Resolver(const Settings& settings, const Dialect& dialect, Expander expander)
      : settings_(settings), dialect_(dialect), expander_(expander) {}

  // Checks the parts of `statement` that do not depend on its command.
  void validate_statement(const parse::Statement& statement) const;
  // Replaces each ${NAME@W} by its words. Returns nullopt if `words` need no change, or are a loop, whose
  // body is expanded later. Static analysis only validates them.
  std::optional<std::vector<parse::Word>> expand_word_lists(Words words);
  Callee find_callee(Words words);
  [[noreturn]] void throw_unknown_command(const std::string& name, bool is_on_path) const;
  // `callee` must have a command. `wrapper` is the command that it is nested in, or null.
  ResolvedCall resolve_call(const Callee& callee, parse::Prefix prefix, const Command* wrapper);
  // Uses the default dialect, since a transcript has shell syntax whatever the script's dialect.
  ResolvedCall resolve_transcript_command(const parse::Statement& statement);
  std::vector<std::string> resolve_command_file_arguments(const Callee& callee);
  [[nodiscard]] os::Environment resolve_assignments(Words words) const;

  [[nodiscard]] const Command& get_exec_command() const { return *find_command(settings_.commands, "exec"); }
  // After an error, the source of the word at fault; empty if the error concerns the whole call.
  [[nodiscard]] std::string_view get_current_word() const { return current_word_; }

 private:
  Callee find_named_callee(Words words);
  void bind_loop(Words words, ResolvedCall& resolved);
  void bind_pipeline(Words words, ResolvedCall& resolved);
  void bind_words(Words words, ResolvedCall& resolved);
  std::size_t take_flags(const Command& command, std::span<const Field> fields, Call& call);
  std::vector<std::string> expand_operand(const Field& field, const Operand& operand);
  void reject_operator(const parse::Word& word);

  const Settings& settings_;
  Dialect dialect_;
  Expander expander_;
  std::string_view current_word_;
};

}  // namespace cliscript::engine
