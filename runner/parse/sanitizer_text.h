#pragma once

// The options and logs of sanitizers and valgrind.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cliscript::parse {

// Each value that a *SAN_OPTIONS list gives the option, in order. The sanitizer uses the last.
std::vector<std::string_view> find_sanitizer_option(std::string_view options, std::string_view name);

// Both return a one-line description of the first defect, and ignore informational messages.
// Unless `is_complete`, a report counts only once its SUMMARY line is present.
std::optional<std::string> find_sanitizer_defect(std::string_view log, bool is_complete);
std::optional<std::string> find_valgrind_defect(std::string_view log);
// A valgrind log without its records of memory that is, or may be, still reachable.
std::string remove_reachable_records(std::string_view log);

}  // namespace cliscript::parse
