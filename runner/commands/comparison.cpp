// cmp and cmpenv: their flags, and the hint that names a flag which was forgotten.

#include <cmath>
#include <optional>
#include <string>

#include <format>
#include <utility>
#include "base/numbers.h"
#include "base/quoting.h"
#include "base/strings.h"
#include "commands/json.h"
#include "commands/rows.h"
#include "engine/golden_check.h"
#include "os/file_trees.h"
#include "terminal/style.h"
#include "text/numbers.h"

namespace cliscript::commands {
namespace {

text::Tolerance read_tolerance(std::string_view value) {
  const auto read_bound = [value](std::string_view word) {
    const bool is_number = !word.empty() && text::get_number_length(word, 0) == word.size();
    const auto bound = static_cast<double>(is_number ? to_real(word).value_or(-1) : -1);
    if (!std::isfinite(bound) || bound < 0) {
      throw_script_error(
          "{} is not a tolerance: write REL or REL,ABS with numbers from 0 up, such as 1e-6 or 0,0.01",
          quote(value));
    }
    return bound;
  };
  const std::size_t comma = value.find(',');
  return {.relative = read_bound(value.substr(0, comma)),
          .absolute = comma == std::string_view::npos ? 0 : read_bound(value.substr(comma + 1))};
}

void validate_comparison(const Call& call, const Dialect& /*dialect*/) {
  if (call.has_flag("json") && (call.has_flag("pattern") || call.has_flag("sorted")))
    throw_script_error("-json goes with neither -pattern nor -sorted");
  if (const std::string& source = call.operands[0];
      call.has_flag("mode") && (source == "stdout" || source == "stderr" || source == "ttyout"))
    throw_script_error("-mode compares files or directories, and {} has no permissions", source);
  if (call.operands[0] == call.operands[1]) throw_script_error("a file cannot be compared with itself");
}

golden::Syntax get_golden_syntax(const Call& call, bool expands) {
  return {.variables = expands, .escaped = call.has_flag("escaped"), .pattern = call.has_flag("pattern")};
}

// Only a section's patterns and escapes are known before the script runs.
template <bool Expands>
void analyze_golden(const Call& call, const engine::SectionMap& sections) {
  const auto section = sections.find(call.operands.back());
  if (section == sections.end() || !(call.has_flag("pattern") || call.has_flag("escaped"))) return;
  golden::compare({"", os::Content::from_bytes(os::share_bytes(""))},
                  {section->first,
                   os::Content::from_bytes(os::share_bytes(section->second->content)),
                   {.syntax = get_golden_syntax(call, Expands)}},
                  {.variables = Variables(), .secrets = text::Secrets(), .check_cancellation = [] {}});
}

golden::Options make_comparison_options(State& state, const Call& call, bool expands) {
  golden::Options options{
      .syntax = get_golden_syntax(call, expands),
      .ignores_crlf = call.has_flag("text"),
      .ignores_order = call.has_flag("sorted"),
      .expands_actual = expands && state.get_settings().dialect.cmpenv_expands_both_sides};
  options.syntax.requires_set_variables = expands && !state.get_settings().dialect.unset_is_empty;
  if (const auto tolerance = call.get_flag("tolerance")) options.tolerance = read_tolerance(*tolerance);
  if (call.has_flag("json")) {
    options.read_json = [&state](const std::string& name, const os::SharedBytes& text) {
      return read_json(state, name, text);
    };
  }
  return options;
}

// Returns the single change to the line that would make it pass, if there is one.
std::optional<std::string> find_missing_flag(State& state, const Call& call, bool expands) {
  constexpr std::size_t kMaxHintBytes = std::size_t{1} << 18U;
  const golden::Actual actual{call.operands[0], state.get_files().open_source(call.operands[0])};
  const os::Content expected = state.get_files().open_file(call.operands[1]);
  if (actual.content.size() > kMaxHintBytes || expected.size() > 2 * kMaxHintBytes) return std::nullopt;
  const auto would_pass = [&](const Call& variant, bool with_variables) {
    return try_run([&] {
             validate_comparison(variant, state.get_settings().dialect);
             const golden::Comparison comparison(
                 actual,
                 {call.operands[1], expected, make_comparison_options(state, variant, with_variables)},
                 engine::make_comparison_context(state));
             return Outcome::from_check(comparison.is_match(), "");
           })
        .has_passed();
  };
  if (!expands && would_pass(call, true)) return "cmpenv, which expands variables";
  for (const char* flag : {"text", "escaped", "pattern", "json", "sorted"}) {
    // Lines with nothing but placeholders or numbers to tell them apart take quadratic time to put in order.
    const bool is_inexact = call.has_flag("pattern") || call.has_flag("tolerance");
    if (flag == std::string_view("sorted") && is_inexact && expected.size() > kMaxHintBytes / 32) continue;
    Call variant = call;
    if (variant.flags.emplace(flag, "").second && would_pass(variant, expands))
      return std::string("-") + flag;
  }
  return std::nullopt;
}

// An entry that either side lacks is left to the comparison of contents.
std::optional<std::string> find_mode_difference(State& state, const engine::GoldenCheck& check) {
  const os::FileInfo actual = os::get_file_info(state.get_files().resolve_readable_path(check.actual));
  const os::FileInfo expected = os::get_file_info(state.get_files().resolve_readable_path(check.expected));
  if (actual.kind != expected.kind) return std::nullopt;
  unsigned compared_bits = os::get_supported_mode_bits();
  // New directories inherit this bit if the work directory has it.
  if (actual.kind == os::FileKind::directory)
    compared_bits &=
        ~(os::get_file_info(state.get_workspace().get_work_directory()).special_mode & os::kSetGroupIdBit);
  const unsigned actual_mode = actual.mode | actual.special_mode;
  const unsigned expected_mode = expected.mode | expected.special_mode;
  if (((actual_mode ^ expected_mode) & compared_bits) == 0) return std::nullopt;
  return std::format("{} has mode {:03o}, but {} has mode {:03o}", check.actual, actual_mode, check.expected,
                     expected_mode);
}

std::optional<std::string> find_mode_difference_in_tree(State& state, const engine::GoldenCheck& check) {
  auto difference = find_mode_difference(state, check);
  const std::string root = state.get_files().resolve_readable_path(check.actual);
  if (os::get_file_info(root).kind != os::FileKind::directory) return difference;
  os::walk_tree(root, [&](const std::string& name, os::FileKind kind) {
    state.get_deadline().check();
    if (!difference && kind != os::FileKind::link)
      difference = find_mode_difference(state, check.make_child(name));
    return !difference;
  });
  return difference;
}

Outcome compare(State& state, const Call& call, bool expands) {
  const engine::GoldenCheck check{.actual = call.operands[0],
                                  .expected = call.operands[1],
                                  .options = make_comparison_options(state, call, expands),
                                  .is_quiet = call.has_flag("q")};
  const engine::FileAccess& files = state.get_files();
  const bool is_stream = files.get_stream(check.actual) != nullptr;
  if (!is_stream && files.resolve_path(check.actual) == files.resolve_path(check.expected))
    throw_script_error("a file cannot be compared with itself");
  engine::reject_changed_golden(state, check, call.is_negated());
  if (call.has_flag("mode")) {
    if (auto difference = find_mode_difference_in_tree(state, check))
      return Outcome::fail(*std::move(difference));
  }
  if (!is_stream &&
      os::get_file_info(files.resolve_readable_path(check.actual)).kind == os::FileKind::directory)
    return engine::check_directory(state, check);
  Outcome outcome = engine::check_file(state, check);
  if (outcome.kind != Outcome::Kind::failed || check.is_quiet) return outcome;
  outcome.explanation = [&state, call, expands,
                         explain = std::move(outcome.explanation)](Diagnostic& diagnostic) {
    explain(diagnostic);
    if (const auto& screen = state.get_scope().output.out;
        screen.has_style_tags && call.operands[0] == "stdout") {
      const os::SharedBytes expected = state.get_files().open_file(call.operands[1]).load();
      for (auto& note : terminal::describe_style_differences(screen.bytes->view(), expected->view()))
        diagnostic.notes.push_back(std::move(note));
    }
    if (const auto flag = find_missing_flag(state, call, expands))
      diagnostic.notes.push_back(std::format("hint: they are the same with {}", *flag));
  };
  return outcome;
}

template <bool Expands>
engine::Command make_comparison_row(std::string_view name, std::string_view summary) {
  return {.name = name,
          .flags = {{"q"},
                    {"json"},
                    {"pattern"},
                    {"escaped"},
                    {"text"},
                    {"sorted"},
                    {"mode"},
                    {"tolerance", "REL[,ABS]", validate_with<read_tolerance>}},
          .operands = {{"SOURCE", Kind::path}, {"EXPECTED", Kind::path}},
          .summary = summary,
          .role = Role::check,
          .run = [](State& state, const Call& call) { return compare(state, call, Expands); },
          .validate = validate_comparison,
          .analyze = analyze_golden<Expands>,
          .in_testscript = true};
}

}  // namespace

CommandList make_comparison_commands() {
  return {
      make_comparison_row<false>("cmp", "check that output, a file or a directory equals an expected one"),
      make_comparison_row<true>("cmpenv", "the same, with variables expanded in the expected file")};
}

}  // namespace cliscript::commands
