#pragma once

// Restricts where programs can write. posix/landlock.cpp implements it for Linux, and no_confinement.cpp for
// the other systems.

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "os/process.h"

namespace cliscript::os {

bool is_confinement_supported();

// The shared directories that ordinary programs need: temporary files, devices and message queues.
std::vector<std::string> get_system_writable_paths();
// The directory of Wine's server sockets, if it is outside the system's writable paths; otherwise empty.
std::string get_wine_server_directory();

// Confines this process, which must have one thread, and all that it starts from now on. That is
// irreversible, but needs no thread as a Confinement does. Later calls must pass the same paths, and do
// nothing. Throws as Confinement::create() does.
void confine_this_process(std::span<const std::string> writable_paths);

// Processes that can write only to the same paths, and that may trace each other.
class Confinement {
 public:
  // Each of `writable_paths` is a directory with everything below it, or a file; a missing one is ignored.
  // Throws ProcessError, also unless is_confinement_supported().
  static std::unique_ptr<Confinement> create(std::span<const std::string> writable_paths);
  Confinement() = default;
  // Sends the parent-death signal to the processes that run() started.
  virtual ~Confinement() = default;
  Confinement(const Confinement&) = delete;
  Confinement& operator=(const Confinement&) = delete;

  // Calls `action`, and rethrows its exception. `action` and every process that it starts are confined; the
  // caller is not.
  virtual void run(const std::function<void()>& action) = 0;
};

// A supervisor that starts all of its processes in one Confinement. Throws as Confinement::create() does.
std::unique_ptr<Supervisor> create_confined_supervisor(std::span<const std::string> writable_paths);

}  // namespace cliscript::os
