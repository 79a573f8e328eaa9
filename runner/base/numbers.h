#pragma once

// Conversions from text to numbers. Each needs all of `text` to be the number, and otherwise returns nothing.

#include <charconv>
#include <concepts>
#include <memory>
#include <optional>
#include <string_view>

namespace cliscript {

// Rejects a leading plus sign, and a value outside the range of `Integer`.
template <std::integral Integer>
std::optional<Integer> to_integer(std::string_view text, int base = 10) {
  Integer value{};
  const char* const end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value, base);
  return error == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

// Accepts the syntax of strtold, "nan" and "inf" included. Rejects a finite number that overflows.
std::optional<long double> to_real(std::string_view text);

}  // namespace cliscript
