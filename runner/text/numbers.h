#pragma once

// Numbers inside text, for comparisons that let them differ a little.

#include <cstddef>
#include <optional>
#include <string_view>

namespace cliscript::text {

struct Tolerance {
  double relative = 0;  // Fraction of the expected value.
  double absolute = 0;

  // Satisfying either bound is sufficient. NaN equals only NaN, and an infinity only itself.
  [[nodiscard]] bool allows(long double expected, long double actual) const;
  // Compares two numeric literals. One that overflows equals only the same text.
  [[nodiscard]] bool allows_literal(std::string_view expected, std::string_view actual) const;
  // Whether the lines are equal except for numbers within the tolerance.
  [[nodiscard]] bool allows_line(std::string_view expected, std::string_view actual) const;
  // Like allows_line() for a prefix of `actual` from offset `from`. Returns that prefix's end offset.
  [[nodiscard]] std::optional<std::size_t> match_prefix(std::string_view expected, std::string_view actual,
                                                        std::size_t from) const;
};

// The length of the number that starts at `offset`: "-1.5e3", ".5", "nan", "inf". It is 0 inside a word, so
// that "x86", "4.10.1" and "12ab34" contain none.
std::size_t get_number_length(std::string_view text, std::size_t offset);
// A pattern for the same numbers.
constexpr std::string_view kNumberPattern =
    R"((?<!\w|\w\.)(?!(?<=\.)\.|[-+]?\d+(?:[eE][-+]?\d+)?+[a-zA-Z_]+\d))"
    R"([-+]?(?:(?>(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?)(?!\.\d)|(?i:nan|inf(?:inity)?)\b))";
// The offset of the trailing digits and punctuation that more text could extend to another number, or else
// the size of `text`.
std::size_t find_trailing_number(std::string_view text);
// Whether `text` is digits after an optional minus sign.
bool is_integer_literal(std::string_view text);

}  // namespace cliscript::text
