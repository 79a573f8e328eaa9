#pragma once

// A server for the Language Server Protocol. It starts no process and writes no file.

#include <functional>
#include <string>
#include <vector>

#include "engine/settings.h"
#include "os/files.h"

namespace cliscript::lsp {

struct ServerOptions {
  // For a script that `find_settings` does not know.
  engine::Settings default_settings;
  // Returns the settings of each CMake call that has the script at the absolute `path`. The server calls it
  // for each message, so that it sees a reconfigure, and shows its exceptions to the user. May be empty.
  std::function<std::vector<engine::Settings>(const std::string& path)> find_settings{};
};

// Serves one client until its `exit` notification or the end of the input. Returns whether the client has
// requested a shutdown before that. Only an exception from `read` or `write` ends it otherwise.
bool run_server(const ServerOptions& options, const os::Reader& read, const os::Writer& write);

}  // namespace cliscript::lsp
