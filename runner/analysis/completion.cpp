#include "analysis/completion.h"

#include <algorithm>
#include <array>
#include <format>
#include <ranges>
#include <string_view>
#include <utility>

#include "core/outcome.h"
#include "engine/conditions.h"
#include "parse/reference.h"
#include "parse/words.h"
#include "process/programs.h"

namespace cliscript::analysis {
namespace {

// The documented variables of engine::make_initial_scope(), which needs a workspace on disk.
constexpr auto kInitialVariables = std::to_array<std::string_view>(
    {"WORK", "PWD", "HOME", "TMPDIR", "TZ", "PATH", "SCRIPT_DIR", "devnull", "exe"});

class CandidateCollector {
 public:
  // `symbols` are those of `draft`, and `target` is the one to complete.
  CandidateCollector(const Draft& draft, const std::vector<Symbol>& symbols, const Symbol& target)
      : settings_(draft.get_settings()), script_(draft.get_script()), symbols_(symbols), target_(target) {}

  std::vector<Candidate> collect() {
    using enum Symbol::Role;
    if (target_.role == command) add_commands();
    if (target_.role == program || (target_.role == command && !settings_.require_exec)) add_programs();
    if (target_.role == flag) add_flags();
    if (target_.role == condition) add_conditions();
    if (target_.role == variable) add_variables();
    if (target_.role == path) add_sections();
    std::ranges::stable_sort(candidates_, {}, &Candidate::text);
    const auto duplicates = std::ranges::unique(candidates_, {}, &Candidate::text);
    candidates_.erase(duplicates.begin(), duplicates.end());
    return std::move(candidates_);
  }

 private:
  void add(Candidate::Kind kind, std::string_view text, std::string detail = {}) {
    candidates_.push_back({.kind = kind, .text = std::string(text), .detail = std::move(detail)});
  }

  // A command file overrides a built-in of the same name, so it comes first.
  void add_commands() {
    for (const auto& [name, path] : settings_.command_files)
      add(Candidate::Kind::callee, parse::quote_word(name), path);
    for (const auto& command : settings_.commands)
      add(Candidate::Kind::built_in, command.name, command.format_usage());
  }

  void add_programs() {
    for (const auto& name : settings_.programs.by_name | std::views::keys)
      add(Candidate::Kind::callee, parse::quote_word(name), "program under test");
  }

  void add_flags() {
    for (const auto& flag : target_.command->flags) {
      add(Candidate::Kind::flag, std::format("-{}{}", flag.name, flag.value.empty() ? "" : "="),
          std::string(flag.value));
    }
  }

  void add_conditions() {
    for (const auto& name :
         engine::list_conditions(settings_, collect_defined_conditions(settings_, script_)))
      add(Candidate::Kind::condition, name);
    add(Candidate::Kind::condition, "exec:", "PROG");
    add(Candidate::Kind::condition, "env:", "NAME[=VALUE]");
  }

  // Values are never shown, since they may be secrets.
  void add_variables() {
    constexpr auto kKind = Candidate::Kind::variable;
    for (const auto name : kInitialVariables) add(kKind, name);
    for (const auto& name : settings_.programs.by_name | std::views::keys)
      add(kKind, process::get_program_variable(name));
    for (const auto& [name, value] : settings_.assigned) add(kKind, name);
    for (const auto& [name, value] : settings_.passed) add(kKind, name);
    for (const auto& entry : settings_.call_variables.get_entries())
      add(kKind, entry.substr(0, entry.find('=')));
    for (const auto& axis : script_.get_directives().axes) {
      for (const auto& name : axis.table.empty() ? std::vector{axis.variable}
                                                 : script_.get_tables().get_entry(axis).table.variables)
        add(kKind, name);
    }
    add_mentioned_variables(symbols_);
    if (settings_.setup) add_mentioned_variables(list_symbols(settings_, settings_.setup->get_document()));
    // A suite setup that cannot be loaded is reported when it is checked itself.
    if (const std::string& path = settings_.suite.setup_path; !path.empty())
      try_run([&] {
        add_mentioned_variables(list_symbols(settings_, engine::Script::load(path)->get_document()));
      });
  }

  void add_mentioned_variables(const std::vector<Symbol>& symbols) {
    for (const auto& symbol : symbols) {
      if (symbol.role == Symbol::Role::variable && &symbol != &target_ &&
          parse::get_name_length(symbol.name) > 0)
        add(Candidate::Kind::variable, symbol.name);
    }
  }

  void add_sections() {
    if (target_.placeholder == "SOURCE") {
      for (const std::string_view stream : {"stdout", "stderr", "ttyout"})
        add(Candidate::Kind::built_in, stream);
    }
    for (const engine::Script* script : {&script_, settings_.setup.get()}) {
      if (script == nullptr) continue;
      for (const parse::Section* section : list_sections(script->get_document()))
        add(Candidate::Kind::section, parse::quote_word(section->name));
    }
  }

  const engine::Settings& settings_;
  const engine::Script& script_;
  const std::vector<Symbol>& symbols_;
  const Symbol& target_;
  std::vector<Candidate> candidates_;
};

// The length of the syntax in `typed`, the text of a symbol before the cursor, that a candidate follows.
std::size_t get_kept_length(Symbol::Role role, std::string_view typed) {
  if (role == Symbol::Role::variable) return typed.find_last_of("${") + 1;
  return role == Symbol::Role::condition ? typed.find_last_of("[(|!") + 1 : 0;
}

}  // namespace

// A letter inserted at the cursor turns a blank line, a bare "$" or a bare "-" into a word that has a role.
Completion complete_word(const Draft& draft, std::size_t offset) {
  std::string content = draft.get_content();
  const std::string_view before = std::string_view(content).substr(0, offset);
  const auto name_begin =
      std::ranges::find_if_not(before | std::views::reverse, parse::is_name_character).base();
  const bool is_in_braces = std::string_view(before.begin(), name_begin).ends_with("${");
  content.insert(offset, is_in_braces ? "x}" : "x");
  const Draft extended(draft.get_settings(), draft.get_coverage(), draft.get_script().get_path(),
                       std::move(content));
  const std::vector<Symbol> symbols = list_symbols(extended.get_settings(), extended.get_document());
  const Symbol* symbol = extended.find_symbol(symbols, offset);
  if (symbol == nullptr) return {};
  ContentRange range{.begin = extended.get_range(symbol->span).begin, .end = offset};
  range.begin += get_kept_length(symbol->role, extended.get_text(range));
  if (extended.get_text(range).contains('\n')) return {};
  return {.range = range, .candidates = CandidateCollector(extended, symbols, *symbol).collect()};
}

}  // namespace cliscript::analysis
