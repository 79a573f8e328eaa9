#pragma once

#include <array>
#include <string_view>

namespace cliscript::os {

// POSIX's signals and WINCH, without "SIG". Scripts may name them on every system.
inline constexpr auto kSignalNames = std::to_array<std::string_view>(
    {"ABRT", "ALRM", "BUS",  "CHLD", "CONT", "FPE",    "HUP",   "ILL",  "INT",  "KILL",
     "PIPE", "POLL", "PROF", "QUIT", "SEGV", "STOP",   "SYS",   "TERM", "TRAP", "TSTP",
     "TTIN", "TTOU", "URG",  "USR1", "USR2", "VTALRM", "WINCH", "XCPU", "XFSZ"});

// Whether `signal` indicates a fault in the program itself.
constexpr bool is_fault_signal(std::string_view signal) {
  return signal == "SEGV" || signal == "ABRT" || signal == "BUS" || signal == "ILL" || signal == "FPE" ||
         signal == "TRAP";
}

// Whether `signal` indicates a fault, a forbidden system call or an exceeded resource limit.
constexpr bool is_crash_signal(std::string_view signal) {
  return is_fault_signal(signal) || signal == "SYS" || signal == "XCPU" || signal == "XFSZ";
}

// The exit status that shells report for termination by `signal`, or -1 if there is none.
int get_shell_status(std::string_view signal);

}  // namespace cliscript::os
