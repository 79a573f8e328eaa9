#pragma once

#include <functional>

#include "os/process.h"
#include "suite/rendezvous.h"

namespace cliscript::suite {

// Starts a detached process that runs `host` in a child, and lasts until Request::release or the end of
// `owner`. It then ends the host within five seconds, and removes the directory. If the host ends without a
// result, the watchdog writes a failure. The caller must hold the directory's lock, which both processes
// inherit.
void start_watchdog(const Rendezvous& rendezvous, os::ProcessId owner, const std::function<void()>& host);

}  // namespace cliscript::suite
