#include "commands/patterns.h"

#include <format>
#include <functional>
#include <memory>
#include <utility>

#include "base/quoting.h"
#include "base/strings.h"
#include "commands/pattern_search.h"
#include "commands/rows.h"
#include "engine/golden_check.h"
#include "text/excerpt.h"

namespace cliscript::commands {
namespace {

// Shared with the outcome's explanation.
using SharedSearch = std::shared_ptr<PatternSearch>;

Outcome make_no_match_failure(const SharedSearch& search, const Call& call) {
  if (call.is_negated()) search->validate_absence();
  return Outcome::from_check(false, search->describe_result("no match"),
                             [search, is_quiet = call.has_flag("q")](Diagnostic& diagnostic) {
                               if (!is_quiet) search->explain_absence(diagnostic);
                             });
}

Outcome make_match_outcome(bool has_passed, const SharedSearch& search, std::size_t offset,
                           const Call& call) {
  return Outcome::from_check(has_passed, search->describe_result("unexpected match"),
                             [search, offset, is_quiet = call.has_flag("q")](Diagnostic& diagnostic) {
                               if (!is_quiet) search->explain_match(offset, diagnostic);
                             });
}

void validate_flags(const Call& call, const Dialect& dialect) {
  if (call.has_flag("count") && call.is_negated() && !dialect.negates_whole_checks)
    throw_script_error("-count does not go with !");
  for (const std::string_view flag : {"count", "fixed", "bytes"}) {
    if (call.has_flag("exact") && call.has_flag(flag))
      throw_script_error("-exact compares the whole source with literal text, so it does not go with -{}",
                         flag);
  }
}

bool is_negative_check(const Call& call) { return call.is_negated() || call.get_flag("count") == "0"; }

Outcome check_match_count(const SharedSearch& search, std::size_t expected_count, const Call& call) {
  if (expected_count == 0) {
    if (const auto offset = search->locate_match()) return make_match_outcome(false, search, *offset, call);
    if (call.prefix == parse::Prefix::none) search->validate_absence();
    return Outcome::pass(search->describe_result("no match"));
  }
  const std::size_t count = search->count_matches();
  if (count == 0) return make_no_match_failure(search, call);
  const std::string description = search->describe_result(format_count(count, "match", "matches"));
  return count == expected_count ? Outcome::pass(description)
                                 : Outcome::fail(std::format("{}, expected {}", description, expected_count));
}

Outcome check_pattern(State& state, const Call& call, const std::string& source,
                      const std::function<os::SharedBytes()>& read) {
  if (call.has_flag("exact")) {
    return engine::check_exact_text(state, {source, os::Content::from_bytes(read())}, call);
  }
  // An invalid pattern is reported before a missing source.
  Pattern pattern(call.operands.front(), call);
  const auto search = std::make_shared<PatternSearch>(state, std::move(pattern), source, read());
  if (!is_negative_check(call)) search->require_complete_lines();
  if (const auto count = call.get_flag("count")) return check_match_count(search, read_count(*count), call);
  const auto offset = search->locate_match();
  if (!offset) return make_no_match_failure(search, call);
  if (call.prefix == parse::Prefix::none) search->validate_match();
  return make_match_outcome(true, search, *offset, call);
}

Outcome match_buffer(State& state, const Call& call, const std::string& name) {
  Outcome outcome = check_pattern(state, call, name, [&] { return state.get_files().get_stream(name); });
  // A negative check that is about to pass also sees the terminal's echo, which may show a password.
  const os::SharedBytes with_echo = state.get_scope().output.find_stream(name)->bytes_with_echo;
  if (!with_echo || !is_negative_check(call) || outcome.has_passed() == call.is_negated()) return outcome;
  return check_pattern(state, call, std::format("{} with the terminal's echo", name),
                       [&with_echo] { return os::SharedBytes(with_echo); });
}

Outcome match_stdout(State& state, const Call& call) { return match_buffer(state, call, "stdout"); }
Outcome match_stderr(State& state, const Call& call) { return match_buffer(state, call, "stderr"); }
Outcome match_terminal(State& state, const Call& call) { return match_buffer(state, call, "ttyout"); }

Outcome match_file(State& state, const Call& call) {
  return check_pattern(state, call, call.operands[1],
                       [&] { return state.get_files().open_file(call.operands[1]).load(); });
}

Outcome capture_match(State& state, const Call& call) {
  const std::string& source = call.operands[1];
  Pattern pattern(call.operands[2], call);
  const auto search = std::make_shared<PatternSearch>(state, std::move(pattern), source,
                                                      state.get_files().open_source(source).load());
  if (!is_negative_check(call)) search->require_complete_lines();
  const auto value = search->capture_match();
  if (!value) return make_no_match_failure(search, call);
  state.capture_variable(call.operands[0], std::string(*value), search->get_bytes());
  return Outcome::pass(search->describe_result("unexpected match"));
}

void check_capture_pattern(std::string_view pattern, const Call& call) {
  static_cast<void>(Pattern(pattern, call));
}

}  // namespace

text::Regex read_pattern(std::string_view pattern, text::Encoding encoding) {
  if (pattern.empty()) throw_script_error("the pattern is empty, so it would match anything");
  text::Regex regex(std::string(pattern), encoding);
  const text::PatternSyntax& syntax = regex.get_syntax();
  if (syntax.redundant_class.empty()) return regex;
  throw Abort(
      {.kind = Outcome::Kind::script_error,
       .diagnostic = {.reason = std::format("the class {} matches one character, but lists {} twice; for "
                                            "literal text, write -fixed, or \\[ for [",
                                            text::clip_line(syntax.redundant_class, 120),
                                            quote(syntax.repeated_character)),
                      .notes = {"hint: if the class is intended, list each character once"}}});
}

void reject_word_class(std::string_view word_class) {
  throw Abort(
      {.kind = Outcome::Kind::script_error,
       .diagnostic = {.reason = std::format("the class {0} matches any one of its letters; for literal "
                                            "text, write -fixed, or \\{0}",
                                            text::clip_line(word_class, 120)),
                      .notes = {"hint: if the class is intended, list its letters in alphabetical order"}}});
}

void reject_universal_pattern(text::Regex& pattern, const CancellationCheck& check_cancellation) {
  const std::string& word_class = pattern.get_syntax().word_class;
  // Without the output as evidence, [yn] and [KMGT] are lists of letters.
  const bool is_likely_word = word_class.size() >= std::string_view("[INFO]").size() &&
                              word_class.find_first_of("aeiouAEIOU") != std::string::npos;
  if (std::string_view rest = pattern.get_source();
      is_likely_word && take_prefix(rest, word_class) &&
      (rest.empty() || rest.starts_with(".*") || rest.starts_with(".+")))
    reject_word_class(word_class);
  if (!pattern.matches_every_text(check_cancellation)) return;
  Outcome outcome =
      Outcome::create(Outcome::Kind::script_error,
                      "the pattern matches every text, even an empty one, so this check cannot fail");
  outcome.diagnostic.notes = {
      R"(hint: a plain |, ? or * needs a backslash before it; for "any output", write .)"};
  throw Abort(std::move(outcome));
}

void check_pattern_operand(std::string_view pattern, const Call& call) {
  if (call.has_flag("exact")) return;
  Pattern parsed(pattern, call);
  if (parsed.find_regex() != nullptr && call.prefix == parse::Prefix::none && !call.has_flag("count"))
    reject_universal_pattern(*parsed.find_regex(), [] {});
}

std::string quote_pattern(std::string_view pattern) {
  return quote(replace_all(text::clip_line(pattern, 200), "'", "''"));
}

std::string describe_pattern(std::string_view pattern) {
  return std::format("for {}", quote_pattern(pattern));
}

CommandList make_pattern_commands() {
  const auto make_row = [](std::string_view name, std::string_view summary,
                           decltype(engine::Command::run) run) {
    return engine::Command{.name = name,
                           .flags = {kCountFlag, {"q"}, {"fixed"}, {"exact"}, {"bytes"}},
                           .operands = {{"PATTERN", Kind::pattern, Count::one, check_pattern_operand}},
                           .summary = summary,
                           .role = Role::check,
                           .run = run,
                           .validate = validate_flags,
                           .in_testscript = true};
  };
  engine::Command grep = make_row("grep", "check that a file matches", match_file);
  grep.operands.push_back({"FILE", Kind::path});
  return {
      make_row("stdout", "check that the last standard output matches", match_stdout),
      make_row("stderr", "check that the last standard error matches", match_stderr),
      make_row("ttyout", "check that what was written to the terminal of ttyin matches", match_terminal),
      grep,
      {.name = "capture",
       .flags = {{"bytes"}},
       .operands = {{"VAR"}, kSource, {"PATTERN", Kind::pattern, Count::one, check_capture_pattern}},
       .summary = "set a variable to the first group, or to the whole match",
       .role = Role::check,
       .run = capture_match},
  };
}

}  // namespace cliscript::commands
