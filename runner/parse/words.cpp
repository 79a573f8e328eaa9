#include "parse/words.h"

#include <algorithm>

#include "base/errors.h"
#include "base/strings.h"
#include "parse/reference.h"

namespace cliscript::parse {
namespace {

constexpr std::string_view kWordSeparators = " \t\r\n";

// `rest` starts after the opening quote.
std::string take_quoted(std::string_view& rest) {
  std::string text;
  while (rest.contains('\'')) {
    text += take_until(rest, "'");
    if (!take_prefix(rest, "'")) return text;
    text += '\'';
  }
  throw InputError("a single quote is never closed; for a literal one, write '' inside quotes");
}

Word take_word(std::string_view& rest) {
  Word word{.fragments = {}, .source = rest};
  while (!rest.empty() && !kWordSeparators.contains(rest.front())) {
    if (take_prefix(rest, "'")) {
      word.fragments.push_back({.text = take_quoted(rest), .quoting = Quoting::literal});
    } else {
      word.fragments.push_back({.text = std::string(rest.substr(0, rest.find_first_of("' \t\r\n")))});
      rest.remove_prefix(word.fragments.back().text.size());
    }
  }
  word.source.remove_suffix(rest.size());
  return word;
}

// Returns whether a word follows.
bool skip_separators(std::string_view& rest) {
  rest.remove_prefix(std::min(rest.find_first_not_of(kWordSeparators), rest.size()));
  return !rest.empty();
}

// Whether `predicate` is true for a token of `word` outside quotes.
template <typename Predicate>
bool has_unquoted_token(const Word& word, const Predicate& predicate) {
  for (const auto& [text, quoting] : word.fragments) {
    for (std::string_view rest = text; quoting != Quoting::literal && !rest.empty();) {
      if (predicate(take_token(rest))) return true;
    }
  }
  return false;
}

}  // namespace

Word Word::from_literal(std::string text, std::string_view source) {
  return {.fragments = {{.text = std::move(text), .quoting = Quoting::literal}}, .source = source};
}

std::string Word::get_text() const {
  std::string text;
  for (const auto& fragment : fragments) text += fragment.text;
  return text;
}

std::vector<Fragment> Word::get_fragments_after(std::size_t offset) const {
  std::vector<Fragment> rest;
  for (const auto& [text, quoting] : fragments) {
    if (offset == 0 || offset < text.size())
      rest.push_back({.text = text.substr(offset), .quoting = quoting});
    offset -= std::min(offset, text.size());
  }
  return rest;
}

std::string_view Word::get_unquoted_prefix() const {
  return fragments.front().quoting == Quoting::literal ? std::string_view() : fragments.front().text;
}

bool Word::is(std::string_view text) const {
  return fragments.size() == 1 && fragments.front().quoting == Quoting::none &&
         fragments.front().text == text;
}

bool Word::has_variables() const {
  return has_unquoted_token(*this, [](const TextToken& token) { return token.reference.has_value(); });
}

bool Word::is_assignment() const { return parse::is_assignment(get_unquoted_prefix()); }

bool Word::is_word_list() const {
  const std::string_view text = get_unquoted_prefix();
  const auto reference = text.starts_with("${") ? read_reference(text) : std::nullopt;
  return reference && reference->splits_words && is(reference->source);
}

bool Word::has_star() const {
  return has_unquoted_token(
      *this, [](const TextToken& token) { return !token.reference && token.text.contains('*'); });
}

std::vector<Word> split_words(std::string_view line) {
  std::vector<Word> words;
  while (skip_separators(line) && !line.starts_with('#')) words.push_back(take_word(line));
  return words;
}

std::vector<std::string> split_value(std::string_view value) {
  std::vector<std::string> words;
  while (skip_separators(value)) words.push_back(take_word(value).get_text());
  return words;
}

std::string quote_word(std::string_view text) {
  const bool is_plain = !text.empty() && !text.starts_with('~') && !text.starts_with("\xE2\x80") &&
                        text.find_first_of("' \t\r$#&[!?\"*|<>;") == std::string_view::npos;
  return is_plain ? std::string(text) : force_quote_word(text);
}

std::string force_quote_word(std::string_view text) {
  std::string word = "'";
  for (const char c : text) word.append(c == '\'' ? 2 : 1, c);
  return word += '\'';
}

// Two quoted parts in a row would read as a quote, so neighbours are joined.
std::string quote_literal_text(const Word& word) {
  std::string written;
  std::vector<std::string> plain;
  const auto close_quote = [&] {
    if (!plain.empty()) written += force_quote_word(join(plain, ""));
    plain.clear();
  };
  for (const auto& [written_text, quoting] : word.fragments) {
    if (quoting == Quoting::literal) plain.push_back(written_text);
    for (std::string_view rest = written_text; quoting != Quoting::literal && !rest.empty();) {
      const auto [source, reference] = take_token(rest);
      if (reference) {
        close_quote();
        written += source;
      } else {
        plain.emplace_back(source);
      }
    }
  }
  close_quote();
  return written;
}

}  // namespace cliscript::parse
