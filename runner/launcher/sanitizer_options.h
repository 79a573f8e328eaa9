#pragma once

// Redirects sanitizer logs to the script's private directory. The runner does so for each program that it
// starts, and the launcher again, because a parent process may have changed the variables.

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cliscript::launcher {

constexpr std::string_view kSanitizerLogPrefix = ".cliscript-sanitizer";
constexpr std::size_t kMaxLogBytes = std::size_t{16} << 20U;

struct SanitizerOptions {
  std::vector<std::pair<std::string, std::string>> variables;  // Each *SAN_OPTIONS to set, with its value.
  std::optional<std::string> user_log_path;                    // The overridden log_path, made absolute.
};

using VariableLookup = std::function<std::optional<std::string>(const char* name)>;
SanitizerOptions make_sanitizer_options(const VariableLookup& get_variable, const std::string& log_directory,
                                        const std::string& current_directory);
// Copies the log of `process_id`, if it exists, to `user_log_path` with the same suffix.
void forward_sanitizer_log(const std::string& log_directory, const std::string& process_id,
                           const std::string& user_log_path);

}  // namespace cliscript::launcher
