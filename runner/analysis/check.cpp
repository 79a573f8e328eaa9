#include "analysis/check.h"

#include <algorithm>
#include <limits>
#include <map>
#include <optional>
#include <ranges>

#include <format>
#include <utility>
#include "analysis/step_locator.h"
#include "base/quoting.h"
#include "base/strings.h"
#include "engine/cases.h"
#include "engine/conditions.h"
#include "engine/interpreter.h"
#include "engine/resolver.h"
#include "engine/unpack.h"
#include "engine/write_policy.h"
#include "os/file_trees.h"
#include "os/paths.h"
#include "parse/markdown.h"
#include "parse/reference.h"

namespace cliscript::analysis {
namespace {

// A condition of several words has only the first as its source.
std::string_view get_condition_source(const parse::Word& condition, std::string_view line) {
  const std::string_view rest = line.substr(static_cast<std::size_t>(condition.source.data() - line.data()));
  return rest.substr(0, std::max(rest.find(']', condition.source.size() - 1) + 1, condition.source.size()));
}

bool may_name_program(const std::string& name) {
  return name.find_first_of("!?") != 0 && !parse::is_assignment(name) && !os::has_separator(name);
}

class Checker {
 public:
  Checker(const engine::Settings& settings, const engine::Script& script, SettingsCoverage coverage,
          const engine::Conditions* caller_conditions)
      : settings_(settings),
        script_(script),
        knows_all_names_(coverage == SettingsCoverage::complete),
        defined_(collect_defined_conditions(settings, script)) {
    const bool has_caller =
        get_role() == engine::ScriptRole::command_file ||
        (settings.teardown && os::is_same_file(settings.teardown->get_path(), script.get_path()));
    if (!has_caller) return;
    if (caller_conditions == nullptr) {
      knows_all_conditions_ = false;
    } else {
      defined_.insert(caller_conditions->begin(), caller_conditions->end());
    }
  }

  std::vector<Finding> run(std::size_t max_glob_entries) {
    const parse::Document& document = script_.get_document();
    // A setup, a teardown or a command file may hold nothing but files.
    if (!document.has_commands() && (knows_all_names_ ? get_role() == engine::ScriptRole::test
                                                      : parse::is_markdown_name(script_.get_path())))
      add_finding(1, document.no_commands_error);
    if (knows_all_names_ || std::ranges::none_of(script_.get_directives().axes, engine::has_variable_glob))
      check_cases(max_glob_entries);
    if (knows_all_names_)
      add_failure(1, try_run([this] { engine::validate_directives(script_, get_role()); }));
    add_failure(1, try_run([this] { engine::resolve_writable_directives(script_); }));
    for (const auto& [line, reason] : document.warnings) add_finding(line, reason);
    for (const auto& step : document.steps) {
      offending_word_ = {};
      Outcome outcome = try_run([&] { check_step(step); });
      if (!outcome.has_passed())
        add_failure(step.line, std::move(outcome), StepLocator(document, step).find_span(offending_word_));
    }
    std::ranges::stable_sort(findings_, {},
                             [](const Finding& finding) { return finding.diagnostic.trace.front().line; });
    return std::move(findings_);
  }

 private:
  [[nodiscard]] engine::ScriptRole get_role() const {
    const auto is_this = [this](const std::string& path) {
      return os::is_same_file(path, script_.get_path());
    };
    if (std::ranges::any_of(settings_.command_files | std::views::values, is_this))
      return engine::ScriptRole::command_file;
    return settings_.suite.has_script(script_.get_path()) ||
                   (settings_.setup && is_this(settings_.setup->get_path())) ||
                   (settings_.teardown && is_this(settings_.teardown->get_path()))
               ? engine::ScriptRole::setup_or_teardown
               : engine::ScriptRole::test;
  }

  void add_finding(std::size_t line, std::string reason) {
    findings_.push_back({.diagnostic = {.trace = {{script_.get_name(), line}}, .reason = std::move(reason)}});
  }

  void add_failure(std::size_t line, Outcome outcome, std::optional<parse::Span> span = {}) {
    if (outcome.has_passed()) return;
    if (outcome.diagnostic.trace.empty()) outcome.diagnostic.trace = {{script_.get_name(), line}};
    findings_.push_back({.diagnostic = std::move(outcome.diagnostic), .span = span});
  }

  void check_cases(std::size_t max_glob_entries) {
    std::size_t entry_count = 0;
    const auto count_entry = [&] {
      if (++entry_count > max_glob_entries) throw_fatal("the globs exceed max_glob_entries");
    };
    Outcome outcome = try_run([&] {
      engine::list_cases(script_, settings_.call_variables, std::numeric_limits<std::size_t>::max(),
                         count_entry);
    });
    if (entry_count <= max_glob_entries) add_failure(1, std::move(outcome));
  }

  void check_step(const parse::Step& step) {
    if (const auto* error = std::get_if<parse::SyntaxError>(&step.content)) throw_script_error(error->reason);
    if (const auto* unpack = step.get_unpack()) {
      check_sections(*unpack);
    }
    if (const auto* transcript = step.get_transcript()) {
      for (const auto& statement : transcript->commands) check_transcript_command(step, statement);
    }
    if (const auto* statement = step.get_statement()) check_statement(*statement, step.source);
  }

  void check_transcript_command(const parse::Step& step, const parse::Statement& statement) {
    Outcome outcome = try_run([&] { resolver_.resolve_transcript_command(statement); });
    if (outcome.has_passed()) return;
    // Without a word at fault, the span covers this one of the commands that && joins.
    const StepLocator locator(script_.get_document(), step);
    std::optional<parse::Span> command_span;
    for (const auto& word : statement.words) {
      if (const auto span = locator.find_span(word.source))
        command_span = parse::Span{.begin = command_span.value_or(*span).begin, .end = span->end};
    }
    add_failure(step.line, std::move(outcome),
                locator.find_span(resolver_.get_current_word()).or_else([&] { return command_span; }));
  }

  void check_condition(const parse::Word& condition) {
    if (condition.has_variables()) return;
    if (const std::string text = condition.get_text(); !knows_all_conditions_) {
      try_run([&] {
        for (const auto& term : parse::parse_condition(text).any_of) defined_.emplace(term.name, false);
      });
    }
    engine::check_condition(settings_, defined_, condition);
  }

  void check_statement(const parse::Statement& statement, std::string_view line) {
    offending_word_ = statement.unspaced_comment;
    resolver_.validate_statement(statement);
    for (const auto& word : statement.words) {
      if (!word.is_word_list()) check_references(word);
    }
    for (const auto& condition : statement.conditions) {
      check_references(condition);
      offending_word_ = get_condition_source(condition, line);
      check_condition(condition);
    }
    std::optional<parse::Statement> loop_body;
    Outcome outcome = try_run([&] {
      resolver_.expand_word_lists(statement.words);
      loop_body = check_command(statement.words, statement.prefix, nullptr);
    });
    offending_word_ = resolver_.get_current_word();
    if (!outcome.has_passed()) throw Abort(std::move(outcome));
    if (loop_body) check_statement(*loop_body, line);
  }

  void check_references(const parse::Word& word) {
    offending_word_ = word.source;
    for (const auto& [text, quoting] : word.fragments) {
      for (std::string_view rest = text; quoting == parse::Quoting::none && !rest.empty();) {
        if (const auto reference = parse::take_token(rest).reference)
          Variables::validate_reference(*reference);
      }
    }
  }

  // Returns the body, if the command is a loop.
  std::optional<parse::Statement> check_command(engine::Words words, parse::Prefix prefix,
                                                const engine::Command* wrapper) {
    const auto name = std::ranges::find_if_not(words, &parse::Word::is_assignment);
    if (name != words.end() && name->has_variables()) return std::nullopt;
    const engine::Callee callee = resolver_.find_callee(words);
    if (callee.is_command_file) {
      resolver_.resolve_command_file_arguments(callee);
      return std::nullopt;
    }
    if (callee.command == nullptr && !knows_all_names_ && may_name_program(callee.name)) return std::nullopt;
    if (callee.command == nullptr) resolver_.throw_unknown_command(callee.name, false);
    const auto gives_any_number_of_words = [](const parse::Word& word) {
      return word.is("$@") || word.is_word_list();
    };
    if (callee.command->role != engine::Command::Role::loop &&
        std::ranges::any_of(words, gives_any_number_of_words))
      return std::nullopt;
    std::optional<parse::Statement> loop_body;
    Outcome outcome = try_run([&] {
      const engine::ResolvedCall resolved = resolver_.resolve_call(callee, prefix, wrapper);
      loop_body = resolved.loop_body;
      if (!resolved.nested.empty()) check_command(resolved.nested, resolved.nested_prefix, callee.command);
      if (callee.command->analyze != nullptr) callee.command->analyze(resolved.call, sections_);
    });
    if (outcome.has_passed()) return loop_body;
    if (outcome.diagnostic.notes.empty())
      outcome.diagnostic.notes.push_back(std::format("usage: {}", callee.command->format_usage()));
    throw Abort(std::move(outcome));
  }

  void check_sections(const parse::Unpack& unpack) {
    std::map<std::string_view, std::size_t> lines;
    for (const auto& section : unpack.sections) {
      const auto [first, is_first] = lines.emplace(section.name, section.line);
      if (!is_first && !settings_.dialect.later_section_wins)
        add_finding(section.line, engine::format_duplicate_section_error(section.name, first->second));
      sections_[std::string(section.name)] = &section;
      add_failure(section.line, try_run([&] { engine::validate_directory_section(section); }));
      check_section(section);
    }
  }

  // Removes the first word of `line`. Returns its command if that is one of testscript's checks, but not
  // `exec`.
  const engine::Command* take_check(std::string_view& line) const {
    const engine::Command* command = engine::find_command(settings_.commands, line.substr(0, line.find(' ')));
    const bool is_check = command != nullptr && command->in_testscript &&
                          command->role == engine::Command::Role::check && !command->runs_programs();
    return is_check && take_prefix(line, command->name) && take_prefix(line, " ") ? command : nullptr;
  }

  [[nodiscard]] bool looks_like_output_check(std::string_view line) const {
    const engine::Command* command = take_check(line);
    if (command == nullptr) return false;
    if (command->operands.front().kind == engine::Operand::Kind::pattern)
      return command->operands.size() == 1 && (line.starts_with('\'') || line.starts_with('.'));
    return command->operands.front().name == "SOURCE" &&
           (line.starts_with("stdout ") || line.starts_with("stderr "));
  }

  // A shell script has `exec` too, so there only our own checks count.
  [[nodiscard]] bool looks_like_command(std::string_view line, std::string_view rest,
                                        bool is_shell_script) const {
    if (take_prefix(line, "! ") && line.starts_with("exec ")) return true;
    if (looks_like_output_check(line)) return true;
    if (is_shell_script) return false;
    const bool has_exec = take_prefix(line, "exec ");
    const bool is_tested = settings_.programs.find_name(take_until(line, " ")) != nullptr;
    take_prefix(rest, "! ");
    return (has_exec && is_tested) || ((has_exec || is_tested) && take_check(rest) != nullptr);
  }

  // Lines that were added at the end of a script become part of its last file, and never run.
  void check_section(const parse::Section& section) {
    // Such a section is itself a script, for a program that runs scripts.
    if (section.name.ends_with(".txtar") || section.name.ends_with(".md")) return;
    const bool is_shell_script = section.content.starts_with("#!") || section.name.ends_with(".sh");
    std::string_view rest = section.content;
    for (std::size_t line = section.line + 1; !rest.empty(); ++line) {
      const std::string_view text = take_line(rest);
      if (!looks_like_command(text, rest, is_shell_script)) continue;
      return add_finding(line, std::format("this looks like a command, but it is part of the section {} and "
                                           "never runs; commands stand before the first section",
                                           quote(section.name)));
    }
  }

  const engine::Settings& settings_;
  const engine::Script& script_;
  bool knows_all_names_;
  bool knows_all_conditions_ = knows_all_names_;
  engine::Resolver resolver_{settings_, settings_.dialect, engine::Expander()};
  engine::Conditions defined_;
  engine::SectionMap sections_;
  std::string_view offending_word_;  // A view of the current step's source, or empty.
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> check_script(const engine::Settings& settings, const engine::Script& script,
                                  SettingsCoverage coverage, const engine::Conditions* caller_conditions,
                                  std::size_t max_glob_entries) {
  return Checker(settings, script, coverage, caller_conditions).run(max_glob_entries);
}

void add_defined_conditions(const engine::Settings& settings, const engine::Script& script,
                            engine::Conditions& defined) {
  for (const auto& step : script.get_document().steps) {
    const parse::Statement* statement = step.get_statement();
    if (statement == nullptr || statement->words.size() < 2) continue;
    const engine::Command* command = engine::find_command(settings.commands, statement->words.front().source);
    if (command != nullptr && command->defines_condition)
      defined.emplace(statement->words[1].get_text(), false);
  }
}

engine::Conditions collect_defined_conditions(const engine::Settings& settings,
                                              const engine::Script& script) {
  engine::Conditions defined;
  const auto add_conditions = [&](const engine::Script& source) {
    add_defined_conditions(settings, source, defined);
  };
  add_conditions(script);
  if (settings.setup) add_conditions(*settings.setup);
  // A file that cannot be read is reported when it is checked itself.
  if (!settings.suite.setup_path.empty())
    try_run([&] { add_conditions(*engine::Script::load(settings.suite.setup_path)); });
  for (const auto& path : settings.command_files | std::views::values)
    try_run([&] { add_conditions(*engine::Script::load(path)); });
  return defined;
}

}  // namespace cliscript::analysis
