#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace cliscript::text {

struct Diff {
  std::string hunks;                   // Unified format; empty if the texts are equal.
  std::size_t first_line = 0;          // Number of the first line that differs.
  std::string invisible_difference{};  // Description of the first difference, if it is whitespace.
};

// Shows the first differences only, so its time is linear and its size and memory are bounded.
// `lines_before` counts the equal lines that the caller has cut from the front of both.
Diff compute_diff(std::string_view expected, std::string_view actual, std::size_t context = 3,
                  std::size_t lines_before = 0);

// The hunks of all differences, with no line clipped or omitted.
std::string compute_full_diff(std::string_view expected, std::string_view actual);

// How many bytes at the start of both are the same.
std::size_t get_common_prefix_length(std::string_view a, std::string_view b);

}  // namespace cliscript::text
