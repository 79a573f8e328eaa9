#include "os/posix/descriptor.h"

#include <fcntl.h>
#include <poll.h>

#include <algorithm>
#include <format>
#include <string>

#include "os/process.h"

namespace cliscript::os {

int check_result(int result, std::string_view action) {
  if (result >= 0) return result;
  const std::error_code cause = get_last_error();
  throw ProcessError(std::format("cannot {}: {}", action, cause.message()));
}

void set_nonblocking(const Descriptor& descriptor) {
  check_result(fcntl(descriptor.get(), F_SETFL, O_NONBLOCK), "set up a pipe");
}

bool write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = write(descriptor, text.data(), text.size());
    if (count >= 0) {
      text.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno == EAGAIN) {
      pollfd writable{.fd = descriptor, .events = POLLOUT, .revents = 0};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

int get_descriptor_limit() {
  // The real limit can be a billion.
  constexpr long kMaxLimit = 4096;
  const long limit = sysconf(_SC_OPEN_MAX);
  return static_cast<int>(limit < 0 ? kMaxLimit : std::min(limit, kMaxLimit));
}

}  // namespace cliscript::os
