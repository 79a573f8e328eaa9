#include "parse/value_list.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <format>
#include <optional>
#include <utility>

#include "base/errors.h"
#include "base/numbers.h"
#include "base/strings.h"
#include "parse/reference.h"

namespace cliscript::parse {
namespace {

struct Range {
  std::int64_t first;
  std::int64_t last;
  std::size_t width;  // As in a shell, a leading zero on either bound pads each number.
};

// Parses "FIRST..LAST".
std::optional<Range> parse_bounds(std::string_view text) {
  const std::string_view first_text = take_until(text, "..");
  const auto first = to_integer<std::int64_t>(first_text);
  const auto last = to_integer<std::int64_t>(text);
  if (!first || !last) return std::nullopt;
  const auto is_padded = [](std::string_view bound) {
    take_prefix(bound, "-");
    return bound.size() > 1 && bound.starts_with('0');
  };
  const std::size_t width =
      is_padded(first_text) || is_padded(text) ? std::max(first_text.size(), text.size()) : 1;
  return Range{.first = *first, .last = *last, .width = width};
}

bool is_unquoted(const Word& item) {
  return std::ranges::all_of(item.fragments,
                             [](const Fragment& fragment) { return fragment.quoting == Quoting::none; });
}

// Tests the item as written, so a variable can supply a bound, but never a whole range.
bool is_range(const Word& item) {
  const std::string text = item.get_text();
  return is_unquoted(item) && text.starts_with('{') && text.ends_with('}') && text.contains("..");
}

[[noreturn]] void throw_too_many_values(const ValueList& list) {
  throw InputError(
      std::format("the list for ${} has over 100,000 values, which is the limit", list.variable));
}

void append_range(const ValueList& list, std::string_view text, std::vector<std::string>& values) {
  const auto range = parse_bounds(text.substr(1, text.size() - 2));
  if (!range) {
    throw InputError(std::format(
        "{} is not a range of two integers, such as {{1..50}}; as plain text, it needs single quotes", text));
  }
  const auto [first, last, width] = *range;
  // The unsigned difference cannot overflow.
  const std::uint64_t distance =
      static_cast<std::uint64_t>(std::max(first, last)) - static_cast<std::uint64_t>(std::min(first, last));
  if (distance >= kMaxValueCount - values.size()) throw_too_many_values(list);
  for (std::int64_t offset = 0; std::cmp_less_equal(offset, distance); ++offset)
    values.push_back(std::format("{:0{}}", first <= last ? first + offset : first - offset, width));
}

// A comma inside a reference, as in ${X:-a,b}, separates nothing.
std::vector<Word> split_items(const std::vector<Fragment>& fragments) {
  const Word empty_item{.fragments = {{.text = {}}}, .source = {}};
  std::vector<Word> items{empty_item};
  for (const auto& fragment : fragments) {
    if (fragment.quoting == Quoting::literal) {
      items.back().fragments.insert(items.back().fragments.end(), {fragment, {.text = {}}});
      continue;
    }
    for (std::string_view rest = fragment.text; !rest.empty();) {
      auto [text, reference] = take_token(rest);
      for (; !reference && text.contains(','); items.push_back(empty_item))
        items.back().fragments.back().text += take_until(text, ",");
      items.back().fragments.back().text += text;
    }
  }
  return items;
}

// Rejects {a,b} and *.log. As plain text they would name no file, so a negative check would pass.
void reject_shell_syntax(const ValueList& list, const Word& item, std::string_view keyword) {
  if (item.has_star()) {
    throw InputError(std::format(
        "{0} is not a glob in a list of words; write {1}{2}:{0} for files, or '{0}' for that text",
        item.get_text(), keyword, list.variable));
  }
  std::ptrdiff_t brace_depth = 0;
  for (const auto& fragment : item.fragments) {
    if (fragment.quoting == Quoting::literal) continue;
    for (std::string_view rest = fragment.text; !rest.empty();) {
      if (const auto [text, reference] = take_token(rest); !reference)
        brace_depth += std::ranges::count(text, '{') - std::ranges::count(text, '}');
    }
  }
  if (brace_depth != 0) {
    throw InputError(std::format(
        "the item {0} has an unbalanced brace; write {1}{2}=A,B without braces, or '{0}' for that text",
        item.get_text(), keyword, list.variable));
  }
}

}  // namespace

ValueList parse_value_list(const Word& word, std::string_view keyword) {
  const std::string text = word.get_text();
  ValueList list{.variable = text.substr(0, get_name_length(text))};
  const std::string_view rest = std::string_view(text).substr(list.variable.size());
  const std::vector<Fragment> fragments = word.get_fragments_after(list.variable.size() + 1);
  if (list.variable.empty() || rest.size() < 2 || !(rest.starts_with('=') || rest.starts_with(':'))) {
    throw InputError(
        std::format("'{0}{1}' is neither {0}VAR:GLOB, for files, nor {0}VAR=A,B, for words", keyword, text));
  }
  if (rest.starts_with(':')) {
    list.glob = fragments;
    return list;
  }
  list.items = split_items(fragments);
  for (const auto& item : list.items) reject_shell_syntax(list, item, keyword);
  if (const Word& item = list.items.front();
      list.items.size() == 1 && is_unquoted(item) && parse_bounds(item.get_text())) {
    throw InputError(
        std::format("{0} is one value; write {{{0}}} for a range, or '{0}' for that text", item.get_text()));
  }
  return list;
}

std::vector<std::string> expand_items(const ValueList& list,
                                      const std::function<std::string(const Word&)>& expand_word) {
  std::vector<std::string> values;
  for (const auto& item : list.items) {
    std::string text = expand_word(item);
    if (text.empty() && is_unquoted(item))
      throw InputError(std::format("the list for ${} has an empty item", list.variable));
    if (values.size() == kMaxValueCount) throw_too_many_values(list);
    if (is_range(item) && text.ends_with('}')) {
      append_range(list, text, values);
    } else {
      values.push_back(std::move(text));
    }
  }
  return values;
}

}  // namespace cliscript::parse
