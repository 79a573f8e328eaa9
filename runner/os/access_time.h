#pragma once

// Detects reads of a file by its access time.

#include <string>

namespace cliscript::os {

// Sets the access time to the epoch. Returns false if the system does not support that for `path`.
bool clear_access_time(const std::string& path);
// False only if `path` exists, and its access time is still cleared.
bool has_access_time(const std::string& path);

}  // namespace cliscript::os
