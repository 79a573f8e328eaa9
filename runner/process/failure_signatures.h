#pragma once

// Loaders, shells and the Rust and Go runtimes report a crash or a failed start through an ordinary exit
// status and a message. A signature requires both.

#include <optional>
#include <string>
#include <string_view>

#include "os/content.h"

namespace cliscript::process {

// Empty if the program removed its stderr file or made it unreadable, which does not affect its verdict.
os::Bytes read_stderr_slice(const os::Content& stderr_content, std::uint64_t offset, std::size_t length);

// Returns "panicked: LINE" or "could not start: LINE", to follow the program's name.
std::optional<std::string> detect_panic_or_loader_error(int status, const os::Content& stderr_content);
// The line in which a shell, env, xargs or a similar tool reports that it could not start a program.
std::optional<std::string> find_shell_error(int status, const os::Content& stderr_content);
// The name of the signal with which MPICH's mpiexec reports that a rank crashed. Its status is that signal's
// number.
std::optional<std::string_view> find_rank_crash_signal(int status, const os::Content& stdout_content);
// Wine's crash message. Wine truncates the status to its low byte, so the status is not checked.
std::optional<std::string> find_wine_crash(const os::Content& stderr_content);
// The first non-blank line, which usually gives the cause of a failure.
std::optional<std::string> find_first_error_line(std::string_view stderr_content);

}  // namespace cliscript::process
