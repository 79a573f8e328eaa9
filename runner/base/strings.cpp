#include "base/strings.h"

#include <cctype>
#include <format>

namespace cliscript {

Lines split_lines(std::string_view text, std::size_t max_count) {
  Lines lines;
  while (!text.empty() && lines.size() < max_count)
    text.remove_prefix(lines.emplace_back(get_first_line(text)).size());
  return lines;
}

std::size_t find_line_start(std::string_view text, std::size_t offset) {
  return text.substr(0, offset).rfind('\n') + 1;
}

std::size_t get_line_number(std::string_view text, std::size_t offset) {
  return static_cast<std::size_t>(std::ranges::count(text.substr(0, offset), '\n')) + 1;
}

std::vector<std::string> split(std::string_view text, char terminator) {
  std::vector<std::string> fields;
  while (!text.empty()) fields.emplace_back(take_until(text, {&terminator, 1}));
  return fields;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string result;
  for (const auto& part : parts) {
    if (&part != parts.data()) result += separator;
    result += part;
  }
  return result;
}

std::string replace_all(std::string_view text, std::string_view old_text, std::string_view new_text) {
  std::string result;
  result.reserve(text.size());
  for (std::size_t offset = 0;
       !old_text.empty() && (offset = text.find(old_text)) != std::string_view::npos;) {
    (result += text.substr(0, offset)) += new_text;
    text.remove_prefix(offset + old_text.size());
  }
  return result += text;
}

std::string to_lowercase(std::string_view text) {
  std::string lowercase(text);
  for (char& c : lowercase) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lowercase;
}

std::string format_count(std::size_t count, std::string_view singular, std::string_view plural) {
  return std::format("{} {}", count, count == 1 ? singular : plural);
}

}  // namespace cliscript
