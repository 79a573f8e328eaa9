#pragma once

// Locks that exclude other runners and other scripts of this runner. They create no files.

#include <memory>
#include <string>

namespace cliscript::os {

// Held until its last copy is destroyed or the process exits. Null if it could not be acquired.
using Lock = std::shared_ptr<void>;

// Throws FileError if the directory cannot be locked at all.
Lock try_lock_directory(const std::string& path);
// Also returns null if `path` does not exist or belongs to another user.
Lock try_lock_own_directory(const std::string& path);

// Locks the number `port` if it is free on loopback for TCP and UDP. The port itself stays unbound.
Lock try_reserve_port(unsigned port);
// The reservable range, below the ephemeral ports. The lock is a UDP socket bound to `port` + kPortCount,
// which works across users and needs no file.
constexpr unsigned kFirstPort = 12000;
constexpr unsigned kPortCount = 10000;

}  // namespace cliscript::os
