#include "engine/resolver.h"

#include <algorithm>
#include <functional>

#include <format>
#include <ranges>
#include <utility>
#include "base/quoting.h"
#include "base/strings.h"
#include "parse/pipeline.h"
#include "parse/reference.h"
#include "process/indirect_launch.h"
#include "text/similar.h"

namespace cliscript::engine {
namespace {

using Count = Operand::Count;
using OperandKind = Operand::Kind;

constexpr std::ptrdiff_t kMaxLoopsPerLine = 8;
constexpr Operand kOnePath{.name = "FILE", .kind = OperandKind::path};
constexpr Operand kArguments{.name = "ARG", .kind = OperandKind::argument, .count = Count::any};

bool looks_like_flag(std::string_view word) { return word.size() > 1 && word.starts_with('-'); }
bool is_repeated(const Operand& operand) {
  return operand.count == Count::one_or_more || operand.count == Count::any;
}

std::size_t get_min_operand_count(const Command& command) {
  return static_cast<std::size_t>(std::ranges::count_if(command.operands, [](const Operand& each) {
    return each.count == Count::one || each.count == Count::one_or_more;
  }));
}

std::size_t get_max_operand_count(const Command& command) {
  return std::ranges::any_of(command.operands, is_repeated) ? kAny : command.operands.size();
}

// The declaration of the operand at `index`, in a call that has `total`.
const Operand& get_operand(const Command& command, std::size_t index, std::size_t total) {
  const auto& operands = command.operands;
  const auto varies = [](const Operand& each) { return each.count != Count::one; };
  const auto fixed_count =
      static_cast<std::size_t>(std::ranges::find_if(operands, varies) - operands.begin());
  if (index < fixed_count || get_max_operand_count(command) != kAny) return operands[index];
  return total - index < operands.size() - fixed_count ? operands[operands.size() - (total - index)]
                                                       : operands[fixed_count];
}

const Flag* find_flag(const Command& command, std::string_view name) {
  const auto found =
      std::ranges::find_if(command.flags, [name](const Flag& each) { return each.name == name; });
  return found == command.flags.end() ? nullptr : &*found;
}

[[noreturn]] void throw_invalid_flag(const Command& command, std::string_view word) {
  const std::string name(word.substr(0, word.find('=')));
  if (find_flag(command, name.substr(1)) != nullptr)
    throw_script_error("the flag {}{}", name,
                       name == word ? std::format(" needs a value, as {}=VALUE", name) : " takes no value");
  std::vector<std::string> known;
  known.reserve(command.flags.size());
  for (const auto& flag : command.flags) known.push_back("-" + std::string(flag.name));
  throw_script_error("{} has no flag {}{}", command.name, name, text::format_suggestion(name, known));
}

void validate_operand_count(const Command& command, std::span<const Field> operands) {
  const bool has_surplus = operands.size() > get_max_operand_count(command);
  const bool starts_with_flag = !operands.empty() && looks_like_flag(operands.front().text);
  // Among any number of paths, a mistyped flag would be one more that does not exist.
  const bool is_flag_among_paths =
      starts_with_flag && !has_surplus && command.operands.front().kind == OperandKind::any_path &&
      (operands.front().text.contains("=") || find_flag(command, operands.front().text.substr(1)) != nullptr);
  if (starts_with_flag && operands.size() > get_min_operand_count(command) &&
      (command.strict_flags || ((has_surplus || is_flag_among_paths) && !command.flags.empty())))
    throw_invalid_flag(command, operands.front().text);
  if (has_surplus || operands.size() < get_min_operand_count(command) ||
      (command.strict_flags && starts_with_flag))
    throw_script_error("{} arguments for {}", has_surplus ? "too many" : "too few", command.name);
}

void validate_prefix_and_wrapper(const Command& command, const Call& call, const Dialect& dialect,
                                 const Command* wrapper) {
  const std::string name(command.name);
  if (!command.check_flag.empty() && !call.has_flag(command.check_flag) &&
      (call.prefix != parse::Prefix::none || wrapper != nullptr))
    throw_script_error("{} is a check only with -{}", name, command.check_flag);
  const bool is_check = command.role == Command::Role::check || !call.later_stages.empty();
  const bool takes_prefix = is_check || call.job || dialect.prefixes_any_command;
  if (call.prefix != parse::Prefix::none && (!takes_prefix || command.role == Command::Role::wrapper))
    throw_script_error("{} takes no ! or ? before it", name);
  if (wrapper != nullptr && (!is_check || call.job)) {
    throw_script_error("{}{} a check or a foreground exec, not this {}", wrapper->name,
                       wrapper->name == "await" ? " retries" : " takes", name);
  }
}

// Removes the NAME=VALUE words that stand before a stage's program.
std::vector<parse::Word> take_assignments(std::vector<parse::Word>& words, const Expander& expander) {
  const auto begin = std::ranges::find_if(
      words, [&](const parse::Word& each) { return !looks_like_flag(expander.expand_word(each)); });
  const auto end = std::find_if_not(begin, words.end(), std::mem_fn(&parse::Word::is_assignment));
  std::vector<parse::Word> assignments(begin, end);
  words.erase(begin, end);
  return assignments;
}

}  // namespace

os::Environment Resolver::resolve_assignments(Words words) const {
  os::Environment assignments;
  for (const auto& word : words) {
    const std::string text = expander_.expand_word(word);
    assignments.emplace_back(text.substr(0, text.find('=')), text.substr(text.find('=') + 1));
  }
  return assignments;
}

std::optional<std::vector<parse::Word>> Resolver::expand_word_lists(Words words) {
  if (std::ranges::none_of(words, &parse::Word::is_word_list)) return std::nullopt;
  if (!words.front().is_word_list()) {
    const Command* command = find_named_callee(words).command;
    if (command != nullptr && command->role == Command::Role::loop) return std::nullopt;
  }
  std::vector<parse::Word> expanded;
  bool is_redirection_target = false;
  for (const auto& word : words) {
    current_word_ = word.source;
    if (is_redirection_target && word.is_word_list())
      throw_script_error("{} gives any number of words, but a redirection takes one; drop the @W",
                         word.source);
    is_redirection_target =
        dialect_.has_operators && parse::is_operator(word) && !word.is("|") && !word.is("2>&1");
    if (!word.is_word_list()) {
      expanded.push_back(word);
      continue;
    }
    for (auto& text : expander_.expand_word_list(word))
      expanded.push_back(parse::Word::from_literal(std::move(text), word.source));
  }
  if (expanded.empty()) throw_script_error("{} is empty, so this line has no command", words.front().source);
  return expanded;
}

Callee Resolver::find_callee(Words words) {
  const Words assignments(words.begin(), std::ranges::find_if_not(words, &parse::Word::is_assignment));
  if (assignments.empty() || assignments.size() == words.size() || !dialect_.has_operators)
    return find_named_callee(words);
  const Words call = words.subspan(assignments.size());
  Callee callee = find_named_callee(call);
  if (callee.is_command_file) {
    callee.assignments = assignments;
  } else if (callee.arguments.size() == call.size()) {
    callee.arguments = words;  // `exec` takes a program's assignments.
  } else if (callee.command != nullptr) {
    throw_script_error("NAME=VALUE goes only before a command file or a program, not before {}; write {} {}",
                       callee.name, callee.command->runs_programs() ? "exec" : "env", words.front().source);
  }
  return callee;
}

Callee Resolver::find_named_callee(Words words) {
  current_word_ = words.front().source;
  Callee callee{.name = expander_.expand_word(words.front()), .arguments = words.subspan(1)};
  callee.command = find_command(settings_.commands, callee.name);
  if (callee.command != nullptr && callee.command->in_testscript) return callee;
  if (settings_.command_files.contains(callee.name)) {
    callee.command = nullptr;
    callee.is_command_file = true;
  } else if (settings_.programs.find_name(callee.name) != nullptr) {
    if (settings_.require_exec)
      throw_script_error("write 'exec {}': --require-exec asks for it", callee.name);
    callee.command = &get_exec_command();
    callee.arguments = words;
  }
  return callee;
}

void Resolver::throw_unknown_command(const std::string& name, bool is_on_path) const {
  auto known = std::ranges::to<std::vector>(std::views::keys(settings_.programs.by_name));
  for (const auto& [command, ignored] : settings_.command_files) known.push_back(command);
  for (const auto& command : settings_.commands) known.emplace_back(command.name);
  std::string hint = text::format_suggestion(name, known);
  if (is_on_path) hint += std::format(" (for the program, write 'exec {}')", name);
  if (name.starts_with('!') && name.size() > 1) hint = "; put a space after the !";
  if (name == "!" || name == "?") hint = "; it goes before NAME=VALUE, and is never part of a value";
  if (parse::is_assignment(name)) hint = std::format("; write env {}, or exec {} PROG", name, name);
  throw_script_error("unknown command {}{}", quote(name), hint);
}

void Resolver::validate_statement(const parse::Statement& statement) const {
  if (statement.prefix_before_condition && !dialect_.prefixes_any_command)
    throw_script_error("a condition goes before ! or ?, as in: [unix] ! exec prog");
  if (!statement.unspaced_comment.empty()) {
    throw_script_error(
        "{} would start a comment: put it in single quotes if it is an argument, or a space after the # if "
        "not",
        statement.unspaced_comment);
  }
}

ResolvedCall Resolver::resolve_transcript_command(const parse::Statement& statement) {
  const Words words = statement.words;
  Callee callee{.name = expander_.expand_word(words.front()), .arguments = words.subspan(1)};
  // The parser has put a built-in first. A program under test named `echo` or `cat` overrides that.
  callee.command = find_command(settings_.commands, callee.name);
  if (!callee.command->in_testscript && settings_.programs.find_name(callee.name) != nullptr) {
    callee.command = &get_exec_command();
    callee.arguments = words;
  }
  Resolver default_resolver(settings_, Dialect(), expander_);
  try {
    return default_resolver.resolve_call(callee, parse::Prefix::none, nullptr);
  } catch (...) {
    current_word_ = default_resolver.current_word_;
    throw;
  }
}

ResolvedCall Resolver::resolve_call(const Callee& callee, parse::Prefix prefix, const Command* wrapper) {
  const Command& command = *callee.command;
  Words arguments = callee.arguments;
  current_word_ = {};
  ResolvedCall resolved{.command = &command, .call = {.prefix = prefix}};
  Call& call = resolved.call;
  if (command.role == Command::Role::loop) {
    if (prefix != parse::Prefix::none)
      throw_script_error("{} takes no ! or ? before it; put that after the list", command.name);
    validate_prefix_and_wrapper(command, call, dialect_, wrapper);
    bind_loop(arguments, resolved);
    return resolved;
  }
  const bool may_pipe = dialect_.has_operators && (command.runs_programs() || command.produce != nullptr);
  const auto is_pipe = [](const parse::Word& word) { return word.is("|"); };
  const bool can_be_job = command.can_be_job || (may_pipe && std::ranges::any_of(arguments, is_pipe));
  if (can_be_job && !arguments.empty() && arguments.back().source.starts_with('&')) {
    const std::string last = expander_.expand_word(arguments.back());
    const bool is_unknown = expander_.is_static() && arguments.back().has_variables();
    call.job = is_unknown ? last : parse::parse_job_name(last);
    if (call.job) arguments = arguments.first(arguments.size() - 1);
  }
  if (may_pipe) {
    bind_pipeline(arguments, resolved);
  } else {
    bind_words(arguments, resolved);
  }
  current_word_ = {};
  validate_prefix_and_wrapper(command, call, dialect_, wrapper);
  if (command.validate != nullptr) command.validate(call, dialect_);
  if (const Command& exec = get_exec_command(); &command != &exec && !call.later_stages.empty())
    exec.validate(call, dialect_);
  if (command.role != Command::Role::wrapper) return resolved;

  const auto is_nested = [](const OperandOrigin& origin) {
    return origin.operand->kind == OperandKind::command;
  };
  resolved.nested =
      arguments.last(static_cast<std::size_t>(std::ranges::count_if(resolved.origins, is_nested)));
  resolved.nested_prefix = parse::parse_prefix(resolved.nested.front());
  if (resolved.nested_prefix != parse::Prefix::none) resolved.nested = resolved.nested.subspan(1);
  if (resolved.nested.empty() || resolved.nested_prefix == parse::Prefix::may_fail)
    throw_script_error("{} needs a command, which may start with ! but not with ?", command.name);
  return resolved;
}

void Resolver::bind_loop(Words words, ResolvedCall& resolved) {
  const std::string_view name = resolved.command->name;
  if (words.size() < 2) throw_script_error("too few arguments for {}", name);
  if (std::ranges::count(words, name, &parse::Word::source) >= kMaxLoopsPerLine)
    throw_script_error("a line has at most {} {} loops", kMaxLoopsPerLine, name);
  current_word_ = words.front().source;
  const parse::ValueList list = parse::parse_value_list(words.front(), std::format("{} ", name));
  resolved.call.operands = expander_.expand_values(list);
  resolved.call.operands.insert(resolved.call.operands.begin(), list.variable);
  current_word_ = {};
  resolved.loop_body = parse::make_statement({std::next(words.begin()), words.end()});
}

void Resolver::bind_pipeline(Words words, ResolvedCall& resolved) {
  const Command& command = *resolved.command;
  // A built-in needs no arguments, so its name keeps its stage from being empty.
  const bool is_built_in = command.produce != nullptr;
  std::vector<parse::Word> named;
  if (is_built_in) {
    named.push_back(parse::Word::from_literal(std::string(command.name)));
    named.insert(named.end(), words.begin(), words.end());
    words = named;
  }
  std::vector<parse::PipelineCommand> stages = parse::read_pipeline(words);
  for (auto& stage : stages) {
    const bool is_first = &stage == &stages.front();
    if (is_first ? is_built_in : stage.words.size() > 1 && stage.words.front().is("exec"))
      stage.words.erase(stage.words.begin());
    ResolvedCall later{.command = &get_exec_command()};
    ResolvedCall& target = is_first ? resolved : later;
    const bool runs_programs = target.command->runs_programs();
    Call& call = target.call;
    if (runs_programs) call.assignments = resolve_assignments(take_assignments(stage.words, expander_));
    bind_words(stage.words, target);
    if (runs_programs && expander_.is_static() && !call.operands.empty())
      process::analyze_indirect_launch(call.operands, settings_.programs);
    for (const auto& [descriptor, file, appends] : stage.redirections) {
      if (!runs_programs && descriptor != 1 && file != nullptr)
        throw_script_error("{} is built in, so only its standard output can be redirected", command.name);
      Redirection& added =
          call.redirections.emplace_back(Redirection{.descriptor = descriptor, .appends = appends});
      if (file == nullptr) continue;
      const auto fields = expander_.expand_fields({file, 1});
      if (fields.size() != 1)
        throw_script_error("{} does not name one file; put it in double quotes", file->source);
      added.file = expand_operand(fields.front(), kOnePath).front();
    }
    if (!is_first) resolved.call.later_stages.push_back(std::move(later.call));
  }
}

std::size_t Resolver::take_flags(const Command& command, std::span<const Field> fields, Call& call) {
  std::size_t flag_count = 0;
  for (; fields.size() - flag_count > get_min_operand_count(command); ++flag_count) {
    const Field& field = fields[flag_count];
    const bool is_unknown = expander_.is_static() && field.word->has_variables();
    if (is_unknown && field.text.starts_with('$') &&
        fields.size() - flag_count > get_max_operand_count(command))
      continue;
    // Quotes let `echo` print what looks like its own flag.
    if (!looks_like_flag(field.text) || (command.produce != nullptr && !field.word->is(field.text))) break;
    std::string_view value = std::string_view(field.text).substr(1);
    const Flag* flag = find_flag(command, take_until(value, "="));
    if (flag == nullptr || flag->value.empty() == field.text.contains("=")) break;
    current_word_ = field.word->source;
    call.flags[std::string(flag->name)] = value;
    if (!is_unknown && flag->check != nullptr) flag->check(value, call);
  }
  return flag_count;
}

void Resolver::bind_words(Words words, ResolvedCall& resolved) {
  const Command& command = *resolved.command;
  Call& call = resolved.call;
  const auto has_variables = [](const parse::Word& word) { return word.has_variables(); };
  call.has_unknown_values = expander_.is_static() && std::ranges::any_of(words, has_variables);
  const std::vector<Field> all = expander_.expand_fields(words);
  const auto fields = std::span(all).subspan(take_flags(command, all, call));
  current_word_ = !fields.empty() && looks_like_flag(fields.front().text) ? fields.front().word->source : "";
  validate_operand_count(command, fields);
  for (std::size_t index = 0; index < fields.size(); ++index) {
    const Field& field = fields[index];
    const Operand& operand = get_operand(command, index, fields.size());
    const bool quotes_variables = operand.kind == OperandKind::pattern &&
                                  dialect_.quotes_variables_in_patterns && !call.has_flag("fixed") &&
                                  !call.has_flag("exact");
    current_word_ = field.word->source;
    for (auto& value : quotes_variables ? std::vector{expander_.expand_word(*field.word, true)}
                                        : expand_operand(field, operand)) {
      if (expander_.is_static() && operand.check != nullptr && !field.word->has_variables())
        operand.check(value, call);
      call.operands.push_back(std::move(value));
      if (!command.runs_programs()) resolved.origins.push_back({&operand, *field.word});
    }
  }
}

std::vector<std::string> Resolver::expand_operand(const Field& field, const Operand& operand) {
  current_word_ = field.word->source;
  const bool is_path = operand.kind == OperandKind::path || operand.kind == OperandKind::any_path;
  if ((is_path || operand.kind == OperandKind::link_target) && dialect_.has_operators) {
    if (is_path) reject_operator(*field.word);
    if (field.word->get_unquoted_prefix().starts_with('~') && !field.is_shell)
      throw_script_error("~ is not expanded in {}; write $HOME, or single quotes for a plain ~", field.text);
  }
  const bool is_argument =
      (operand.kind == OperandKind::argument || field.is_shell) && !field.text.starts_with('-');
  if (!(is_path || is_argument) || !(dialect_.has_operators || field.is_shell)) return {field.text};
  std::vector<std::string> paths = expander_.expand_paths(field, operand.kind == OperandKind::any_path);
  if (paths.size() > 1 && !is_repeated(operand)) {
    throw_unavailable(std::format("{} matches {} files, such as {} and {}, but only one can stand here",
                                  field.text, paths.size(), paths[0], paths[1]));
  }
  return paths;
}

void Resolver::reject_operator(const parse::Word& word) {
  current_word_ = word.source;
  if (!dialect_.has_operators) return;
  if (parse::is_operator(word)) {
    throw_script_error(
        "{} works only with a program, echo, cat or tree. As plain text, it needs single quotes",
        word.source);
  }
  if (const auto message = parse::describe_unsupported_operator(word)) throw_script_error(*message);
}

std::vector<std::string> Resolver::resolve_command_file_arguments(const Callee& callee) {
  const Words arguments = callee.arguments;
  if (!arguments.empty() && parse::parse_job_name(arguments.back().source))
    throw_script_error("only exec and sleep can run in the background, not {}", callee.name);
  std::vector<std::string> values;
  for (const auto& field : expander_.expand_fields(arguments)) {
    reject_operator(*field.word);
    for (auto& value : expand_operand(field, kArguments)) values.push_back(std::move(value));
  }
  return values;
}

}  // namespace cliscript::engine
