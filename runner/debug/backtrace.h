#pragma once

// Stacks as gdb prints them, and their short form for a report.

#include <string>
#include <string_view>
#include <vector>

namespace cliscript::debug {

// Each member is empty if the debugger does not know it.
struct StackFrame {
  std::string function;
  std::string source_location{};  // "FILE:LINE".
  std::string library{};
  bool operator==(const StackFrame&) const = default;
};

// The innermost frame comes first.
using Stack = std::vector<StackFrame>;

// Reads lines such as "#1  0x40 in f (x=...) at a.c:3". A line that starts with "Thread " begins a new stack.
std::vector<Stack> parse_backtrace(std::string_view output);

// Returns a line for each user frame. System frames above them collapse to the called function, and repeats
// to a count. Empty if no user frame has a name.
std::string summarize_stacks(const std::vector<Stack>& stacks);

}  // namespace cliscript::debug
