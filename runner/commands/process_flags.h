// Flags of the commands that start programs or wait for them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "commands/rows.h"
#include "process/job.h"

namespace cliscript::commands {

// Each parser throws a script error for an invalid value.
std::string read_signal(std::string_view word);
std::vector<int> read_statuses(std::string_view list);
os::TerminalSize read_size(std::string_view text);
// Throws a script error if `call` has both -exit and -signal.
void reject_exit_with_signal(const Call& call);
// The termination that -exit or -signal requires, if `call` has either.
std::optional<process::ExpectedExit> read_expected_exit(State& state, const Call& call);
// The view that -screen, -styles, -cursor or -modes selects. Throws a script error if two of them conflict.
std::optional<terminal::View> read_screen_view(const Call& call);
// The timeout of `await`, `expect` and `wait`.
parse::Duration read_timeout(State& state, const Call& call);

inline constexpr engine::Flag kExitFlag{"exit", "N,...", validate_with<read_statuses>};
inline constexpr engine::Flag kSignalFlag{"signal", "NAME", validate_with<read_signal>};
inline constexpr engine::Flag kTimeoutFlag{"timeout", "DURATION", validate_with<parse::parse_timeout>};

}  // namespace cliscript::commands
