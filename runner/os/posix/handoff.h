#pragma once

// A launcher passes a descriptor to the runner over a Unix socket, and does not wait for a reply. A pidfd
// lets the runner read the program's exit status. A stub's input pipe lets it discard what nobody else can
// read.

#include <poll.h>
#include <sys/types.h>

#include <cstdint>
#include <list>
#include <string>
#include <vector>

#include "os/posix/descriptor.h"
#include "os/process.h"

namespace cliscript::os {

// The runner's side. Launchers call hand_off_process() and hand_off_input().
class HandoffReceiver {
 public:
  // If the socket cannot be created, launchers fail to connect and use their fallbacks.
  void listen_at(const std::string& socket_path, ExitHandler on_exit);

  // update() must be called when one of these entries is ready, and after children are reaped.
  void add_poll_entries(std::vector<pollfd>& poll_entries) const;
  // Whether update() must also be called periodically.
  [[nodiscard]] bool needs_polling() const;
  void update();

 private:
  struct Entry {
    enum class Kind { connection, process, shared_input, unshared_input };
    Kind kind;
    Descriptor descriptor;
    std::string tag{};
    std::uint64_t discarded_bytes = 0;
  };

  void accept_connections();
  void receive_descriptor(Entry& entry);
  void handle_entry(Entry& entry, bool is_ready);

  Descriptor listener_;
  ExitHandler on_exit_;
  std::list<Entry> entries_;
  // Descriptors are scarce. Handoffs stay queued in the kernel, which loses no exit status.
  bool is_backlogged_ = false;
};

}  // namespace cliscript::os
