#include "commands/process_flags.h"

#include <algorithm>
#include <chrono>
#include <climits>

#include "base/quoting.h"
#include "base/strings.h"
#include "os/signal_names.h"
#include "terminal/screen.h"

namespace cliscript::commands {

std::string read_signal(std::string_view word) {
  take_prefix(word, "SIG");
  if (std::count(os::kSignalNames.begin(), os::kSignalNames.end(), word) == 0)
    throw_script_error("{} is not a signal's name, such as INT, TERM or KILL", quote(word));
  return std::string(word);
}

std::vector<int> read_statuses(std::string_view list) {
  std::vector<int> statuses;
  for (bool has_more = true; has_more;) {
    has_more = list.contains(",");
    statuses.push_back(
        static_cast<int>(parse::parse_integer(take_until(list, ","), "an exit status", 0, UINT_MAX)));
  }
  return statuses;
}

os::TerminalSize read_size(std::string_view text) { return terminal::parse_size(text); }

void reject_exit_with_signal(const Call& call) {
  if (call.has_flag("exit") && call.has_flag("signal"))
    throw_script_error("-exit and -signal do not go together");
}

std::optional<process::ExpectedExit> read_expected_exit(State& state, const Call& call) {
  if (const auto name = call.get_flag("signal")) return process::ExpectedExit{.signal = read_signal(*name)};
  const auto list = call.get_flag("exit");
  if (!list) return std::nullopt;
  process::ExpectedExit expected{.statuses = read_statuses(*list)};
  for (const int status : expected.statuses) {
    if (static_cast<unsigned>(status) > UCHAR_MAX && !state.get_settings().programs.platform.is_windows())
      throw_script_error("{} is not an exit status, which is at most 255 here",
                         quote(std::to_string(static_cast<unsigned>(status))));
  }
  return expected;
}

std::optional<terminal::View> read_screen_view(const Call& call) {
  using terminal::View;
  std::optional<View> view;
  for (const auto& [flag, flag_view] : {std::pair{"screen", View::text}, std::pair{"styles", View::styles},
                                        std::pair{"cursor", View::cursor}, std::pair{"modes", View::modes}}) {
    if (!call.has_flag(flag)) continue;
    if (view.value_or(View::text) != View::text)
      throw_script_error("-styles, -cursor and -modes do not go together; write one line for each");
    view = flag_view;
  }
  return view;
}

parse::Duration read_timeout(State& state, const Call& call) {
  constexpr parse::Duration kDefaultTimeout = std::chrono::seconds(10);
  const auto flag = call.get_flag("timeout");
  return std::max(flag ? parse::parse_timeout(*flag) : kDefaultTimeout,
                  state.get_debug_hook().get_min_timeout());
}

}  // namespace cliscript::commands
