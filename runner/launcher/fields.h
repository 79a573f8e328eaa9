#pragma once

// The encoding of the files and file names that the runner and a launcher exchange.

#include <cstddef>
#include <format>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "base/numbers.h"
#include "base/strings.h"

namespace cliscript::launcher {

// Terminates each field with a NUL.
inline std::string encode_fields(const std::vector<std::string>& fields) {
  std::string encoded;
  for (const auto& field : fields) (encoded += field) += '\0';
  return encoded;
}

class FieldReader {
 public:
  FieldReader(std::string_view text, char terminator) : rest_(text), terminator_(terminator) {}

  std::string take_string() { return std::string(take_until(rest_, {&terminator_, 1})); }
  // Takes `size` bytes, which have no terminator and may contain one.
  std::string take_bytes(std::size_t size) {
    std::string bytes(rest_.substr(0, size));
    rest_.remove_prefix(bytes.size());
    return bytes;
  }
  template <typename Integer>
  Integer take_integer() {
    const std::string field = take_string();
    if (const auto value = to_integer<Integer>(field)) return *value;
    throw std::runtime_error(std::format("a launcher file is corrupt: '{}' is not an integer", field));
  }
  [[nodiscard]] std::string_view get_rest() const { return rest_; }

 private:
  std::string_view rest_;
  char terminator_;
};

}  // namespace cliscript::launcher
