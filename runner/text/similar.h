#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace cliscript::text {

// "; did you mean 'NAME'?" if one of `known` is a likely typo away from `unknown_name`; else empty.
std::string format_suggestion(std::string_view unknown_name, std::span<const std::string> known);

// Returns an offset in the single-line substring of `text` that is nearest to `query`, if any is close. Only
// the head and tail of a large text are searched.
std::optional<std::size_t> find_nearest_substring(std::string_view text, std::string_view query);

// The Dice coefficient of the lines' byte bigrams, from 0 to 1.
double compute_similarity(std::string_view a, std::string_view b);
// Whether one line is probably an edited form of the other.
bool are_similar(std::string_view a, std::string_view b);

}  // namespace cliscript::text
