#pragma once

#include <array>
#include <string>
#include <vector>

#include "os/process.h"
#include "os/windows/job.h"
#include "os/windows/win32.h"

namespace cliscript::os {

// Starts the program in `job`, as the leader of a console group. It inherits only `streams`.
Handle spawn(const SpawnOptions& options, const std::array<HANDLE, 3>& streams, const Job& job);

// The stream's file, or else the null device, as a handle that can be inherited. Throws FileError.
Handle open_redirection(const Stream& stream, bool is_input);

}  // namespace cliscript::os
