#include "core/variables.h"

#include <algorithm>
#include <format>
#include <ranges>

#include "base/errors.h"
#include "base/numbers.h"
#include "base/strings.h"
#include "core/outcome.h"
#include "os/paths.h"
#include "os/system.h"
#include "text/escapes.h"
#include "text/similar.h"

namespace cliscript {

void Variables::set(const std::string& name, std::string value) {
  if (name.empty() || name.contains("=")) throw_script_error("'{}' cannot be a variable's name", name);
  if (value.contains('\0')) throw_fatal("the value for {} contains a NUL byte", name);
  values_[os::normalize_case(name)] = {name, std::move(value)};
}

void Variables::unset(std::string_view name) { values_.erase(os::normalize_case(name)); }

void Variables::restore(const std::string& name, const Variables& saved) {
  unset(name);
  if (const auto entry = saved.values_.find(os::normalize_case(name)); entry != saved.values_.end())
    values_.insert(*entry);
}

void Variables::prepend(const std::string& name, const std::string& item, char separator) {
  const std::string rest = get(name).value_or("");
  if (rest != item && !rest.starts_with(item + separator))
    set(name, rest.empty() ? item : item + separator + rest);
}

std::optional<std::string> Variables::get(std::string_view name) const {
  const auto found = values_.find(os::normalize_case(name));
  return found == values_.end() ? std::nullopt : std::optional(found->second.second);
}

std::vector<std::string> Variables::get_entries() const {
  std::vector<std::string> entries;
  entries.reserve(values_.size());
  for (const auto& [key, entry] : values_) entries.push_back(entry.first + '=' + entry.second);
  return entries;
}

std::optional<std::string> Variables::find_value(std::string_view name) const {
  if (name == "$") return "$";
  if (name == "/") return std::string{os::get_path_separator()};
  if (name == ":") return std::string{os::get_list_separator()};
  const std::size_t position = to_integer<std::size_t>(name).value_or(0);
  if (position >= 1 && position <= arguments_.size() && !name.starts_with('0'))
    return arguments_[position - 1];
  return get(name);
}

std::optional<std::string> Variables::resolve(const parse::Reference& reference, bool for_pattern) const {
  auto value = find_value(reference.name);
  if (reference.fallback && value.value_or("").empty()) value = expand(*reference.fallback);
  if (value && reference.suffix) {
    if (!value->ends_with(*reference.suffix))
      throw_script_error("{}: '{}' does not end in {}", reference.source, *value, *reference.suffix);
    value->resize(value->size() - reference.suffix->size());
  }
  if (value && (for_pattern || reference.for_pattern)) value = text::quote_for_pattern(*value);
  return value;
}

void Variables::validate_reference(const parse::Reference& reference) {
  if (reference.name.empty())
    throw_script_error("'${' needs a name and a closing '}'; write $$ or use single quotes for a plain $");
  if (reference.splits_words) {
    throw_script_error(
        "{} gives any number of words, so it must be a whole word of a command; here write ${{{}}}",
        reference.source, reference.name);
  }
}

void Variables::throw_unset_error(const parse::Reference& reference) const {
  if (reference.name.empty()) validate_reference(reference);
  const std::string name(reference.name);
  Diagnostic diagnostic;
  if (name.find_first_not_of("0123456789") == std::string::npos && name != "0") {
    diagnostic.reason = std::format("the variable {} is not set: this file was given {}", reference.source,
                                    format_count(arguments_.size(), "argument", "arguments"));
    diagnostic.notes = {std::format("write ${{{}:-}} if the argument is optional", name)};
  } else {
    const auto names = values_ | std::views::values | std::views::keys | std::ranges::to<std::vector>();
    diagnostic.reason =
        std::format("the variable ${} is not set{}", name, text::format_suggestion(name, names));
    diagnostic.notes = {
        std::format("write ${{{}:-}} if it is optional, or use single quotes for a plain $", name)};
  }
  throw Abort({.kind = Outcome::Kind::script_error, .diagnostic = std::move(diagnostic)});
}

std::string Variables::expand_reference(const parse::Reference& reference, bool for_pattern) const {
  auto value = resolve(reference, for_pattern);
  if (!value && !unset_is_empty_) throw_unset_error(reference);
  return std::move(value).value_or("");
}

std::vector<std::string> Variables::expand_word_list(const parse::Word& word) const {
  std::string_view text = word.get_unquoted_prefix();
  const parse::Reference reference = parse::take_token(text).reference.value_or(parse::Reference());
  try {
    return parse::split_value(expand_reference(reference, false));
  } catch (const InputError& error) {
    throw_script_error("in the value of {}, {}", reference.source, error.what());
  }
}

std::string Variables::expand(std::string_view text, bool for_pattern) const {
  std::string result;
  while (!text.empty()) {
    const auto [source, reference] = parse::take_token(text);
    if (reference && reference->splits_words) validate_reference(*reference);
    result += reference ? expand_reference(*reference, for_pattern) : source;
  }
  return result;
}

std::string Variables::expand(const parse::Word& word, bool for_pattern) const {
  std::string result;
  for (const auto& [text, quoting] : word.fragments)
    result += quoting == parse::Quoting::literal ? text : expand(text, for_pattern);
  return result;
}

}  // namespace cliscript
