#pragma once

// Each parser throws an InputError that names `text` and the expected form.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace cliscript::parse {

using Duration = std::chrono::nanoseconds;

// Parses Go's form ("1m30s", "250ms") or seconds ("1.5"), with an optional sign.
Duration parse_signed_duration(std::string_view text);
Duration parse_duration(std::string_view text);  // Rejects a negative value.
Duration parse_timeout(std::string_view text);   // Also rejects zero.
std::string format_duration(Duration duration);

// Parses "2020-01-02T03:04:05Z", or the same with a fraction of a second or an offset such as +01:00.
std::chrono::sys_time<Duration> parse_timestamp(std::string_view text);

// Parses "4096", "64K", "10M" or "1G", in powers of 1024.
std::uint64_t parse_size(std::string_view text, std::uint64_t min = 1);
std::string format_size(std::uint64_t bytes);

struct SizeRange {
  std::uint64_t min;
  std::uint64_t max;
};
// Parses one size, or "MIN..MAX", where either end may be omitted.
SizeRange parse_size_range(std::string_view text);

// Parses a finite number that is not negative, such as "0.5" or "1e-6".
double parse_magnitude(std::string_view text);

// `description` completes the error message "'TEXT' is not ...".
std::size_t parse_integer(std::string_view text, std::string_view description, std::size_t min,
                          std::size_t max, int base = 10);

}  // namespace cliscript::parse
