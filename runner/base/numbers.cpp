#include "base/numbers.h"

#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <string>

namespace cliscript {

// libc++ has no from_chars for long double. The runner never leaves the C locale, so strtold is equivalent.
std::optional<long double> to_real(std::string_view text) {
  const std::string terminated(text);
  char* stop = nullptr;
  errno = 0;
  const long double value = std::strtold(terminated.c_str(), &stop);
  const bool has_overflowed = errno == ERANGE && std::isinf(value);
  if (text.empty() || stop != std::to_address(terminated.end()) || has_overflowed) return std::nullopt;
  return value;
}

}  // namespace cliscript
