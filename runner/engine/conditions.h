#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/scope.h"
#include "parse/words.h"

namespace cliscript::engine {

// Built in, but its value depends on the script, so it is in Scope::conditions.
constexpr std::string_view kConfinedCondition = "confined";

// Throws a script error for an unknown name, even if another term decides the result.
bool evaluate_condition(const Settings& settings, const Scope& scope, const parse::Word& word);

// Throws the same script errors without a run. `defined` has the names that `cond` lines define.
void check_condition(const Settings& settings, const Conditions& defined, const parse::Word& word);

bool is_built_in_condition(std::string_view name);

// The names in `defined`, the configured ones and the built-in ones, except those with a category.
std::vector<std::string> list_conditions(const Settings& settings, const Conditions& defined);

}  // namespace cliscript::engine
