#pragma once

// Pauses a launch just before the program starts, so that a debugger can attach. The launcher pauses, because
// it has the program's actual arguments, directory and stdin even below a shell. The two sides communicate
// through files in the script's private directory.

#include <optional>
#include <set>
#include <string>

#include "os/process.h"

namespace cliscript::launcher {

// A paused launcher, and the program that it is about to start.
struct PausedLaunch {
  os::ProcessId id = 0;
  // If stdin was saved, `launch.in` is the file with the copy.
  os::SpawnOptions launch{};
};

// The runner's side.
class Interception {
 public:
  explicit Interception(std::string directory) : directory_(std::move(directory)) {}

  // Pauses each later launcher whose key starts with `key`. An empty `key` matches all.
  void enable(const std::string& key, bool saves_input) const;
  // Stops intercepting, and resumes all paused launchers.
  void disable() const;
  // Returns each paused launcher once.
  std::optional<PausedLaunch> find_next_paused();
  // Makes launcher `id` exec its program, which keeps the process id.
  void resume(os::ProcessId id) const;

 private:
  std::string directory_;
  std::set<std::string> seen_file_names_;
};

// The launcher's side. Whether the runner monitors the launch with `key` for a crash.
bool is_watched_for_crash(const std::string& directory, const std::string& key);
// Returns only if `key` is not intercepted. Otherwise pauses until resumed, and then execs `launch`.
void exec_if_intercepted(const std::string& directory, os::ProcessId runner_id, const std::string& key,
                         const os::SpawnOptions& launch);

}  // namespace cliscript::launcher
