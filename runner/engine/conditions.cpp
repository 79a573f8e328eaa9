#include "engine/conditions.h"

#include <algorithm>

#include "base/quoting.h"
#include "base/strings.h"
#include "engine/expansion.h"
#include "parse/reference.h"
#include "text/similar.h"

namespace cliscript::engine {
namespace {

using BuiltInConditions = std::map<std::string_view, bool>;

BuiltInConditions get_built_in_conditions(const Settings& settings) {
  const auto configured = settings.conditions.find("short");
  const bool is_short = configured == settings.conditions.end() ? settings.short_run : configured->second;
  return {{"unix", settings.programs.platform.is_unix()},
          {"symlink", os::can_make_links()},
          {"link", true},
          {"root", os::is_root()},
          {"tty", os::has_terminals()},
          {"short", is_short},
          {"net", !is_short},
          {"verbose", settings.verbose}};
}

// Nothing for a name that is neither given to the runner nor built in, and for those that depend on the
// script.
std::optional<bool> find_fixed_value(const Settings& settings, std::string_view name) {
  if (const auto configured = settings.conditions.find(name); configured != settings.conditions.end())
    return configured->second;
  const bool is_system = take_prefix(name, "GOOS:");
  const bool is_processor = !is_system && take_prefix(name, "GOARCH:");
  if (is_system || is_processor) {
    const auto known = is_system ? get_known_systems() : get_known_processors();
    if (!std::ranges::contains(known, name)) return std::nullopt;
    return find_fixed_value(settings, name);
  }
  if (std::ranges::contains(get_known_systems(), name)) return name == settings.programs.platform.system;
  if (std::ranges::contains(get_known_processors(), name))
    return name == settings.programs.platform.processor;
  const BuiltInConditions built_ins = get_built_in_conditions(settings);
  const auto built_in = built_ins.find(name);
  return built_in == built_ins.end() ? std::nullopt : std::optional(built_in->second);
}

bool take_category(std::string_view& name, std::string_view category) {
  return name.size() > category.size() && take_prefix(name, category);
}

[[noreturn]] void throw_unknown_condition(const Settings& settings, const Conditions& defined,
                                          std::string_view name) {
  const std::string suggestion =
      text::format_suggestion(name.substr(name.find(':') + 1), list_conditions(settings, defined));
  throw_script_error(
      "unknown condition {}{}", quote(name),
      suggestion.empty() ? "; define it with CONDITIONS or --cond, or with a cond line" : suggestion);
}

bool evaluate_term(const Settings& settings, const Scope& scope, std::string_view name) {
  if (const auto fixed = find_fixed_value(settings, name)) return *fixed;
  if (take_category(name, "exec:")) {
    return settings.programs.find_name(name) != nullptr ||
           process::find_program(std::string(name), scope.directory, scope.variables);
  }
  if (take_category(name, "env:")) {
    const bool has_expected_value = name.contains('=');
    const std::string value = scope.variables.get(take_until(name, "=")).value_or("");
    return has_expected_value ? value == name : !value.empty();
  }
  const auto definition = scope.conditions.find(name);
  if (definition == scope.conditions.end()) throw_unknown_condition(settings, scope.conditions, name);
  return definition->second;
}

// The expanded text of a condition. In the VALUE of env:NAME=VALUE, text from quotes or variables is never
// syntax, so a NUL byte stands for it until the terms are split.
class ConditionText {
 public:
  ConditionText(const parse::Word& word, const Expander& expander) {
    for (const auto& fragment : word.fragments) {
      if (fragment.quoting == parse::Quoting::literal && &fragment != &word.fragments.back()) {
        append_value(fragment.text);
      } else if (fragment.quoting == parse::Quoting::literal) {
        text_ += fragment.text;
      } else {
        append_unquoted(fragment.text, expander);
      }
    }
  }

  [[nodiscard]] const std::string& get_text() const { return text_; }
  // Must be called for each term in order.
  std::string restore_values(std::string_view term) {
    std::string restored;
    while (term.contains('\0')) (restored += take_until(term, kPlaceholder)) += values_.at(next_index_++);
    return restored += term;
  }

 private:
  static constexpr std::string_view kPlaceholder{"\0", 1};

  void append_unquoted(std::string_view text, const Expander& expander) {
    while (!text.empty()) {
      const auto [source, reference] = parse::take_token(text);
      if (reference) {
        append_value(expander.expand_word({.fragments = {{.text = std::string(source)}}, .source = source}));
      } else {
        text_ += source;
      }
    }
  }

  void append_value(const std::string& value) {
    const std::string_view term = std::string_view(text_).substr(text_.rfind('|') + 1);
    const bool is_in_value = term.contains("env:") && term.contains('=');
    text_ += is_in_value ? kPlaceholder : value;
    if (is_in_value) values_.push_back(value);
  }

  std::string text_;
  std::vector<std::string> values_;
  std::size_t next_index_ = 0;
};

}  // namespace

bool evaluate_condition(const Settings& settings, const Scope& scope, const parse::Word& word) {
  ConditionText expanded(word, Expander(scope.variables, scope.directory));
  const parse::Condition condition = parse::parse_condition(expanded.get_text());
  bool any = false;
  for (const auto& [name, negated] : condition.any_of)
    any = evaluate_term(settings, scope, expanded.restore_values(name)) != negated || any;
  return any != condition.negated;
}

void check_condition(const Settings& settings, const Conditions& defined, const parse::Word& word) {
  const ConditionText text(word, Expander());
  for (auto [name, negated] : parse::parse_condition(text.get_text()).any_of) {
    if (!find_fixed_value(settings, name) && !defined.contains(name) && name != kConfinedCondition &&
        !take_category(name, "exec:") && !take_category(name, "env:"))
      throw_unknown_condition(settings, defined, name);
  }
}

bool is_built_in_condition(std::string_view name) {
  return name == kConfinedCondition || find_fixed_value(Settings(), name).has_value();
}

std::vector<std::string> list_conditions(const Settings& settings, const Conditions& defined) {
  std::vector<std::string> known;
  for (const auto& [definition, value] : defined) known.push_back(definition);
  for (const auto& [given, value] : settings.conditions) known.push_back(given);
  for (const auto& [built_in, value] : get_built_in_conditions(settings)) known.emplace_back(built_in);
  known.insert(known.end(), get_known_systems().begin(), get_known_systems().end());
  known.insert(known.end(), get_known_processors().begin(), get_known_processors().end());
  known.emplace_back(kConfinedCondition);
  return known;
}

}  // namespace cliscript::engine
