#include "engine/shell_globs.h"

#include <algorithm>
#include <format>
#include <string_view>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "base/numbers.h"
#include "base/strings.h"
#include "engine/globs.h"
#include "parse/reference.h"
#include "text/escapes.h"
#include "text/regex.h"

namespace cliscript::engine {
namespace {

// Braces multiply, so only this many expansions of a word are tried.
constexpr std::size_t kMaxExpansions = 10'000;
// Precedes each unquoted character of a word. No path contains it.
constexpr char kUnquoted = '\0';

std::string mark_unquoted(const parse::Word& word, const Variables& variables) {
  std::string marked;
  for (const auto& [text, quoting] : word.fragments) {
    if (quoting == parse::Quoting::literal) marked += text;
    for (std::string_view rest = text; quoting != parse::Quoting::literal && !rest.empty();) {
      const auto [source, reference] = parse::take_token(rest);
      if (reference) marked += variables.expand(source);
      for (const char c : reference ? std::string_view() : source)
        marked += std::string_view("*?[{,}").contains(c) ? std::string{kUnquoted, c} : std::string{c};
    }
  }
  return marked;
}

// The items of "1..3" or "a..c", or none.
std::vector<std::string> expand_range(std::string_view range) {
  const std::string_view first = take_until(range, "..");
  const bool has_letters = first.size() == 1 && range.size() == 1 && first >= "A" && range >= "A";
  const auto from = has_letters ? std::optional<int>(first.front()) : to_integer<int>(first);
  const auto to = has_letters ? std::optional<int>(range.front()) : to_integer<int>(range);
  std::vector<std::string> items;
  if (!from || !to) return items;
  const std::size_t width = first.size() > 1 && first.starts_with('0') ? first.size() : 1;
  for (long long value = std::min(*from, *to); value <= std::max(*from, *to) && items.size() < kMaxExpansions;
       ++value)
    items.push_back(has_letters ? std::string{static_cast<char>(value)}
                                : std::format("{:0{}}", value, width));
  return items;
}

// Expands the innermost braces of `marked`. The result is empty if it has none.
std::vector<std::string> expand_innermost_braces(const std::string& marked) {
  const std::size_t close = marked.find(std::string{kUnquoted, '}'});
  if (close == std::string::npos) return {};
  const std::size_t open = marked.rfind(std::string{kUnquoted, '{'}, close);
  if (open == std::string::npos) return {std::string(marked).erase(close, 1)};
  std::string_view list = std::string_view(marked).substr(open + 2, close - open - 2);
  const std::string comma{kUnquoted, ','};
  std::vector<std::string> items = expand_range(list);
  if (list.contains(comma)) {
    while (list.contains(comma)) items.emplace_back(take_until(list, comma));
    items.emplace_back(list);
  }
  if (items.empty()) items.push_back(std::format("{{{}}}", list));
  for (auto& item : items)
    item = std::format("{}{}{}", marked.substr(0, open), item, marked.substr(close + 2));
  return items;
}

// Our glob lists the candidates, with any character for a class. A regex then applies the classes.
std::optional<std::string> find_glob_match(std::string_view marked, const std::string& directory) {
  std::string glob;
  std::string pattern = R"((?s)\A)";
  while (!marked.empty()) {
    const bool is_unquoted = take_prefix(marked, {&kUnquoted, 1});
    const std::size_t close =
        is_unquoted && marked.starts_with('[') ? marked.find(']', 2) : std::string_view::npos;
    const bool is_class = close != std::string_view::npos;
    std::string token(marked.substr(0, is_class ? close + 1 : 1));
    marked.remove_prefix(token.size());
    if (is_class) {
      if (token[1] == '!') token[1] = '^';
      std::erase(token, kUnquoted);
      glob += kAnyCharacter;
      pattern += token;
    } else if (is_unquoted && (token == "*" || token == "?")) {
      glob += token == "*" ? kAnyText : kAnyCharacter;
      pattern += token == "*" ? ".*" : ".";
    } else {
      // "**/" may match no directory.
      pattern +=
          token == "/" && glob.ends_with(std::string(2, kAnyText)) ? "/?" : text::quote_for_pattern(token);
      glob += token;
    }
  }
  if (glob.empty()) return std::nullopt;
  const std::vector<std::string> candidates = expand_glob(glob, directory);
  if (candidates.empty()) return std::nullopt;
  try {
    text::Regex regex(pattern + "\\z");
    const auto found = std::ranges::find_if(candidates, [&regex](const std::string& path) {
      return regex.locate_match(text::Subject(path), [] {}).has_value();
    });
    return found == candidates.end() ? std::nullopt : std::optional(*found);
  } catch (const InputError&) {
    return std::nullopt;  // A class such as [z-a] matches nothing.
  }
}

}  // namespace

std::optional<std::string> find_shell_match(const parse::Word& word, const Variables& variables,
                                            const std::string& directory) {
  if (word.source.find_first_of("?[{") == std::string_view::npos) return std::nullopt;
  std::vector<std::string> pending{mark_unquoted(word, variables)};
  const auto has_unquoted = [&pending](char c) {
    return pending.front().contains(std::string{kUnquoted, c});
  };
  if (std::ranges::none_of(std::string_view("?[{"), has_unquoted)) return std::nullopt;
  for (std::size_t count = 0; !pending.empty() && count < kMaxExpansions; ++count) {
    const std::string marked = std::move(pending.back());
    pending.pop_back();
    const std::vector<std::string> expansions = expand_innermost_braces(marked);
    pending.insert(pending.end(), expansions.rbegin(), expansions.rend());
    if (auto match = expansions.empty() ? find_glob_match(marked, directory) : std::nullopt) return match;
  }
  return std::nullopt;
}

}  // namespace cliscript::engine
