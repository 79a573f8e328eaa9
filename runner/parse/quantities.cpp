#include "parse/quantities.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <limits>
#include <optional>

#include "base/errors.h"
#include "base/numbers.h"
#include "base/strings.h"

namespace cliscript::parse {
namespace {

using namespace std::chrono_literals;

struct Unit {
  std::string_view name;
  double size;
};

constexpr auto kTimeUnits = std::to_array<Unit>({{"ns", 1},
                                                 {"us", 1e3},
                                                 {"\xC2\xB5s", 1e3},
                                                 {"\xCE\xBCs", 1e3},
                                                 {"ms", 1e6},
                                                 {"s", 1e9},
                                                 {"m", 60e9},
                                                 {"h", 3600e9}});
constexpr auto kSizeUnits = std::to_array<Unit>(
    {{"G", 0x1p30}, {"M", 0x1p20}, {"K", 0x1p10}, {"g", 0x1p30}, {"m", 0x1p20}, {"k", 0x1p10}});
// A hundred years, so that adding one to the clock cannot overflow.
constexpr double kMaxNanoseconds = 3.2e18;

std::optional<double> take_decimal(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789."));
  const auto number = to_real(digits);
  if (!number) return std::nullopt;
  text.remove_prefix(digits.size());
  return static_cast<double>(*number);
}

template <typename Units>
std::optional<double> take_unit(std::string_view& text, const Units& units) {
  for (const auto& unit : units) {
    if (take_prefix(text, unit.name)) return unit.size;
  }
  return std::nullopt;
}

std::optional<double> parse_nanoseconds(std::string_view text) {
  if (auto rest = text; const auto seconds = take_decimal(rest)) {
    if (rest.empty()) return *seconds * 1e9;
  }
  std::optional<double> total;
  while (!text.empty()) {
    const auto number = take_decimal(text);
    const auto unit = take_unit(text, kTimeUnits);
    if (!number || !unit) return std::nullopt;
    total = total.value_or(0) + (*number * *unit);
  }
  return total;
}

[[noreturn]] void throw_invalid_quantity(std::string_view text, std::string_view expected_form) {
  throw InputError(std::format("'{}' is not {}", text, expected_form));
}

}  // namespace

Duration parse_signed_duration(std::string_view text) {
  std::string_view rest = text;
  const bool is_negative = take_prefix(rest, "-");
  if (!is_negative) take_prefix(rest, "+");
  const auto size = parse_nanoseconds(rest);
  if (!size) throw_invalid_quantity(text, "a duration such as 250ms, 10s or 1m30s");
  if (*size > kMaxNanoseconds)
    throw InputError(std::format("the duration '{}' is over a hundred years", text));
  return std::chrono::round<Duration>(std::chrono::duration<double, std::nano>(is_negative ? -*size : *size));
}

Duration parse_duration(std::string_view text) {
  const Duration duration = parse_signed_duration(text);
  if (duration < 0s) throw InputError(std::format("the duration '{}' is negative", text));
  return duration;
}

Duration parse_timeout(std::string_view text) {
  const Duration duration = parse_duration(text);
  if (duration == 0s) throw InputError(std::format("a timeout must be more than zero, not '{}'", text));
  return duration;
}

std::string format_duration(Duration duration) {
  const auto count = std::chrono::round<std::chrono::milliseconds>(duration).count();
  if (count < 1000) return std::format("{}ms", count);
  std::string text = count >= 60000 ? std::format("{}m", count / 60000) : "";
  if (count % 60000 == 0) return text;
  text += std::to_string(count % 60000 / 1000);
  if (const auto tenths = count % 1000 / 100; tenths > 0) text += std::format(".{}", tenths);
  return text + "s";
}

std::chrono::sys_time<Duration> parse_timestamp(std::string_view text) {
  const auto require = [text](bool is_valid) {
    if (!is_valid) throw_invalid_quantity(text, "a time such as 2020-01-02T03:04:05Z");
  };
  std::string_view rest = text;
  const auto take_field = [&](std::size_t digit_count, unsigned max, std::string_view terminator) {
    const unsigned number = to_integer<unsigned>(rest.substr(0, digit_count)).value_or(max + 1);
    require(rest.size() >= digit_count && number <= max);
    rest.remove_prefix(digit_count);
    require(take_prefix(rest, terminator));
    return static_cast<int>(number);
  };
  // Nanoseconds in 64 bits reach from 1678 to 2262.
  const std::chrono::year year(take_field(4, 2261, "-"));
  const std::chrono::year_month month = year / take_field(2, 12, "-");
  const std::chrono::year_month_day date = month / take_field(2, 31, "T");
  require(date.ok() && year >= std::chrono::year(1679));
  Duration time = 1h * take_field(2, 23, ":");
  time += 1min * take_field(2, 59, ":");
  time += 1s * take_field(2, 59, "");
  if (rest.starts_with('.')) time += std::chrono::round<Duration>(1.0s * take_decimal(rest).value_or(0));
  if (const int sign = rest.starts_with('-') ? -1 : 1; take_prefix(rest, "+") || take_prefix(rest, "-")) {
    time -= sign * 1h * take_field(2, 23, ":");
    time -= sign * 1min * take_field(2, 59, "");
  } else {
    require(take_prefix(rest, "Z"));
  }
  require(rest.empty());
  return std::chrono::sys_days(date) + time;
}

std::uint64_t parse_size(std::string_view text, std::uint64_t min) {
  std::string_view rest = text;
  const double number = take_decimal(rest).value_or(-1);
  const double bytes = number * take_unit(rest, kSizeUnits).value_or(1);
  const auto max = static_cast<double>(std::numeric_limits<std::int64_t>::max());
  if (bytes < static_cast<double>(min) || bytes > max ||
      !(rest.empty() || to_lowercase(rest) == "b" || to_lowercase(rest) == "ib")) {
    throw_invalid_quantity(text, "a size such as 4096, 64K, 10M or 1G");
  }
  return static_cast<std::uint64_t>(bytes);
}

SizeRange parse_size_range(std::string_view text) {
  if (!text.contains("..")) return {parse_size(text, 0), parse_size(text, 0)};
  std::string_view max = text;
  const std::string_view min = take_until(max, "..");
  const SizeRange range{min.empty() ? 0 : parse_size(min, 0),
                        max.empty() ? std::numeric_limits<std::uint64_t>::max() : parse_size(max, 0)};
  if (range.min > range.max || (min.empty() && max.empty()) || max.starts_with('.'))
    throw_invalid_quantity(text, "a range of sizes such as 1..64K, 10M.. or ..4096");
  return range;
}

double parse_magnitude(std::string_view text) {
  const auto number = static_cast<double>(to_real(text).value_or(-1));
  if (!std::isfinite(number) || number < 0) throw_invalid_quantity(text, "a number such as 0.01 or 1e-6");
  return number;
}

std::string format_size(std::uint64_t bytes) {
  for (const auto& [name, size] : kSizeUnits) {
    const auto unit = static_cast<std::uint64_t>(size);
    if (bytes >= unit && bytes % unit == 0) return std::format("{}{}", bytes / unit, name);
  }
  return std::to_string(bytes);
}

std::size_t parse_integer(std::string_view text, std::string_view description, std::size_t min,
                          std::size_t max, int base) {
  const auto number = to_integer<std::size_t>(text, base);
  if (!number || *number < min || *number > max) throw_invalid_quantity(text, description);
  return *number;
}

}  // namespace cliscript::parse
