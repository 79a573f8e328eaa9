#include <algorithm>
#include <format>
#include <utility>
#include "base/quoting.h"
#include "base/strings.h"
#include "commands/rows.h"
#include "commands/table.h"
#include "engine/conditions.h"
#include "os/files.h"
#include "parse/reference.h"
#include "text/escapes.h"

namespace cliscript::commands {
namespace {

Outcome change_directory(State& state, const Call& call) {
  std::string path = state.get_files().resolve_path(call.operands.front());
  if (const os::FileKind kind = os::get_file_info(path).kind; kind != os::FileKind::directory) {
    throw os::FileError("enter", path,
                        kind == os::FileKind::missing ? "no such directory" : "it is not a directory");
  }
  state.get_scope().variables.set("PWD", path);
  state.get_scope().directory = std::move(path);
  return Outcome::pass();
}

void validate_env(const Call& call, const Dialect& /*dialect*/) {
  if (call.has_unknown_values) return;
  const auto& words = call.operands;
  const auto assigns = [](const std::string& word) { return word.contains("="); };
  const bool has_assignments = std::ranges::any_of(words, assigns);
  if (call.has_flag("u") && (words.empty() || has_assignments))
    throw_script_error("env -u takes the names of variables");
  const auto bare = std::ranges::find_if_not(words, assigns);
  if (has_assignments && bare != words.end()) {
    throw_script_error(
        "env sets variables and runs nothing, so {} would be ignored; write exec NAME=VALUE PROG, or quote a "
        "value that has spaces",
        quote(*bare));
  }
}

Outcome set_or_show_variables(State& state, const Call& call) {
  if (call.has_flag("u")) {
    for (const auto& name : call.operands) state.get_scope().variables.unset(name);
    return Outcome::pass();
  }
  std::vector<std::string> shown =
      call.operands.empty() ? state.get_scope().variables.get_entries() : std::vector<std::string>();
  for (const auto& word : call.operands) {
    if (const std::size_t equals = word.find('='); equals != std::string::npos) {
      const std::string value = word.substr(equals + 1);
      state.get_scope().variables.set(word.substr(0, equals),
                                      call.has_flag("escaped") ? text::unescape_argument(value) : value);
    } else {
      shown.push_back(word + "=" + state.get_scope().variables.get(word).value_or(""));
    }
  }
  if (shown.empty()) return Outcome::pass();
  const std::string listing = join(shown, "\n") + "\n";
  if (state.get_settings().dialect.env_prints) {
    state.print_output(os::share_bytes(listing), "env");
  } else {
    state.get_log().on_output("env", listing);
  }
  return Outcome::pass();
}

os::Content echo_words(State& /*state*/, const Call& call) {
  const std::string line = join(call.operands, " ") + "\n";
  return os::Content::from_bytes(
      os::share_bytes(call.has_flag("escaped") ? text::unescape_argument(line) : line));
}

std::size_t read_shift(std::string_view text) {
  return parse::parse_integer(text, "a number of arguments", 0, engine::kAny);
}

Outcome shift_arguments(State& state, const Call& call) {
  const std::size_t count = call.operands.empty() ? 1 : read_shift(call.operands.front());
  const auto& arguments = state.get_scope().variables.get_arguments();
  if (count > arguments.size())
    throw_script_error("cannot drop {}: this file has {}", count,
                       format_count(arguments.size(), "argument", "arguments"));
  state.get_scope().variables.swap_arguments(
      {std::next(arguments.begin(), static_cast<std::ptrdiff_t>(count)), arguments.end()});
  return Outcome::pass();
}

void validate_cond(const Call& call, const Dialect& /*dialect*/) {
  const std::string& name = call.operands.front();
  if (call.has_unknown_values && name.contains("$")) return;
  const auto is_allowed = [](char c) { return parse::is_name_character(c) || c == '-' || c == '.'; };
  if (name.empty() || !std::ranges::all_of(name, is_allowed))
    throw_script_error("{} cannot be a condition's name; use letters, digits, _, - and .", quote(name));
  if (engine::is_built_in_condition(name))
    throw_script_error("{} is a built-in condition; choose another name", name);
}

Outcome define_condition(State& state, const Call& call, const engine::Command::Nested& check) {
  Outcome outcome = check();
  if (!outcome.has_passed() && outcome.kind != Outcome::Kind::failed) return outcome;
  state.get_scope().conditions[call.operands.front()] = outcome.has_passed();
  state.get_log().on_note(
      std::format("[{}] is {}", call.operands.front(), outcome.has_passed() ? "true" : "false"));
  return Outcome::pass();
}

Outcome run_for_each_value(State& state, const Call& call, const engine::Command::Nested& body) {
  const std::string& name = call.operands.front();
  const Variables saved = state.get_scope().variables;
  const engine::PendingInput input = state.get_processes().pending_input;
  Outcome outcome;
  for (const auto& value : std::span(call.operands).subspan(1)) {
    const std::string binding = std::format("{}={}", name, parse::quote_word(value));
    state.get_log().on_note(binding);
    state.get_scope().variables.set(name, value);
    state.get_processes().pending_input = input;
    outcome = try_run(body);
    if (outcome.is_failure())
      outcome.diagnostic.notes.insert(outcome.diagnostic.notes.begin(),
                                      std::format("in the iteration {}", binding));
    if (!outcome.has_passed()) break;
  }
  engine::Scope restored = state.get_scope();
  restored.variables.restore(name, saved);
  state.restore_scope(std::move(restored), outcome);
  return outcome;
}

Outcome skip_test(State& /*state*/, const Call& call) {
  return Outcome::create(Outcome::Kind::skip, join(call.operands, " "));
}

Outcome stop_script(State& state, const Call& call) {
  if (call.operands.size() == 1 && state.get_jobs().has(call.operands.front()))
    throw_script_error("stop ends the script as passed, not a job; write kill -TERM {}",
                       call.operands.front());
  return Outcome::create(Outcome::Kind::stop, "");
}

Outcome print_help(State& state, const Call& call) {
  state.print_output(os::share_bytes(format_help(state.get_settings().commands, call.operands)), "help");
  return Outcome::pass();
}

}  // namespace

CommandList make_flow_commands() {
  constexpr engine::Operand kReason{"REASON", Kind::text, Count::any};
  return {
      {.name = "cd",
       .operands = {{"DIR", Kind::path}},
       .summary = "change the current directory",
       .run = change_directory,
       .in_testscript = true},
      {.name = "env",
       .flags = {{"u"}, {"escaped"}},
       .operands = {{"NAME=VALUE | NAME", Kind::text, Count::any, validate_escapes}},
       .summary = "set variables, show them in the log, or unset them with -u",
       .run = set_or_show_variables,
       .validate = validate_env,
       .in_testscript = true,
       .strict_flags = true},
      {.name = "echo",
       .flags = {{"escaped"}},
       .operands = {{"WORD", Kind::text, Count::any, validate_escapes}},
       .summary = "put words into stdout, a pipe or a file",
       .produce = echo_words},
      {.name = "shift",
       .operands = {{"N", Kind::text, Count::optional, validate_with<read_shift>}},
       .summary = "in a command file, drop the first argument, or the first N",
       .run = shift_arguments},
      {.name = "cond",
       .operands = {{"NAME"}, {"COMMAND", Kind::command, Count::one_or_more}},
       .summary = "define the condition [NAME] as whether a check or exec passes",
       .role = Role::wrapper,
       .wrap = define_condition,
       .validate = validate_cond,
       .strict_flags = true,
       .defines_condition = true},
      {.name = "foreach",
       .operands = {{"VAR=A,B|VAR:GLOB"}, {"LINE", Kind::command, Count::one_or_more}},
       .summary = "run the rest of the line for each value, or each file that matches; {1..9} is a range",
       .role = Role::loop,
       .wrap = run_for_each_value},
      {.name = "skip",
       .operands = {kReason},
       .summary = "end the test as skipped",
       .run = skip_test,
       .in_testscript = true},
      {.name = "stop",
       .operands = {kReason},
       .summary = "end this file early, as passed",
       .run = stop_script,
       .in_testscript = true},
      {.name = "help",
       .operands = {{"COMMAND", Kind::text, Count::any}},
       .summary = "put the usage of commands into stdout",
       .run = print_help},
  };
}

}  // namespace cliscript::commands
