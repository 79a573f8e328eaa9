#include "update/rewrite.h"

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include <format>
#include <utility>
#include "base/quoting.h"
#include "golden/pairing.h"
#include "parse/txtar.h"
#include "text/escapes.h"
#include "text/excerpt.h"
#include "text/utf8.h"

namespace cliscript::update {
namespace {

// A line of the new golden: an old line's source, or an actual line and its substitutions.
struct Draft {
  bool is_kept;
  std::string_view text;
  std::vector<Substitution> substitutions{};
};

// How many pairs from the front keep one source line whole. It is 0 if that does not survive.
std::size_t get_kept_length(const golden::Golden& golden, std::span<const golden::Pair> pairs) {
  const std::size_t first = pairs.front().golden;
  const bool is_kept =
      pairs.front().kind == golden::Pair::Kind::match || pairs.front().kind == golden::Pair::Kind::gap;
  if (!is_kept || golden.get_lines()[first].source.empty()) return 0;
  std::size_t length = 1;
  for (; first + length < golden.size() && golden.get_lines()[first + length].source.empty(); ++length) {
    if (length == pairs.size() || pairs[length].kind != golden::Pair::Kind::match) return 0;
  }
  return length;
}

bool is_changed(const golden::Pair& pair) {
  return pair.kind == golden::Pair::Kind::missing || pair.kind == golden::Pair::Kind::extra;
}

// A line that is all wildcard matches any line, so only its neighbours identify it. Returns whether each pair
// is in a run of such lines beside a change. A line that sets a variable is exempt.
std::vector<bool> find_displaced_wildcards(const golden::Golden& golden,
                                           std::span<const golden::Pair> pairs) {
  const auto is_wildcard = [&golden](const golden::Pair& pair) {
    return pair.kind == golden::Pair::Kind::match && golden.is_wildcard_only(pair.golden) &&
           !golden.get_lines()[pair.golden].has_names;
  };
  std::vector<bool> is_displaced(pairs.size());
  for (std::size_t begin = 0, end = 0; begin < pairs.size(); begin = ++end) {
    while (end < pairs.size() && is_wildcard(pairs[end])) ++end;
    const bool is_beside_change =
        (begin > 0 && is_changed(pairs[begin - 1])) || (end < pairs.size() && is_changed(pairs[end]));
    for (std::size_t index = begin; index < end; ++index) is_displaced[index] = is_beside_change;
  }
  return is_displaced;
}

// Matches "$echo" and " $ echo", which a transcript reads as output, but not an amount such as "$5".
bool resembles_command(std::string_view line) {
  line = trim(strip_newline(line));
  return take_prefix(line, "$") && !line.empty() && (line.front() < '0' || line.front() > '9');
}

void reject_dropped_command(golden::Comparison& comparison, const golden::Change& change,
                            const Lines& actual) {
  auto replacement_count = std::ranges::count_if(
      change.added, [&actual](const golden::Pair& pair) { return resembles_command(actual[pair.actual]); });
  for (const golden::Pair& pair : change.removed) {
    if (resembles_command(comparison.get_golden().get_lines()[pair.golden].source) &&
        replacement_count-- == 0) {
      throw UpdateError(
          std::format("{} looks like a mistyped command; start it with '$ ', or delete it by hand",
                      comparison.describe_line(pair.golden)));
    }
  }
}

golden::Pairing pair_unambiguously(golden::Comparison& comparison, const Lines& actual) {
  golden::Golden& golden = comparison.get_golden();
  golden::Pairing pairing = golden::pair_lines(golden, actual);
  auto ambiguous = golden::find_line_hidden_by_gap(golden, actual, pairing);
  if (comparison.get_expected().options.ignores_order && golden.has_gaps()) {
    // Without an order, any line that the gap covers could be the new form of an unmatched one.
    const auto unmatched = std::ranges::find_if(
        pairing.pairs, [](const golden::Pair& pair) { return pair.kind == golden::Pair::Kind::missing; });
    if (unmatched != pairing.pairs.end()) ambiguous = unmatched->golden;
  }
  if (ambiguous) {
    throw UpdateError(
        std::format("cannot tell which line of the output replaces {}, since a '...' could hide it; edit "
                    "that line by hand",
                    comparison.describe_line(*ambiguous)));
  }
  return pairing;
}

std::vector<Draft> draft_lines(golden::Comparison& comparison, const VaryingValues& varying) {
  const golden::Golden& golden = comparison.get_golden();
  const Lines actual = split_lines(comparison.get_actual_text());
  const golden::Pairing pairing = pair_unambiguously(comparison, actual);
  std::vector<std::size_t> unmatched;
  for (const auto& pair : pairing.pairs) {
    if (pair.kind == golden::Pair::Kind::missing) unmatched.push_back(pair.golden);
  }
  SubstitutionFinder substitutions(comparison, unmatched, varying);
  std::vector<Draft> drafts;
  const auto add_new = [&](const golden::Pair& pair, std::size_t golden_index, bool replaces_one) {
    const std::string_view line = actual[pair.actual];
    drafts.push_back({false, line, substitutions.find(strip_newline(line), golden_index, replaces_one)});
  };
  const std::vector<bool> is_displaced = find_displaced_wildcards(golden, pairing.pairs);
  for (std::span pairs(pairing.pairs); !pairs.empty();) {
    const golden::Change change = golden::get_leading_change(pairs);
    if (comparison.get_expected().options.syntax.transcript)
      reject_dropped_command(comparison, change, actual);
    for (std::size_t offset = 0; offset < change.added.size(); ++offset) {
      add_new(change.added[offset],
              offset < change.removed.size() ? change.removed[offset].golden : change.added[offset].golden,
              change.removed.size() == change.added.size());
    }
    const std::size_t kept =
        is_displaced[pairing.pairs.size() - pairs.size()] ? 0 : get_kept_length(golden, pairs);
    if (kept > 0)
      drafts.push_back({.is_kept = true, .text = golden.get_lines()[pairs.front().golden].source});
    if (kept == 0 && pairs.front().kind == golden::Pair::Kind::match)
      add_new(pairs.front(), pairs.front().golden, false);
    // Nothing can follow a new line that has no newline, not even a gap.
    if (!drafts.empty() && !drafts.back().is_kept && !drafts.back().text.ends_with('\n')) break;
    pairs = pairs.subspan(std::max<std::size_t>({kept, change.size(), 1}));
  }
  return drafts;
}

golden::Syntax get_required_syntax(const std::vector<Draft>& drafts, golden::Syntax syntax,
                                   const GoldenLocation& location) {
  for (const auto& draft : drafts) {
    if (draft.is_kept) continue;
    syntax.variables |= std::ranges::any_of(draft.substitutions, [](const Substitution& substitution) {
      return substitution.source.starts_with('$');
    });
    if (location.kind != GoldenLocation::Kind::section) continue;
    const bool fits = location.is_quoted ? draft.text.ends_with('\n') : parse::fits_in_section(draft.text);
    syntax.escaped |= !fits || text::has_unprintable(draft.text);
  }
  return syntax;
}

// A brace beside a placeholder would be read as a part of it.
void append_token(std::string& source, std::string_view token, bool follows_placeholder,
                  const golden::Syntax& syntax) {
  if (syntax.pattern && token.starts_with("{{") && source.ends_with('{'))
    source.replace(source.size() - 1, 1, R"({{\{}})");
  for (; syntax.pattern && follows_placeholder && token.starts_with('}'); token.remove_prefix(1))
    source += R"({{\}}})";
  source += token;
}

void reject_secret(std::string_view text, const text::Secrets& secrets) {
  if (const auto name = secrets.find_in(text))
    throw UpdateError(
        std::format("the output holds the value of ${} in a form that cannot be written by its name", *name));
}

std::string encode_new_line(const Draft& draft, const golden::Syntax& syntax, const text::Secrets& secrets) {
  const std::string_view line = strip_newline(draft.text);
  std::string source;
  std::size_t offset = 0;
  const auto add_literal = [&](std::size_t end) {
    const std::string_view literal = line.substr(offset, end - offset);
    reject_secret(literal, secrets);
    append_token(source, golden::encode_literal(literal, syntax), source.ends_with("}}"), syntax);
  };
  for (const auto& substitution : draft.substitutions) {
    add_literal(substitution.begin);
    append_token(source, substitution.source, false, syntax);
    offset = substitution.end;
  }
  add_literal(line.size());
  if (syntax.pattern && source == "...") source = R"({{\.\.\.}})";
  if (syntax.escaped) source = parse::escape_marker(std::move(source));
  if (draft.text.ends_with('\n')) return source + "\n";
  return syntax.escaped ? source + "\\\n" : source;
}

// A transcript has no escapes, so some lines cannot be written in one.
void reject_accidental_syntax(const Draft& draft, std::string_view source, const golden::Syntax& syntax,
                              const Variables& variables) {
  std::size_t special = source == "...\n" ? 1 : 0;
  golden::scan_golden(source, syntax, variables, [&special](const golden::Token& token) {
    special +=
        token.kind == golden::Token::Kind::variable || token.kind == golden::Token::Kind::placeholder ? 1 : 0;
  });
  const bool is_text = source.find_first_of(std::string_view("\r\0", 2)) == std::string_view::npos &&
                       text::get_valid_prefix_length(source) == source.size();
  if (is_text && special == draft.substitutions.size()) return;
  throw UpdateError(std::format(
      "the line {}{}; match it by hand, or compare the output with cmp",
      quote(text::escape_invisible(text::clip_line(strip_newline(source), 80))),
      is_text ? " would be read as a wildcard or a variable" : " has bytes that a transcript cannot hold"));
}

}  // namespace

Rewrite rewrite_golden(golden::Comparison& comparison, const GoldenLocation& location,
                       const VaryingValues& varying) {
  const golden::Syntax& old_syntax = comparison.get_expected().options.syntax;
  const golden::ComparisonContext& context = comparison.get_context();
  const auto drafts = draft_lines(comparison, varying);
  Rewrite rewrite{.text = {}, .syntax = get_required_syntax(drafts, old_syntax, location)};
  std::string added;
  for (const auto& draft : drafts) {
    const std::string source =
        draft.is_kept ? golden::convert_syntax(draft.text, old_syntax, rewrite.syntax, context.variables)
                      : encode_new_line(draft, rewrite.syntax, context.secrets);
    if (!draft.is_kept && old_syntax.transcript)
      reject_accidental_syntax(draft, source, old_syntax, context.variables);
    // A last "..." may have had no newline.
    if (!rewrite.text.empty() && !rewrite.text.ends_with('\n')) rewrite.text += '\n';
    rewrite.text += source;
    if (!draft.is_kept) added += source;
  }
  // A terminal may have wrapped a value over several lines.
  reject_secret(added, context.secrets);
  return rewrite;
}

}  // namespace cliscript::update
