#include "update/substitutions.h"

#include <algorithm>
#include <cctype>
#include <set>
#include <utility>

#include "base/strings.h"
#include "text/escapes.h"
#include "text/similar.h"
#include "text/utf8.h"

namespace cliscript::update {
namespace {

// Number of unmatched lines on each side that are candidates for a new line's predecessor.
constexpr int kSearchRadius = 8;
// Limit for the text on each side by which a placeholder is located.
constexpr std::size_t kMaxContextLength = 200;
// Where its value is empty, it is located by its context, as a placeholder is.
constexpr std::string_view kExeWord = "[EXE]";

bool is_digit_at(std::string_view line, std::size_t offset) {
  return offset < line.size() && std::isdigit(static_cast<unsigned char>(line[offset])) != 0;
}

// Whether a cut before `at` would split a word, or a number such as 1.7.
bool splits_word(std::string_view line, std::size_t offset) {
  const auto is_inside = [line](std::size_t i) {
    return parse::is_name_character(line[i]) ||
           (line[i] == '.' && is_digit_at(line, i - 1) && is_digit_at(line, i + 1));
  };
  return offset > 0 && offset < line.size() && is_inside(offset - 1) && is_inside(offset);
}

// A placeholder, and the literal text on either side by which it is found again in a line that has changed.
struct Anchor {
  std::string source;
  std::string pattern;  // Empty for kExeWord.
  std::string before;
  std::string after{};
};

std::vector<Anchor> list_anchors(std::string_view source, const golden::Syntax& syntax,
                                 const Variables& variables) {
  std::vector<Anchor> anchors;
  std::string literal;
  golden::scan_golden(source, syntax, variables, [&](const golden::Token& token) {
    if (token.kind == golden::Token::Kind::placeholder || (token.source == kExeWord && token.value.empty())) {
      if (!anchors.empty()) anchors.back().after = literal;
      anchors.push_back({std::string(token.source), std::string(token.value), std::exchange(literal, {})});
    } else if (token.kind != golden::Token::Kind::newline) {
      literal += text::replace_invalid_utf8(token.value);
    }
  });
  if (!anchors.empty()) anchors.back().after = literal;
  return anchors;
}

// The words of `literal` nearest to the placeholder: one, or as many as it takes to occur only once in
// `line`.
std::string_view find_unique_context(std::string_view line, std::string_view literal, bool is_before) {
  for (std::size_t length = 0;;) {
    // A word reaches to the next blank beyond the one that may separate it from the last.
    const std::size_t rest = literal.size() - length;
    if (rest < 2) return literal;
    length = is_before ? literal.size() - (literal.rfind(' ', rest - 2) + 1)
                       : std::min(literal.find(' ', length + 1), literal.size());
    const std::string_view words =
        is_before ? literal.substr(literal.size() - length) : literal.substr(0, length);
    if (length > kMaxContextLength) {
      const std::size_t cut =
          text::find_character_start(words, is_before ? length - kMaxContextLength : kMaxContextLength);
      return is_before ? words.substr(cut) : words.substr(0, cut);
    }
    if (line.find(words) == line.rfind(words)) return words;
  }
}

// The part of `rest` that the placeholder now stands for.
std::optional<std::string_view> match_anchor(const Anchor& anchor, std::string_view rest,
                                             const CancellationCheck& check_cancellation) {
  const std::string before(find_unique_context(rest, anchor.before, true));
  const std::string after(find_unique_context(rest, anchor.after, false));
  const bool has_before = rest.contains(before);
  const bool has_after = rest.contains(after);
  if (anchor.pattern.empty()) {
    const std::size_t end = rest.find(before) + before.size();
    return has_before && !splits_word(rest, end) ? std::optional(rest.substr(end, 0)) : std::nullopt;
  }
  const auto search = [&check_cancellation](const std::string& pattern, std::string_view subject) {
    return text::Regex(pattern).capture(text::Subject(subject), check_cancellation).value_or("");
  };
  const std::string left = before.empty() ? "^" : text::quote_for_pattern(before);
  const std::string right = after.empty() ? "$" : text::quote_for_pattern(after);
  const std::string middle = "(" + anchor.pattern + "\\E)";
  std::string_view found = has_before && has_after ? search(left + middle + right, rest) : "";
  // One side will do, unless the placeholder could take in the other too, and so hide what has changed.
  const auto could_match = [&](const std::string& text) { return !search("^" + middle + "$", text).empty(); };
  if (found.empty() && has_before && !trim(before).empty()) {
    found = search(left + middle, rest);
    if (!after.empty() && could_match(std::string(found) + after)) found = "";
  }
  if (found.empty() && has_after && !trim(after).empty()) {
    found = search(middle + right, rest);
    if (!before.empty() && could_match(before + std::string(found))) found = "";
  }
  return found.empty() ? std::nullopt : std::optional(found);
}

// `line` must be valid UTF-8.
std::vector<Substitution> match_anchors(const std::vector<Anchor>& anchors, std::string_view line,
                                        const CancellationCheck& check_cancellation) {
  std::vector<Substitution> found;
  for (const auto& anchor : anchors) {
    const auto match =
        match_anchor(anchor, line.substr(found.empty() ? 0 : found.back().end), check_cancellation);
    if (!match) continue;
    const auto begin = static_cast<std::size_t>(match->data() - line.data());
    found.push_back({.begin = begin, .end = begin + match->size(), .source = anchor.source});
  }
  return found;
}

}  // namespace

SubstitutionFinder::SubstitutionFinder(golden::Comparison& comparison,
                                       const std::vector<std::size_t>& unmatched,
                                       const VaryingValues& varying)
    : golden_(comparison.get_golden()),
      syntax_(comparison.get_expected().options.syntax),
      context_(comparison.get_context()),
      captured_(varying.captured) {
  const Variables& variables = context_.variables;
  std::set<std::string_view> used;
  for (const auto& line : golden_.get_lines()) {
    if (!syntax_.variables && !syntax_.transcript) break;
    golden::scan_golden(line.source, syntax_, variables, [&](const golden::Token& token) {
      if (token.kind == golden::Token::Kind::variable && token.source != "${:}" &&
          used.insert(token.source).second)
        sources_.add(std::string(token.value), std::string(token.source));
    });
  }
  const auto add_name = [&](const std::string& name) {
    std::string value = golden::normalize_slashes(syntax_, variables.get(name).value_or(""));
    sources_.add(value, golden::encode_variable(name, syntax_));
    return value;
  };
  for (const auto& name : varying.names) add_name(name);
  for (const auto& name : context_.secrets.get_names()) secret_values_.push_back(add_name(name));
  std::erase(secret_values_, "");

  for (const std::size_t index : unmatched) {
    if (!syntax_.has_wildcards()) break;
    const golden::GoldenLine& line = golden_.get_lines()[index];
    const bool has_placeholder =
        line.part_count > 0 || (syntax_.transcript && line.source.contains(kExeWord));
    unmatched_.emplace_hint(unmatched_.end(), index, has_placeholder && !golden_.is_wildcard_only(index));
    has_placeholders_ |= has_placeholder;
  }
  const os::Content& output = comparison.get_actual().content;
  if (output.get_files().empty()) {
    output_.buffer = output.load();
  } else {
    output_.hash = std::hash<std::string_view>()(output.load()->view());
  }
}

// A value that was taken from this very output would agree with it whatever it said. In a new golden that
// loses nothing, but in an old one it could replace a check.
bool SubstitutionFinder::may_name_capture(std::string_view name, std::string_view value) const {
  return context_.variables.get(name) == value &&
         (golden_.size() == 0 || !captured_.comes_from(name, output_));
}

void SubstitutionFinder::add_variables(std::string_view line, std::size_t begin, std::size_t end,
                                       std::vector<Substitution>& found) const {
  std::size_t offset = begin;
  // A short value counts only as a whole word or number.
  const ValueIndex::Filter stands_alone = [&](const ValueIndex::Found& value) {
    return value.length >= kDistinctiveLength ||
           (!splits_word(line, offset) && !splits_word(line, offset + value.length));
  };
  const ValueIndex::Filter may_name = [&](const ValueIndex::Found& value) {
    return stands_alone(value) && may_name_capture(value.label, line.substr(offset, value.length));
  };
  while (offset < end) {
    const auto known = sources_.find_longest_prefix(line.substr(offset, end - offset), stands_alone);
    const auto captured =
        captured_.get_index().find_longest_prefix(line.substr(offset, end - offset), may_name);
    Substitution substitution{
        .begin = offset, .end = offset + std::max(known.length, captured.length), .source = {}};
    if (substitution.end == offset || cuts_secret(line, substitution)) {
      ++offset;
      continue;
    }
    substitution.source = captured.length > known.length
                              ? golden::encode_variable(std::string(captured.label), syntax_)
                              : known.label;
    offset = substitution.end;
    if (parse::is_name_character(substitution.source.back()) && offset < line.size() &&
        parse::is_name_character(line[offset]))
      substitution.source = "${" + substitution.source.substr(1) + "}";
    found.push_back(std::move(substitution));
  }
}

// The rest of a secret that is only partly covered would be written out.
bool SubstitutionFinder::cuts_secret(std::string_view line, const Substitution& substitution) const {
  return std::ranges::any_of(secret_values_, [&](const std::string& secret) {
    const auto is_cut_at = [&](std::size_t cut) {
      const std::size_t from = cut - std::min(cut, secret.size() - 1);
      return cut > 0 && line.substr(from, cut - from + secret.size() - 1).contains(secret);
    };
    return is_cut_at(substitution.begin) || is_cut_at(substitution.end);
  });
}

// The unmatched golden line that `line` replaces. Only its placeholders may be reused: another line's could
// cover text that was checked exactly.
std::optional<std::size_t> SubstitutionFinder::take_predecessor(std::string_view line,
                                                                std::size_t golden_index, bool replaces_one) {
  auto later = unmatched_.lower_bound(golden_index);
  auto earlier = later;
  if (replaces_one && later != unmatched_.end() && later->first == golden_index && !later->second &&
      text::are_similar(golden_.get_literal_text(golden_index), line)) {
    unmatched_.erase(later);
    return std::nullopt;
  }
  auto best = unmatched_.end();
  double best_similarity = -1;
  const auto consider = [&](auto candidate) {
    const double similarity = text::compute_similarity(golden_.get_literal_text(candidate->first), line);
    if (similarity <= best_similarity) return;
    best = candidate;
    best_similarity = similarity;
  };
  for (int step = 0; step < kSearchRadius; ++step) {
    if (later != unmatched_.end()) consider(later++);
    if (earlier != unmatched_.begin()) consider(--earlier);
  }
  const bool is_same_index = best != unmatched_.end() && best->first == golden_index;
  if (best == unmatched_.end() || !best->second || (best_similarity == 0 && !is_same_index))
    return std::nullopt;
  return best->first;
}

std::vector<Substitution> SubstitutionFinder::find(std::string_view line, std::size_t golden_index,
                                                   bool replaces_one) {
  std::vector<Substitution> found;
  std::size_t offset = 0;
  const bool may_inherit = has_placeholders_ && text::get_valid_prefix_length(line) == line.size();
  if (const auto predecessor =
          may_inherit ? take_predecessor(line, golden_index, replaces_one) : std::nullopt) {
    context_.check_cancellation();
    const auto anchors = list_anchors(golden_.get_lines()[*predecessor].source, syntax_, context_.variables);
    for (auto& placeholder : match_anchors(anchors, line, context_.check_cancellation)) {
      if (cuts_secret(line, placeholder)) continue;
      unmatched_.erase(*predecessor);
      add_variables(line, std::exchange(offset, placeholder.end), placeholder.begin, found);
      found.push_back(std::move(placeholder));
    }
  }
  add_variables(line, offset, line.size(), found);
  return found;
}

}  // namespace cliscript::update
