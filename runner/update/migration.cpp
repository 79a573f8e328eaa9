#include "update/migration.h"

#include <algorithm>
#include <array>
#include <iterator>

#include <utility>
#include "base/strings.h"
#include "engine/resolver.h"
#include "os/files.h"
#include "parse/markdown.h"
#include "parse/pipeline.h"
#include "update/transaction.h"

namespace cliscript::update {
namespace {

bool acts_as_operator(const parse::Word& word) {
  return parse::is_operator(word) || parse::describe_unsupported_operator(word);
}

class Migrator {
 public:
  explicit Migrator(const engine::Settings& settings)
      : resolver_(settings, {.has_operators = false}, expander_) {}

  // The words of the command that format 2 would read in another way.
  std::vector<parse::Word> find_words_to_quote(engine::Words words) {
    found_.clear();
    // A line that was wrong in format 1 has no meaning to keep.
    try_run([&] { scan_command(words, nullptr); });
    return found_;
  }

 private:
  void scan_command(engine::Words words, const engine::Command* wrapper) {
    const engine::Callee callee = resolver_.find_callee(words);
    // A name that we do not know is a program or a command file. So is one of a built-in that format 1
    // lacked.
    const auto is_new = [&callee](std::string_view name) { return name == callee.name; };
    if (callee.command == nullptr || std::ranges::any_of(kNewCommands, is_new))
      return scan_arguments(callee.arguments);
    if (callee.command->runs_programs()) return scan_program(callee.arguments);
    if (callee.name == "echo") {
      const engine::Words all = callee.arguments;
      std::ranges::copy_if(all, std::back_inserter(found_), [all](const parse::Word& word) {
        return acts_as_operator(word) || (&word == all.data() && word.is("-escaped"));
      });
      return;
    }
    const engine::ResolvedCall resolved = resolver_.resolve_call(callee, parse::Prefix::none, wrapper);
    for (const auto& [operand, word] : resolved.origins) {
      const bool is_path =
          operand->kind == engine::Operand::Kind::path || operand->kind == engine::Operand::Kind::any_path;
      const bool has_tilde = word.get_unquoted_prefix().starts_with('~');
      if (is_path ? acts_as_operator(word) || word.has_star() || has_tilde
                  : operand->kind == engine::Operand::Kind::link_target && has_tilde)
        found_.push_back(word);
    }
    if (!resolved.nested.empty()) scan_command(resolved.nested, callee.command);
  }

  void scan_program(engine::Words words) {
    while (!words.empty() && expander_.expand_word(words.front()).starts_with('-')) words = words.subspan(1);
    if (words.empty()) return;
    if (acts_as_operator(words.front()) || words.front().is_assignment()) found_.push_back(words.front());
    scan_arguments(words.subspan(1));
  }

  void scan_arguments(engine::Words words) {
    for (const auto& word : words) {
      if (acts_as_operator(word) || (word.has_star() && !expander_.expand_word(word).starts_with('-')))
        found_.push_back(word);
    }
  }

  static constexpr auto kNewCommands =
      std::to_array<std::string_view>({"calls", "cond", "expect", "larger", "port", "press", "resize",
                                       "screen", "send", "shift", "stub", "umask", "unescape"});

  engine::Expander expander_;
  engine::Resolver resolver_;  // Its dialect has no operators, as in format 1.
  std::vector<parse::Word> found_;
};

}  // namespace

std::vector<MigratedWord> migrate_script(const engine::Settings& settings, const engine::Script& script,
                                         Reviewer* reviewer) {
  const parse::Document& document = script.get_document();
  // Format 1 had neither Markdown nor tables, so a script with either is new.
  if (parse::is_markdown_name(script.get_path()) || !document.directives.axes.empty()) return {};
  Migrator migrator(settings);
  std::vector<MigratedWord> migrated;
  std::vector<parse::Edit> edits;
  const auto change = [&](const parse::Step& step, const parse::Word& word, std::string after) {
    edits.push_back({step.get_span(word), after});
    migrated.push_back({step.line, std::string(word.source), std::move(after)});
  };
  for (const auto& step : document.steps) {
    const parse::Statement* statement = step.get_statement();
    if (statement == nullptr) continue;
    if (settings.dialect.has_operators) {
      for (const auto& word : migrator.find_words_to_quote(statement->words))
        change(step, word, parse::quote_literal_text(word));
    }
    if (const std::string_view comment = statement->unspaced_comment; !comment.empty())
      change(step, parse::Word::from_literal("", comment), "# " + std::string(comment.substr(1)));
  }
  if (migrated.empty()) return {};
  if (script.is_standard_input()) throw_fatal("a script from standard input has no file to write to");
  const std::string path = os::find_real_path(script.get_path()).value_or(script.get_path());
  if (is_read_only(path)) throw_fatal("not migrated: the file is read-only");
  const FileChanges changes{
      {path, {.before = document.apply_edits({}), .after = document.apply_edits(std::move(edits))}}};
  if (reviewer != nullptr && reviewer->find_declined_file("", changes, {&path, 1}, settings.secrets))
    return {};
  Transaction(changes, settings.timeout).write();
  return migrated;
}

}  // namespace cliscript::update
