#pragma once

#include <initializer_list>
#include <random>
#include <string>
#include <string_view>

// Seeded, and the same with every standard library.
class RandomText {
 public:
  explicit RandomText(unsigned seed) : engine_(seed) {}

  std::size_t below(std::size_t limit) { return engine_() % limit; }
  bool coin() { return below(2) == 0; }

  std::string pick(std::initializer_list<std::string_view> parts) {
    return std::string(*std::next(parts.begin(), static_cast<std::ptrdiff_t>(below(parts.size()))));
  }

  std::string text(std::initializer_list<std::string_view> parts, std::size_t max_count) {
    std::string result;
    for (std::size_t count = below(max_count + 1); count > 0; --count) result += pick(parts);
    return result;
  }

  std::string bytes(std::size_t max_count) {
    std::string result(below(max_count + 1), '\0');
    for (char& c : result) c = static_cast<char>(below(256));
    return result;
  }

 private:
  std::mt19937 engine_;
};
