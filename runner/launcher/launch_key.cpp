#include "launcher/launch_key.h"

#include <format>
#include <functional>

#include "base/strings.h"

namespace cliscript::launcher {

std::string make_partial_key(const std::string& program, std::span<const std::string> arguments) {
  std::string stable_text = program;
  for (const auto& argument : arguments) {
    // Directories, ports and ids differ between runs.
    const bool may_vary =
        argument.find_first_of("0123456789") != std::string::npos || argument.contains("cliscript-");
    (stable_text += '\n') += may_vary ? "" : argument;
  }
  return std::to_string(std::hash<std::string>()(stable_text));
}

std::string make_exact_key(const std::string& program, std::span<const std::string> arguments,
                           const std::string& script_directory) {
  const std::string text = replace_all(join(arguments, "\n"), script_directory, "");
  return std::format("{}-{}", make_partial_key(program, arguments), std::hash<std::string>()(text));
}

}  // namespace cliscript::launcher
