#include "os/lock.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <cstdint>

#include "os/files.h"
#include "os/posix/descriptor.h"

namespace cliscript::os {
namespace {

Lock bind_loopback(int type, unsigned port) {
  Descriptor bound(check_result(socket(AF_INET, type, 0), "open a socket"));
  fcntl(bound.get(), F_SETFD, FD_CLOEXEC);
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_port = htons(static_cast<std::uint16_t>(port));
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  if (bind(bound.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return nullptr;
  return std::make_shared<Descriptor>(std::move(bound));
}

}  // namespace

Lock try_lock_directory(const std::string& path) {
  Descriptor directory(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (directory && flock(directory.get(), LOCK_EX | LOCK_NB) == 0)
    return std::make_shared<Descriptor>(std::move(directory));
  if (errno == EWOULDBLOCK) return nullptr;
  throw FileError("lock", path, get_last_error());
}

Lock try_lock_own_directory(const std::string& path) {
  Descriptor directory(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat info{};
  const bool is_owned = directory && fstat(directory.get(), &info) == 0 && info.st_uid == geteuid();
  if (!is_owned || flock(directory.get(), LOCK_EX | LOCK_NB) != 0) return nullptr;
  return std::make_shared<Descriptor>(std::move(directory));
}

Lock try_reserve_port(unsigned port) {
  const Lock lock = bind_loopback(SOCK_DGRAM, port + kPortCount);
  return lock && bind_loopback(SOCK_STREAM, port) && bind_loopback(SOCK_DGRAM, port) ? lock : nullptr;
}

}  // namespace cliscript::os
