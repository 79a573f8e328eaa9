#include "parse/directives.h"

#include <algorithm>
#include <cstdint>
#include <format>

#include "base/errors.h"
#include "base/strings.h"
#include "parse/value_list.h"
#include "parse/words.h"

namespace cliscript::parse {
namespace {

constexpr std::string_view kDirectiveMarker = "cliscript:";
constexpr std::size_t kMaxProcessorCount = 1'000'000;

void add_items(std::string_view list, std::vector<std::string>& items) {
  for (auto& item : split(list, ',')) {
    if (!item.empty()) items.push_back(std::move(item));
  }
}

// Tests the first directive of `text`. In a label or a lock, a quote that starts no item is a plain
// character.
bool has_quoting(std::string_view text) {
  const std::string_view word = text.substr(0, text.find_first_of(kBlanks));
  return word.starts_with("each=") || word.contains("='") || word.contains(",'");
}

std::string unquote_directive(std::string_view word) {
  return has_quoting(word) ? split_words(word).front().get_text() : std::string(word);
}

bool has_partial_double_star(std::string_view glob) {
  return std::ranges::any_of(split(glob, '/'),
                             [](const std::string& part) { return part.contains("**") && part != "**"; });
}

Axis parse_axis(std::string_view word, std::size_t line) {
  constexpr std::string_view kKeyword = "each=";
  const Word argument{.fragments = split_words(word).front().get_fragments_after(kKeyword.size()),
                      .source = word};
  const ValueList list = parse_value_list(argument, kKeyword);
  Axis axis{.variable = list.variable,
            .glob = list.glob,
            .words = expand_items(list, &Word::get_text),
            .line = line};
  if (has_partial_double_star(Word{.fragments = axis.glob, .source = word}.get_text())) {
    throw InputError(std::format(
        "in '{}', ** matches within one name, so deeper files would be omitted; write **/ before it", word));
  }
  if (std::ranges::contains(axis.words, ""))
    throw InputError(std::format("the directive '{}' has an empty word, which cannot name a case", word));
  return axis;
}

void add_axis(Axis axis, Directives& directives) {
  directives.axes.push_back(std::move(axis));
  std::uint64_t case_count = 1;
  for (const auto& each : directives.axes) case_count *= std::max<std::size_t>(each.words.size(), 1);
  if (case_count > kMaxValueCount) throw InputError("the table has over 100,000 cases, which is the limit");
}

std::string_view get_first_directive(std::string_view text) {
  bool in_quotes = false;
  const bool may_quote = has_quoting(text);
  const auto is_separator = [&](char c) {
    in_quotes ^= may_quote && c == '\'';
    return !in_quotes && kBlanks.contains(c);
  };
  std::size_t length = 0;
  while (length < text.size() && !is_separator(text[length])) ++length;
  return text.substr(0, length);
}

void apply_directive(std::string_view word, std::size_t line, Directives& directives) {
  const std::string unquoted = unquote_directive(word);
  std::string_view value = unquoted;
  const std::string_view name = take_until(value, "=");
  if (word == "xfail") {
    directives.xfail_line = line;
  } else if (word == "serial") {
    directives.serial = true;
  } else if ((name == "lock" || name == "labels") && !value.empty()) {
    add_items(value, name == "lock" ? directives.locks : directives.labels);
  } else if (name == "fixtures" && !value.empty()) {
    add_items(value, directives.fixtures);
  } else if (name == "processors") {
    directives.processor_count = static_cast<unsigned>(
        parse_integer(value, "a processor count from 1 to 1000000", 1, kMaxProcessorCount));
  } else if (word == "unconfined") {
    directives.is_unconfined = true;
  } else if (name == "writable" && !value.empty()) {
    directives.writable_directories.push_back({.name = std::string(value), .line = line});
  } else if (name == "timeout") {
    directives.timeout = parse_timeout(value);
  } else if (name == "each") {
    add_axis(parse_axis(word, line), directives);
  } else if (name == "table" && !value.empty()) {
    add_axis({.table = std::string(value), .line = line}, directives);
  } else if (word == "argv0=name") {
    directives.is_argv0_name = true;
  } else if (word == "local") {
    directives.local_line = line;
  } else {
    throw InputError(
        std::format("unknown directive '{}'; the directives are labels=A,B timeout=DURATION lock=A,B "
                    "serial processors=N fixtures=A,B xfail writable=DIR unconfined "
                    "each=VAR:GLOB each=VAR=A,B table=NAME local argv0=name",
                    word));
  }
}

}  // namespace

void Directives::add(std::string_view text, std::size_t line) {
  while (!(text = trim(text)).empty()) {
    const std::string_view word = get_first_directive(text);
    text.remove_prefix(word.size());
    try {
      apply_directive(word, line, *this);
    } catch (const InputError& error) {
      throw InputError(error.what(), line);
    }
    source_texts.emplace_back(word);
  }
}

bool may_have_directives(std::string_view text) { return text.contains(kDirectiveMarker); }

std::optional<std::string_view> find_directives(std::string_view line) {
  if (!take_prefix(line, "#")) return std::nullopt;
  line = trim(line);
  return take_prefix(line, kDirectiveMarker) ? std::optional(line) : std::nullopt;
}

}  // namespace cliscript::parse
