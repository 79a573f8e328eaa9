#include "text/numbers.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <limits>

#include "base/numbers.h"
#include "base/strings.h"

namespace cliscript::text {
namespace {

bool is_one_of(std::string_view text, std::size_t offset, std::string_view characters) {
  return offset < text.size() && characters.contains(text[offset]);
}

bool is_in_word(std::string_view text, std::size_t offset) {
  return offset < text.size() &&
         (std::isalnum(static_cast<unsigned char>(text[offset])) != 0 || text[offset] == '_');
}

std::size_t skip_digits(std::string_view text, std::size_t offset) {
  while (offset < text.size() && text[offset] >= '0' && text[offset] <= '9') ++offset;
  return offset;
}

// Returns `start` if there is no decimal number there.
std::size_t skip_decimal(std::string_view text, std::size_t start) {
  std::size_t end = skip_digits(text, start);
  if (is_one_of(text, end, ".") && skip_digits(text, end + 1) > end + 1) end = skip_digits(text, end + 1);
  if (end == start || !is_one_of(text, end, "eE")) return end;
  const std::size_t exponent = end + (is_one_of(text, end + 1, "+-") ? 2 : 1);
  return skip_digits(text, exponent) > exponent ? skip_digits(text, exponent) : end;
}

// Whether the digits from `start` to `end` begin a version such as 4.10.1, or an identifier such as 12ab34.
bool begins_word(std::string_view text, std::size_t start, std::size_t end) {
  if (is_one_of(text, end, ".")) return skip_digits(text, end + 1) > end + 1;
  if (text.substr(start, end - start).contains('.')) return false;
  while (is_in_word(text, end) && skip_digits(text, end) == end) ++end;
  return is_in_word(text, end);
}

}  // namespace

bool is_integer_literal(std::string_view text) {
  const std::size_t start = text.starts_with('-') ? 1 : 0;
  return text.size() > start && skip_digits(text, start) == text.size();
}

std::size_t find_trailing_number(std::string_view text) {
  const std::size_t start = text.find_last_not_of("0123456789.eE+-") + 1;
  return text.find_first_of("0123456789", start) == std::string_view::npos ? text.size() : start;
}

std::size_t get_number_length(std::string_view text, std::size_t offset) {
  const bool follows_point = offset > 1 && text[offset - 1] == '.' && is_in_word(text, offset - 2);
  const bool is_second_point = offset > 0 && text.substr(offset - 1).starts_with("..");
  if (follows_point || is_second_point || (offset > 0 && is_in_word(text, offset - 1))) return 0;
  const std::size_t start = offset + (is_one_of(text, offset, "+-") ? 1 : 0);
  if (const std::size_t end = skip_decimal(text, start); end > start)
    return begins_word(text, start, end) ? 0 : end - offset;
  if (!is_one_of(text, start, "nNiI")) return 0;
  for (const std::string_view word : {"nan", "inf", "infinity"}) {
    const std::size_t end = start + word.size();
    if (to_lowercase(text.substr(start, word.size())) == word && !is_in_word(text, end)) return end - offset;
  }
  return 0;
}

bool Tolerance::allows(long double expected, long double actual) const {
  if (std::isnan(expected) || std::isnan(actual)) return std::isnan(expected) && std::isnan(actual);
  if (std::isinf(expected) || std::isinf(actual)) return expected == actual;
  // Neither 0.1 nor a bound of 0.1 is exact in binary, and that must not decide a case at the very edge.
  constexpr long double kRounding = 1 + 1e-12L;
  return std::abs(actual - expected) <=
         kRounding * std::max<long double>(absolute, relative * std::abs(expected));
}

bool Tolerance::allows_literal(std::string_view expected, std::string_view actual) const {
  if (expected == actual) return true;
  const auto expected_value = to_real(expected);
  const auto actual_value = to_real(actual);
  if (!expected_value || !actual_value) return false;
  // Different integers can round to one value. They are accepted only if its neighbour would be.
  const bool is_rounded = *expected_value == *actual_value && is_integer_literal(expected) &&
                          is_integer_literal(actual) &&
                          std::abs(*actual_value) * std::numeric_limits<long double>::epsilon() > 1;
  return allows(*expected_value, is_rounded ? std::nextafter(*actual_value, 0.0L) : *actual_value);
}

bool Tolerance::allows_line(std::string_view expected, std::string_view actual) const {
  return match_prefix(expected, actual, 0) == actual.size();
}

std::optional<std::size_t> Tolerance::match_prefix(std::string_view expected, std::string_view actual,
                                                   std::size_t from) const {
  std::size_t left = 0;
  std::size_t right = from;
  while (left < expected.size() && right < actual.size()) {
    const std::size_t expected_length = get_number_length(expected, left);
    const std::size_t actual_length = expected_length == 0 ? 0 : get_number_length(actual, right);
    const std::string_view token = expected.substr(left, std::max<std::size_t>(expected_length, 1));
    // Digits beside a placeholder look like a number, but may be part of a word in `actual`.
    const bool is_same = actual_length == 0 ? actual.substr(right).starts_with(token)
                                            : allows_literal(token, actual.substr(right, actual_length));
    if (!is_same) return std::nullopt;
    left += token.size();
    right += actual_length == 0 ? token.size() : actual_length;
  }
  return left == expected.size() ? std::optional(right) : std::nullopt;
}

}  // namespace cliscript::text
