// Comparisons with goldens. A mismatch goes to the MismatchHandler, which may turn it into a pass.
#pragma once

#include <memory>

#include "engine/hooks.h"
#include "engine/state.h"
#include "golden/compare.h"

namespace cliscript::engine {

Outcome check_transcript(State& state, const parse::Transcript& transcript, int status,
                         const os::SharedBytes& output);
// Fails fatally if a program has changed the section, or directory of sections, that `check` expects. Swapped
// operands, where the actual side is an unchanged section, are accepted.
// With `is_negated`, a copy counts as an input that the program is expected to change.
void reject_changed_golden(State& state, const GoldenCheck& check, bool is_negated);
// If either of these two passes, named placeholders set their variables.
Outcome check_file(State& state, const GoldenCheck& check);
Outcome check_directory(State& state, const GoldenCheck& check);

// Compares `actual` with the golden of `check`, or with empty text unless `golden_exists`.
std::shared_ptr<golden::Comparison> compare_with_golden(State& state, const GoldenCheck& check,
                                                        const os::Content& actual, bool golden_exists);
golden::ComparisonContext make_comparison_context(State& state);
// The outcome that names the operands of `check` as equal or different.
Outcome make_comparison_outcome(const GoldenCheck& check, bool is_match);

// Checks that `actual` is the first operand of `call` and one newline.
Outcome check_exact_text(State& state, const golden::Actual& actual, const Call& call);

}  // namespace cliscript::engine
