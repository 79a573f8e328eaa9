#pragma once

// String helpers for every layer. A returned view refers to the argument's storage.

#include <algorithm>
#include <cstddef>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cliscript {

constexpr std::string_view kBlanks = " \t\r";

using Lines = std::vector<std::string_view>;

// The first line, including its newline if it has one.
inline std::string_view get_first_line(std::string_view text) {
  const std::size_t newline = text.find('\n');
  return newline == std::string_view::npos ? text : text.substr(0, newline + 1);
}

inline std::string_view strip_newline(std::string_view line) {
  return line.ends_with('\n') ? line.substr(0, line.size() - 1) : line;
}

// Each line keeps its newline, if it has one.
Lines split_lines(std::string_view text, std::size_t max_count = std::numeric_limits<std::size_t>::max());
std::size_t find_line_start(std::string_view text, std::size_t offset);
// Counts from 1.
std::size_t get_line_number(std::string_view text, std::size_t offset);

// Removes and returns the text before the first `separator`, and removes the separator too.
inline std::string_view take_until(std::string_view& text, std::string_view separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + separator.size(), text.size()));
  return taken;
}

inline std::string_view take_line(std::string_view& text) { return take_until(text, "\n"); }

// Removes `prefix` if `text` starts with it, and returns whether it did.
inline bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

inline std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

// The last field's `terminator` is optional, so "a;b;" and "a;b" both have two fields.
std::vector<std::string> split(std::string_view text, char terminator);
std::string join(std::span<const std::string> parts, std::string_view separator);
std::string replace_all(std::string_view text, std::string_view old_text, std::string_view new_text);
// Changes ASCII letters only.
std::string to_lowercase(std::string_view text);
// Returns "1 match" or "2 matches".
std::string format_count(std::size_t count, std::string_view singular, std::string_view plural);

}  // namespace cliscript
