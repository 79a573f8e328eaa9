#include "commands/pattern_search.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <utility>

#include "base/strings.h"
#include "commands/patterns.h"
#include "parse/reference.h"
#include "text/escapes.h"
#include "text/excerpt.h"
#include "text/literal_search.h"
#include "text/similar.h"

namespace cliscript::commands {
namespace {

constexpr std::string_view kMetacharacters = "\\+*?()[{^$";
constexpr const char* kIntendedPatternHint =
    "hint: if the regular expression is intended, enclose it in (?:...)";

std::string_view strip_line_anchors(std::string_view pattern) {
  take_prefix(pattern, "^");
  if (pattern.ends_with('$')) pattern.remove_suffix(1);
  return pattern;
}

// Whether `pattern` is only an escape such as \r or \x1b. Those occur in paths and in escaped output.
bool is_single_escape(std::string_view pattern) {
  if (pattern.size() == 4) return pattern.starts_with("\\x") || pattern.starts_with("\\0");
  return pattern.size() == 2 && pattern.starts_with('\\');
}

[[noreturn]] void throw_error_with_note(std::string reason, std::string note) {
  throw Abort({.kind = Outcome::Kind::script_error,
               .diagnostic = {.reason = std::move(reason), .notes = {std::move(note)}}});
}

}  // namespace

Pattern::Pattern(std::string_view source, const Call& call)
    : source_(source),
      encoding_(call.has_flag("bytes") || call.has_flag("fixed") ? text::Encoding::bytes
                                                                 : text::Encoding::utf8) {
  // read_pattern() rejects an empty pattern, under -fixed too.
  if (source.empty() || !call.has_flag("fixed")) regex_ = read_pattern(source, encoding_);
}

std::optional<std::size_t> Pattern::locate_match(const text::Subject& subject,
                                                 const CancellationCheck& check_cancellation) {
  return regex_ ? regex_->locate_match(subject, check_cancellation)
                : text::LiteralSearch(source_, subject.get_text(), check_cancellation).find_next();
}

std::size_t Pattern::count_matches(const text::Subject& subject,
                                   const CancellationCheck& check_cancellation) {
  return regex_ ? regex_->count_matches(subject, check_cancellation)
                : text::LiteralSearch(source_, subject.get_text(), check_cancellation).count_matches();
}

PatternSearch::PatternSearch(State& state, Pattern pattern, std::string source, os::SharedBytes bytes)
    : state_(state),
      pattern_(std::move(pattern)),
      source_(std::move(source)),
      bytes_(std::move(bytes)),
      subject_(bytes_->view(), pattern_.get_encoding()) {}

void PatternSearch::require_complete_lines() {
  const auto* stream = state_.get_scope().output.find_stream(source_);
  subject_.edges.ends_line = stream == nullptr || stream->bytes != bytes_ || !stream->is_incomplete;
}

std::optional<std::size_t> PatternSearch::locate_match() {
  return pattern_.locate_match(subject_, state_.get_cancellation_check());
}

std::size_t PatternSearch::count_matches() {
  return pattern_.count_matches(subject_, state_.get_cancellation_check());
}

std::optional<std::string_view> PatternSearch::capture_match() {
  return pattern_.find_regex()->capture(subject_, state_.get_cancellation_check());
}

void PatternSearch::validate_match() {
  if (pattern_.find_regex() == nullptr) return;
  // shfmt's own suite quotes the shell's operator |& unescaped, and must keep running. --check reports it.
  if (!pattern_.get_source().starts_with("|& "))
    reject_universal_pattern(*pattern_.find_regex(), state_.get_cancellation_check());
  const text::PatternSyntax& syntax = pattern_.find_regex()->get_syntax();
  if (!syntax.word_class.empty() && !syntax.portable.starts_with("(?:") &&
      matches_variant(replace_all(syntax.portable, syntax.word_class, "\\" + syntax.word_class)))
    reject_word_class(syntax.word_class);
}

void PatternSearch::validate_absence() {
  if (pattern_.find_regex() == nullptr || bytes_->size() == 0) return;
  const std::string& pattern = pattern_.get_source();
  reject_calls_without_arguments();
  reject_literal_text(pattern, false, false);
  if (const std::string_view inner = strip_line_anchors(pattern); inner != pattern)
    reject_literal_text(inner, pattern.starts_with('^'), pattern.ends_with('$'));
  reject_literal_delimiters();
  reject_basic_syntax();
  reject_unexpanded_variable();
  if (matches_only_as_bytes()) {
    throw_error_with_note(
        std::format("{} as UTF-8, but its bytes match; write -bytes", describe_result("no match")),
        R"(hint: for a code point, write \x{80} instead of \x80)");
  }
}

bool PatternSearch::matches_text(std::string_view text) {
  return pattern_.locate_match(text::Subject(text, pattern_.get_encoding()), state_.get_cancellation_check())
      .has_value();
}

bool PatternSearch::matches_only_as_bytes() {
  if (pattern_.get_encoding() == text::Encoding::bytes ||
      !pattern_.find_regex()->get_syntax().has_high_byte_escape)
    return false;
  try {
    return text::Regex(pattern_.get_source(), text::Encoding::bytes)
        .locate_match(text::Subject(bytes_->view(), text::Encoding::bytes), state_.get_cancellation_check())
        .has_value();
  } catch (const InputError&) {
    return false;  // It also has a code point above \xff.
  }
}

void PatternSearch::reject_literal_text(std::string_view literal, bool starts_line, bool ends_line) {
  const std::size_t special = literal.find_first_of(kMetacharacters);
  // A pattern that matches `literal` has already shown that it is absent.
  if (special == std::string_view::npos || is_single_escape(literal) || matches_text(literal)) return;
  const std::string_view text = bytes_->view();
  text::LiteralSearch search(literal, text, state_.get_cancellation_check());
  for (auto offset = search.find_next(); offset; offset = search.find_next(*offset + 1)) {
    const std::string_view rest = text.substr(*offset + literal.size());
    if (starts_line && *offset > 0 && text[*offset - 1] != '\n') continue;
    if (ends_line && !rest.empty() && !rest.starts_with('\n')) continue;
    throw_error_with_note(
        std::format("{0}, but line {1} has that literal text; write -fixed {2}, or \\{3} for {3}",
                    describe_result("no match"), get_line_number(text, *offset), quote_pattern(literal),
                    literal[special]),
        kIntendedPatternHint);
  }
}

// A group such as the one in "^error: .* f(1)$" has no effect on a negative check, so it was meant as text.
// The same applies to the class in "argv[1]".
void PatternSearch::reject_literal_delimiters() {
  const text::PatternSyntax& syntax = pattern_.find_regex()->get_syntax();
  if (syntax.redundant_delimiters.empty() || !syntax.is_go_compatible || syntax.portable.starts_with("(?:"))
    return;
  std::string escaped;
  std::size_t begin = 0;
  for (const std::size_t offset : syntax.redundant_delimiters) {
    escaped.append(syntax.portable, begin, offset - begin) += '\\';
    begin = offset;
  }
  escaped.append(syntax.portable, begin);
  if (!matches_variant(escaped)) return;
  const bool is_class = syntax.portable[syntax.redundant_delimiters.front()] == '[';
  throw_error_with_note(
      std::format("{}, only because its {}; write {}", describe_result("no match"),
                  is_class ? "brackets form a class" : "parentheses form a group", quote_pattern(escaped)),
      kIntendedPatternHint);
}

// grep(1) reads a\|b as alternatives.
void PatternSearch::reject_basic_syntax() {
  const text::PatternSyntax& syntax = pattern_.find_regex()->get_syntax();
  if (syntax.basic_operator.empty() || syntax.has_alternatives || syntax.portable.starts_with("(?:")) return;
  std::string extended = syntax.portable;
  for (const std::size_t offset : syntax.basic_escapes | std::views::reverse) {
    const char symbol = extended[offset + 1];
    extended.replace(offset, 2, symbol == '<' || symbol == '>' ? "\\b" : std::string(1, symbol));
  }
  if (!matches_variant(extended)) return;
  const auto occurs_with_next_character = [&](std::size_t offset) {
    const std::string pair = syntax.portable.substr(offset + 1, 2);
    return pair.starts_with('|') && bytes_->view().contains(pair);
  };
  if (std::ranges::any_of(syntax.basic_escapes, occurs_with_next_character)) return;
  // Plain text is also plausible if the subject has the character in the matching word, or has rows or tags.
  if (matches_variant(std::format(R"((?:{})\S*\{})", extended, syntax.basic_operator)) ||
      matches_variant(std::format(R"(\{}\S*(?:{}))", syntax.basic_operator, extended)) ||
      (syntax.basic_operator == "|" && matches_variant(R"(^\S+ *\|)")) ||
      (syntax.basic_operator == ">" && matches_variant(R"(<\w[^<>\n]*>)")))
    return;
  throw_error_with_note(
      std::format("{0}, only because \\{1} is a plain {1}; write {2}", describe_result("no match"),
                  syntax.basic_operator, quote_pattern(extended)),
      kIntendedPatternHint);
}

bool PatternSearch::matches_variant(const std::string& pattern) {
  const Outcome outcome = try_run([&] {
    text::Regex regex(pattern, pattern_.get_encoding());
    return Outcome::from_check(regex.locate_match(subject_, state_.get_cancellation_check()).has_value(), "");
  });
  return outcome.has_passed();
}

// Single quotes keep "$NAME" from expanding, and as a pattern it never matches.
void PatternSearch::reject_unexpanded_variable() {
  std::string_view rest = pattern_.get_source();
  if (!pattern_.find_regex()->get_syntax().has_anchors || rest.contains("\\Q")) return;
  std::string expanded;
  std::string_view variable;
  while (!rest.empty()) {
    const auto [source, reference] = parse::take_token(rest);
    const auto value = reference && !expanded.ends_with('\\')
                           ? state_.get_scope().variables.get(reference->name)
                           : std::nullopt;
    if (value) variable = source;
    expanded += value ? text::quote_for_pattern(*value) : std::string(source);
  }
  if (!variable.empty() && matches_variant(expanded)) {
    throw_script_error("{0}, only because {1} is not expanded inside single quotes; write '...'{1}'...'",
                       describe_result("no match"), variable);
  }
}

// `calls` prints a blank line for a call without arguments.
void PatternSearch::reject_calls_without_arguments() {
  const auto stub_name = state_.get_provenance().find_stub_name(bytes_);
  if (!stub_name || bytes_->view().find_first_not_of('\n') != std::string_view::npos) return;
  if (matches_text("a") && matches_text("0")) {
    throw_script_error(
        "{0} was called without arguments, which this check cannot detect; write calls -count=0 {0}",
        *stub_name);
  }
}

std::string PatternSearch::describe_result(std::string_view amount) const {
  return std::format("{} {} in {}", amount, describe_pattern(pattern_.get_source()), source_);
}

void PatternSearch::explain_match(std::size_t offset, Diagnostic& diagnostic) const {
  diagnostic.notes.push_back(
      std::format("at line {}", text::format_numbered_line(subject_.get_text(), offset)));
}

void PatternSearch::explain_absence(Diagnostic& diagnostic) {
  const std::string_view text = subject_.get_text();
  if (text.empty()) diagnostic.reason += ", which is empty";
  const text::Regex* regex = pattern_.find_regex();
  if (const auto offset = text::find_nearest_substring(
          text, regex == nullptr ? pattern_.get_source() : regex->get_syntax().literal)) {
    diagnostic.notes.push_back(std::format("nearest is line {}", text::format_numbered_line(text, *offset)));
    if (diagnostic.notes.back().contains(state_.get_workspace().get_work_directory()))
      diagnostic.notes.emplace_back(
          "$WORK there stands for the directory's path; in a pattern, write '...'$WORK'...'");
  }
  if (const std::string hint = find_likely_mistake(); !hint.empty())
    diagnostic.notes.push_back(std::format("hint: {}", hint));
  if (is_output()) {
    state_.get_log().on_earlier_output(source_, text);
  } else {
    state_.get_log().on_output(source_, text);
  }
}

bool PatternSearch::is_output() const {
  return bytes_ == state_.get_scope().output.out.bytes || bytes_ == state_.get_scope().output.err.bytes;
}

std::string PatternSearch::find_likely_mistake() {
  constexpr std::size_t kMaxHintSize = std::size_t{1} << 20U;
  const std::string_view text = subject_.get_text();
  const process::Output& output = state_.get_scope().output;
  if (!subject_.edges.ends_line && matches_text(text))
    return R"(the job may still extend its last line, so $ needs a newline; for the end so far, write \z)";
  const bool is_stdout = bytes_ == output.out.bytes;
  const os::SharedBytes& other = is_stdout ? output.err.bytes : output.out.bytes;
  if (is_output() && other && matches_text(other->view()))
    return is_stdout ? "it is in stderr" : "it is in stdout";
  if (pattern_.find_regex() == nullptr) return "";
  if (matches_only_as_bytes())
    return R"(the bytes match, but \x80 to \xff are code points in UTF-8; write -bytes)";
  if (text.size() < kMaxHintSize && text.contains("\r\n") && matches_text(replace_all(text, "\r\n", "\n")))
    return "the lines end in CRLF, and $ does not match before the CR; write \\r?$";
  const std::string_view literal = strip_line_anchors(pattern_.get_source());
  const std::size_t special = literal.find_first_of(kMetacharacters);
  if (special == std::string_view::npos || !text.contains(literal)) return "";
  return std::format("the text is there, but {0} is special in a pattern; write \\{0}", literal[special]);
}

}  // namespace cliscript::commands
