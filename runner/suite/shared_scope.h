#pragma once

// Passes what a suite setup has defined to the tests, which run in other processes.

#include <string>
#include <string_view>

#include "core/variables.h"
#include "engine/settings.h"
#include "engine/state.h"

namespace cliscript::suite {

// Encodes the conditions and stubs of `state`, and its variables that differ from `initial_variables`.
std::string export_scope(engine::State& state, const Variables& initial_variables);
void import_scope(std::string_view encoded, engine::Settings& settings);

}  // namespace cliscript::suite
