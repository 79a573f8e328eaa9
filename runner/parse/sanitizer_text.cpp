#include "parse/sanitizer_text.h"

#include <algorithm>
#include <format>
#include <initializer_list>

#include "base/strings.h"

namespace cliscript::parse {
namespace {

constexpr std::string_view kOptionSeparators = " ,:\n\t\r";

bool contains_any(std::string_view line, std::initializer_list<std::string_view> substrings) {
  return std::ranges::any_of(substrings, [line](auto substring) { return line.contains(substring); });
}

bool is_reachable_record(std::string_view line) {
  return contains_any(line, {"still reachable", "possibly lost"});
}

// Removes the "==PID==" prefix.
std::string_view strip_pid(std::string_view line) {
  if (take_prefix(line, "==")) take_until(line, "==");
  return line;
}

}  // namespace

std::vector<std::string_view> find_sanitizer_option(std::string_view options, std::string_view name) {
  std::vector<std::string_view> values;
  while (true) {
    options.remove_prefix(std::min(options.find_first_not_of(kOptionSeparators), options.size()));
    if (options.empty()) return values;
    const bool name_matches = take_until(options, "=") == name;
    std::string_view value = options.substr(0, options.find_first_of(kOptionSeparators));
    if (const std::string_view quote = options.substr(0, 1);
        take_prefix(options, "'") || take_prefix(options, "\"")) {
      value = take_until(options, quote);
    } else {
      options.remove_prefix(value.size());
    }
    if (name_matches) values.push_back(value);
  }
}

std::optional<std::string> find_sanitizer_defect(std::string_view log, bool is_complete) {
  std::optional<std::string> first_error;
  while (!log.empty()) {
    std::string_view line = strip_pid(take_line(log));
    if (take_prefix(line, "SUMMARY: ")) {
      if (line.ends_with(" in ")) line.remove_suffix(4);
      return (contains_any(line, {"leaked in"}) ? "LeakSanitizer found a leak; " : "") +
             std::string(trim(line));
    }
    // The runtime exits after these, without a summary.
    if (contains_any(line, {"failed to read suppressions file", "failed to parse suppressions"}))
      return std::format("sanitizer: {}", line);
    if (!first_error && contains_any(line, {"ERROR: ", "FATAL: ", "runtime error: ", "CHECK failed",
                                            "has encountered a fatal", "WARNING: ThreadSanitizer: ",
                                            "WARNING: MemorySanitizer: ", "ASan runtime does not"})) {
      first_error = std::format("sanitizer: {}", line);
    }
  }
  // TypeSanitizer writes no summary to wait for.
  return is_complete || (first_error && contains_any(*first_error, {"TypeSanitizer"})) ? first_error
                                                                                       : std::nullopt;
}

// A record is a headline and a stack. Reachable memory and termination by a signal are not defects.
std::optional<std::string> find_valgrind_defect(std::string_view log) {
  for (std::string_view headline; !log.empty();) {
    const std::string_view line = strip_pid(take_line(log));
    if (line.starts_with("    at 0x") && headline.starts_with(' ') && !headline.starts_with("  ") &&
        !is_reachable_record(headline) && !contains_any(headline, {"Process terminating"})) {
      return std::format("valgrind:{}", headline);
    }
    headline = line;
  }
  return std::nullopt;
}

std::string remove_reachable_records(std::string_view log) {
  std::string filtered;
  for (bool is_skipping = false; !log.empty();) {
    const std::string_view line = take_line(log);
    is_skipping = (is_skipping && strip_pid(line).starts_with("  ")) || is_reachable_record(line);
    if (!is_skipping) (filtered += line) += '\n';
  }
  return filtered;
}

}  // namespace cliscript::parse
