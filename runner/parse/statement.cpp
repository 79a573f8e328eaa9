#include "parse/statement.h"

#include <algorithm>
#include <format>
#include <iterator>

#include "base/errors.h"
#include "base/strings.h"
#include "parse/reference.h"

namespace cliscript::parse {
namespace {

using Words = std::vector<Word>;

bool opens_condition(const Word& word) { return word.fragments.front().text.starts_with('['); }

// "[a || b]" is several words.
Word take_condition(Words::iterator& next, Words::iterator end) {
  Word condition = std::move(*next++);
  while (!condition.fragments.back().text.ends_with(']')) {
    if (next == end) throw InputError(std::format("the condition {} lacks its closing ]", condition.source));
    condition.fragments.push_back({.text = " "});
    std::ranges::move((next++)->fragments, std::back_inserter(condition.fragments));
  }
  return condition;
}

std::string_view find_unspaced_comment(const Word& last, std::string_view line) {
  const auto end = static_cast<std::size_t>(last.source.data() - line.data()) + last.source.size();
  const std::string_view comment = trim(line.substr(end));
  const std::string_view word = comment.substr(0, comment.find_first_of(kBlanks));
  return word.find_first_not_of('#') == std::string_view::npos ? std::string_view() : word;
}

}  // namespace

Prefix parse_prefix(const Word& word) {
  if (word.is("!")) return Prefix::must_fail;
  return word.is("?") ? Prefix::may_fail : Prefix::none;
}

std::optional<std::string> parse_job_name(std::string_view word) {
  if (word == "&") return "";
  if (word.size() < 3 || !word.starts_with('&') || !word.ends_with('&')) return std::nullopt;
  const std::string_view name = word.substr(1, word.size() - 2);
  const auto is_allowed = [](char c) { return is_name_character(c) || c == '-' || c == '.'; };
  return std::ranges::all_of(name, is_allowed) ? std::optional<std::string>(name) : std::nullopt;
}

Statement parse_statement(std::string_view line) {
  // The operating system would truncate an argument or a path at a NUL byte.
  if (line.contains('\0')) throw InputError("the line contains a NUL byte");
  Words words = split_words(line);
  const std::string_view comment = words.empty() ? "" : find_unspaced_comment(words.back(), line);
  Statement statement = make_statement(std::move(words));
  statement.unspaced_comment = comment;
  return statement;
}

Statement make_statement(Words words) {
  Statement statement;
  auto next = words.begin();
  while (next != words.end()) {
    if (opens_condition(*next)) {
      statement.prefix_before_condition |= statement.prefix != Prefix::none;
      statement.conditions.push_back(take_condition(next, words.end()));
    } else if (const Prefix prefix = parse_prefix(*next); prefix != Prefix::none) {
      if (statement.prefix != Prefix::none) throw InputError("a command takes one ! or ?, not two");
      statement.prefix = prefix;
      ++next;
    } else {
      break;
    }
  }
  if (!words.empty() && next == words.end()) throw InputError("a command must follow the condition, ! or ?");
  words.erase(words.begin(), next);
  statement.words = std::move(words);
  return statement;
}

Condition parse_condition(std::string_view word) {
  Condition condition;
  std::string_view rest = trim(word.substr(1, word.size() - 2));
  if (rest.ends_with(')')) {
    condition.negated = take_prefix(rest, "!(");
    if (condition.negated || take_prefix(rest, "(")) rest.remove_suffix(1);
  }
  for (bool has_more = true; has_more;) {
    has_more = rest.contains("||");
    std::string_view name = trim(take_until(rest, "||"));
    const bool negated = take_prefix(name, "!");
    if (trim(name).empty()) throw InputError(std::format("the condition {} lacks a name", word));
    condition.any_of.push_back({.name = trim(name), .negated = negated});
  }
  return condition;
}

}  // namespace cliscript::parse
