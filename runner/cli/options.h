#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cliscript::cli {

// The command line as it was given. Names are the long ones, without dashes.
struct Options {
  struct Given {
    std::string name;
    std::optional<std::string> value;  // A switch has none.
    bool is_from_environment = false;

    bool operator==(const Given&) const = default;
  };
  std::string self;
  std::vector<Given> given;
  std::vector<std::string> operands;

  [[nodiscard]] bool has(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> get_all(std::string_view name) const;
  [[nodiscard]] std::optional<std::string> get_last(std::string_view name) const;
};

// Throws a script error.
Options read_options(std::vector<std::string> arguments);
std::string format_usage();
std::string format_version();

}  // namespace cliscript::cli
