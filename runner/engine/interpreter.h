#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "engine/resolver.h"
#include "engine/state.h"
#include "engine/unpack.h"

namespace cliscript::engine {

// Runs the steps of a script, and of the command files that it calls.
class Interpreter {
 public:
  // Receives a failed line's outcome, and returns whether to continue with the next line.
  using OnFailure = std::function<bool(Outcome&)>;

  explicit Interpreter(State& state) : state_(state) {}

  // Returns the failure or skip that ended the file early, or else a pass. Explain it before the interpreter
  // is destroyed.
  Outcome run_file(const Script& script, const OnFailure& on_failure = {});

 private:
  Outcome run_step(const Script& script, const parse::Step& step);
  // `statement` is the current step's, the body of its loop, or null.
  void add_context(Outcome& outcome, const parse::Statement* statement) const;
  Outcome run_statement(const parse::Statement& statement);
  Outcome run_loop_body(const parse::Statement& body);
  Outcome run_transcript(const parse::Transcript& transcript);
  // `wrapper` is the command that this one is nested in, or null.
  Outcome dispatch(Words words, parse::Prefix prefix, const Command* wrapper);
  Outcome run_built_in(const Callee& callee, parse::Prefix prefix, const Command* wrapper);
  Outcome invoke(const Command& command, Call& call);
  // Writes the result of the built-in `command` to stdout, or to the file that `call` redirects it to.
  void write_output(const os::Content& content, const Call& call, std::string_view command);
  Outcome run_command_file(const Callee& callee);

  State& state_;
  Resolver resolver_{state_.get_settings(), state_.get_settings().dialect,
                     Expander(state_.get_scope().variables, state_.get_scope().directory)};
  Unpacker unpacker_{state_};
  std::map<std::string, std::shared_ptr<const Script>> command_files_;
  const Script* current_script_ = nullptr;
  std::size_t loop_depth_ = 0;
  std::size_t command_depth_ = 0;
  std::size_t wrapper_depth_ = 0;
};

enum class ScriptRole { test, setup_or_teardown, command_file };

// Throws a script error at the line of a directive that `script` cannot have in that role.
void validate_directives(const Script& script, ScriptRole role);

}  // namespace cliscript::engine
