#pragma once

// Reports: how a program that a launcher started has terminated. Either the runner reads the status from the
// launcher's pidfd, or the launcher waits for the program and writes a file to the script's private
// directory. The data is in the file name, because an empty file can be created even on a full disk.

#include <optional>
#include <string>
#include <string_view>

#include "os/process.h"

namespace cliscript::launcher {

// The crash signal that a shell reports as `status`, which is 128 plus its number. Empty for any other
// status.
std::string_view get_crash_signal(int status);

// Only stderr, which the launcher does not read, distinguishes a panic or a loader error from an ordinary
// failure with such a `status`.
constexpr bool may_be_panic_or_loader_error(int status) {
  return status == 1 || status == 2 || status == 53 || status == 101 || status == 127 || status == 255;
}

struct Launch {
  std::string program;
  std::string key{};
  os::ProcessId group = 0;
  bool is_wrapped = false;         // The exit status is that of the program's wrapper.
  bool is_inside_wrapper = false;  // The program's wrapper started this launcher.
};
std::string encode_launch(const Launch& launch);
Launch decode_launch(std::string_view text);

struct Report {
  Launch launch;
  os::ExitStatus exit{};

  // If false, only `exit.status` is suspicious.
  [[nodiscard]] bool is_fatal() const { return exit.never_started || !exit.signal.empty(); }
  // Equal for repetitions of one termination, which need only one report.
  [[nodiscard]] std::string get_file_name() const;
};
// Returns nothing for an ordinary termination.
std::optional<Report> make_report(Launch launch, os::ExitStatus exit);

void write_report(const std::string& directory, const Report& report);
// Reads and removes the file. Returns nothing if `file_name` does not name a report.
std::optional<Report> take_report(const std::string& directory, std::string_view file_name);

// The socket on which the runner accepts descriptors from the launchers of the script in `directory`.
std::string get_handoff_socket_path(const std::string& directory);

}  // namespace cliscript::launcher
