#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace cliscript {

// Text that a user wrote is invalid: a script, a pattern, an escape, a number or a JSON pointer.
struct InputError : std::runtime_error {
  // `line_number` counts from 1. With 0, the caller supplies the line.
  explicit InputError(const std::string& message, std::size_t line_number = 0)
      : std::runtime_error(message), line(line_number) {}
  std::size_t line;
};

// A computation exceeded its time or memory limit. Callers must not treat it as a negative result.
struct ResourceLimitError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace cliscript
