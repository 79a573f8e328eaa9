#include "engine/interpreter.h"

#include <algorithm>
#include <optional>
#include <utility>

#include <format>
#include "engine/conditions.h"
#include "engine/golden_check.h"
#include "engine/hints.h"
#include "os/file_trees.h"
#include "parse/likely_mistakes.h"

namespace cliscript::engine {
namespace {

using parse::Prefix;

constexpr std::size_t kMaxDepth = 64;

// In a command file, the word $@ stands for all its arguments.
std::vector<parse::Word> expand_arguments(Words words, const std::vector<std::string>& arguments) {
  std::vector<parse::Word> expanded;
  for (const auto& word : words) {
    if (!word.is("$@")) {
      expanded.push_back(word);
      continue;
    }
    for (const auto& argument : arguments)
      expanded.push_back(parse::Word::from_literal(argument, word.source));
  }
  return expanded;
}

}  // namespace

void validate_directives(const Script& script, ScriptRole role) {
  const parse::Directives& directives = script.get_directives();
  if (!directives.axes.empty() && role != ScriptRole::test) {
    const parse::Axis& axis = directives.axes.front();
    throw_located_error({script.get_name(), axis.line}, std::format("{}= works only in the test's own file",
                                                                    axis.table.empty() ? "each" : "table"));
  }
  if (directives.local_line > 0 && role != ScriptRole::command_file) {
    throw_located_error({script.get_name(), directives.local_line},
                        "local works only in a command file, which COMMANDS or --commands provides");
  }
}

Outcome Interpreter::run_file(const Script& script, const OnFailure& on_failure) {
  const ScriptRole top_role =
      &script == &state_.get_script() ? ScriptRole::test : ScriptRole::setup_or_teardown;
  if (Outcome error = try_run(
          [&] { validate_directives(script, command_depth_ > 0 ? ScriptRole::command_file : top_role); });
      !error.has_passed()) {
    const Trace& callers = state_.get_position().trace;
    error.diagnostic.trace.insert(error.diagnostic.trace.begin(), callers.begin(), callers.end());
    return error;
  }
  const Script* const calling_script = std::exchange(current_script_, &script);
  state_.get_position().trace.push_back({.file = script.get_name(), .line = 1});
  const parse::Step* const caller = state_.get_position().step;
  Outcome result;
  for (const auto& step : script.get_document().steps) {
    state_.get_position().trace.back().line = step.line;
    state_.get_position().trace.back().iteration = 0;
    state_.get_position().step = &step;
    Outcome outcome = try_run([&] { return run_step(script, step); });
    if (outcome.has_passed()) continue;
    if (outcome.kind == Outcome::Kind::stop) break;
    add_context(outcome, step.get_statement());
    if (outcome.is_failure() && step.get_unpack() == nullptr && on_failure && on_failure(outcome)) continue;
    result = std::move(outcome);
    break;
  }
  current_script_ = calling_script;
  state_.get_position().step = caller;
  state_.get_position().trace.pop_back();
  return result;
}

Outcome Interpreter::run_step(const Script& script, const parse::Step& step) {
  if (std::holds_alternative<parse::Heading>(step.content)) {
    if (command_depth_ == 0) state_.get_log().on_phase(step.source);
    return Outcome::pass();
  }
  if (const auto* sections = step.get_unpack()) {
    unpacker_.unpack(script, *sections, command_depth_ > 0);
    return Outcome::pass();
  }
  state_.get_log().on_command(state_.get_position().trace, step.source);
  // However many lines `await` runs, it is the one that takes long.
  if (wrapper_depth_ == 0) state_.begin_line();
  state_.get_deadline().check();
  if (const auto* error = std::get_if<parse::SyntaxError>(&step.content)) throw_script_error(error->reason);
  return step.get_statement() != nullptr ? run_statement(*step.get_statement())
                                         : run_transcript(*step.get_transcript());
}

// Adds the location and the hints, unless a nested file has done so.
void Interpreter::add_context(Outcome& outcome, const parse::Statement* statement) const {
  const parse::Step& step = *state_.get_position().step;
  Trace& trace = outcome.diagnostic.trace;
  if (!trace.empty() && trace.front().file == state_.get_position().trace.front().file &&
      (trace.front().line == state_.get_position().trace.front().line || step.get_transcript() != nullptr))
    return;
  trace.insert(trace.begin(), state_.get_position().trace.begin(), state_.get_position().trace.end());
  outcome.explanation =
      [&script = *current_script_, line = state_.get_position().trace.back().line,
       inner = std::move(outcome.explanation),
       hints = make_variable_hints(statement, state_.get_scope().variables)](Diagnostic& diagnostic) {
        if (inner) inner(diagnostic);
        diagnostic.notes.insert(diagnostic.notes.end(), hints.begin(), hints.end());
        for (const auto& mistake : parse::find_likely_mistakes(script.get_document(), line))
          diagnostic.notes.push_back(std::format("hint: {}", mistake));
      };
}

Outcome Interpreter::run_statement(const parse::Statement& statement) {
  resolver_.validate_statement(statement);
  for (const auto& condition : statement.conditions) {
    if (evaluate_condition(state_.get_settings(), state_.get_scope(), condition)) continue;
    state_.get_log().on_note("not run: the condition is false");
    return Outcome::pass();
  }
  Words words = statement.words;
  std::vector<parse::Word> with_arguments;
  if (command_depth_ > 0)
    words = with_arguments = expand_arguments(words, state_.get_scope().variables.get_arguments());
  if (words.empty()) throw_script_error("$@ is empty, so this line has no command");
  const auto with_word_lists = resolver_.expand_word_lists(words);
  return dispatch(with_word_lists ? *with_word_lists : words, statement.prefix, nullptr);
}

Outcome Interpreter::run_loop_body(const parse::Statement& body) {
  if (loop_depth_ == kMaxDepth) throw_fatal("loops are nested more than 64 deep, which is the limit");
  ++state_.get_position().trace.back().iteration;
  ++loop_depth_;
  Outcome outcome = try_run([&] {
    state_.get_deadline().check();
    return run_statement(body);
  });
  --loop_depth_;
  // The hints need the loop's variable.
  if (outcome.is_failure()) add_context(outcome, &body);
  return outcome;
}

Outcome Interpreter::run_transcript(const parse::Transcript& transcript) {
  const auto output = std::make_shared<os::Bytes>();
  state_.get_launch_history().last_status = 0;
  for (const auto& statement : transcript.commands) {
    ResolvedCall resolved = resolver_.resolve_transcript_command(statement);
    Call& call = resolved.call;
    call.prefix = Prefix::may_fail;
    call.transcript = &transcript;
    state_.get_scope().output = process::Output::make_absent("");
    if (Outcome outcome = apply_prefix(invoke(*resolved.command, call), call.prefix); !outcome.has_passed())
      return outcome;
    if (const auto& bytes = state_.get_scope().output.out.bytes) output->append(bytes->view());
    if (state_.get_launch_history().last_status != 0) break;
  }
  state_.get_scope().output = process::Output::make_absent("a transcript puts both streams into stdout");
  state_.get_scope().output.out = {.bytes = output};
  return check_transcript(state_, transcript, state_.get_launch_history().last_status, output);
}

Outcome Interpreter::dispatch(Words words, Prefix prefix, const Command* wrapper) {
  const Callee callee = resolver_.find_callee(words);
  if (callee.command == nullptr && !callee.is_command_file)
    resolver_.throw_unknown_command(
        callee.name,
        process::find_program(callee.name, state_.get_scope().directory, state_.get_scope().variables)
            .has_value());
  // Under a prefix or a wrapper, a mismatch may be the intended result.
  const bool was_suspended = state_.suspend_mismatch_handler(prefix != Prefix::none || wrapper != nullptr);
  Outcome outcome = try_run([&] {
    return callee.is_command_file ? apply_prefix(run_command_file(callee), prefix)
                                  : run_built_in(callee, prefix, wrapper);
  });
  if (!was_suspended) state_.resume_mismatch_handler();
  return outcome;
}

Outcome Interpreter::run_built_in(const Callee& callee, Prefix prefix, const Command* wrapper) {
  const Command& command = *callee.command;
  bool is_job = false;
  bool is_action = false;
  Outcome outcome = try_run([&] {
    ResolvedCall resolved = resolver_.resolve_call(callee, prefix, wrapper);
    is_job = resolved.call.job.has_value();
    is_action = command.role == Command::Role::action && resolved.call.later_stages.empty();
    if (const auto& body = resolved.loop_body)
      return command.wrap(state_, resolved.call, [&] { return run_loop_body(*body); });
    if (command.wrap != nullptr) {
      return command.wrap(state_, resolved.call, [&] {
        ++wrapper_depth_;
        Outcome nested = try_run([&] { return dispatch(resolved.nested, resolved.nested_prefix, &command); });
        --wrapper_depth_;
        return nested;
      });
    }
    Outcome inner = invoke(command, resolved.call);
    if (inner.kind == Outcome::Kind::failed && resolved.call.is_negated())
      reject_shell_quotes(state_, resolved);
    return inner;
  });
  if (outcome.kind == Outcome::Kind::script_error && outcome.diagnostic.notes.empty())
    outcome.diagnostic.notes.push_back(std::format("usage: {}", command.format_usage()));
  if (is_action && prefix != Prefix::none && !is_job) {
    // In the go dialect, `! cp missing x` is a command that failed. A check still needs its files.
    if (outcome.kind == Outcome::Kind::unavailable) outcome.kind = Outcome::Kind::failed;
    if (outcome.has_passed())
      outcome.diagnostic.reason = std::format("{} succeeded, but was expected to fail", command.name);
  }
  return is_job ? outcome : apply_prefix(std::move(outcome), prefix);
}

Outcome Interpreter::invoke(const Command& command, Call& call) {
  if (command.produce == nullptr) return command.run(state_, call);
  os::Content content = command.produce(state_, call);
  if (call.later_stages.empty()) {
    write_output(content, call, command.name);
    return Outcome::pass();
  }
  call.piped_in = std::move(content);
  return resolver_.get_exec_command().run(state_, call);
}

void Interpreter::write_output(const os::Content& content, const Call& call, std::string_view command) {
  for (const auto& [descriptor, name, appends] : call.redirections) {
    if (!name) continue;
    os::copy_all(content.open(),
                 os::open_for_writing(
                     state_.get_files().resolve_output_path(*name, appends, content.get_files()), appends),
                 state_.get_cancellation_check());
    state_.get_scope().output =
        process::Output::make_absent(std::format("the output of {} was redirected to {}", command, *name));
    return;
  }
  if (const auto limit = state_.get_settings().max_output; content.size() > limit)
    throw_fatal("{} has more than the --max-output limit of {}", command, parse::format_size(limit));
  state_.print_output(content.load(), command);
}

Outcome Interpreter::run_command_file(const Callee& callee) {
  const std::string& name = callee.name;
  if (command_depth_ == kMaxDepth)
    throw_fatal("commands are nested more than 64 deep, which is the limit; does {} call itself?", name);
  auto arguments = resolver_.resolve_command_file_arguments(callee);
  auto& script = command_files_[name];
  if (!script) script = Script::load(state_.get_settings().command_files.at(name));
  const os::Environment assignments = resolver_.resolve_assignments(callee.assignments);
  Scope& scope = state_.get_scope();
  const bool is_local = script->get_directives().local_line > 0;
  std::optional<Scope> saved;
  if (is_local || !assignments.empty()) saved = scope;
  LaunchHistory& history = state_.get_launch_history();
  const LaunchHistory saved_history = is_local ? history : LaunchHistory();
  for (const auto& [variable, value] : assignments) scope.variables.set(variable, value);
  arguments = scope.variables.swap_arguments(std::move(arguments));
  ++command_depth_;
  Outcome outcome = run_file(*script);
  --command_depth_;
  scope.variables.swap_arguments(std::move(arguments));
  if (saved && is_local) {
    state_.restore_scope(*std::move(saved), outcome);
    // `await -rerun` and --debug refer to the program that wrote the last output.
    history.last_foreground = saved_history.last_foreground;
    if (!outcome.is_failure()) history.last_tested_start = saved_history.last_tested_start;
  } else if (saved) {
    Scope restored = scope;
    for (const auto& [variable, value] : assignments) restored.variables.restore(variable, saved->variables);
    state_.restore_scope(std::move(restored), outcome);
  }
  if (outcome.has_passed())
    outcome.diagnostic.reason = std::format("{} succeeded, but was expected to fail", name);
  return outcome;
}

}  // namespace cliscript::engine
