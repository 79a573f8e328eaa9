// Preloaded into MPICH's mpiexec, which listens on every interface and has no option to restrict that.

#include <dlfcn.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <cstring>

// The assembler name replaces bind() without redeclaring it.
// NOLINTNEXTLINE(misc-use-internal-linkage): the dynamic loader looks it up.
int bind_to_loopback(int descriptor, const sockaddr* address, socklen_t length) asm("bind");

int bind_to_loopback(int descriptor, const sockaddr* address, socklen_t length) {
  const auto real_bind = reinterpret_cast<decltype(&bind)>(dlsym(RTLD_NEXT, "bind"));
  if (address->sa_family != AF_INET) return real_bind(descriptor, address, length);
  sockaddr_in loopback{};
  std::memcpy(&loopback, address, sizeof loopback);
  loopback.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  return real_bind(descriptor, reinterpret_cast<const sockaddr*>(&loopback), sizeof loopback);
}
