#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace cliscript::debug {

struct Options {
  bool takes_stacks = true;
  bool opens_shell = false;
  std::optional<std::size_t> line{};  // Argument of --debug; 0 selects the line that fails.
  std::optional<std::string> debugger{};
};

}  // namespace cliscript::debug
