#include "os/posix/handoff.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <optional>
#include <utility>

#include "os/file_trees.h"
#include "os/posix/kernel.h"
#include "os/posix/signals.h"
#include "os/posix/valgrind.h"
#include "os/programs.h"

namespace cliscript::os {
namespace {

// The first byte of a message.
constexpr char kProcessMessage = 'p';
constexpr char kInputMessage = 'i';
constexpr std::size_t kMaxMessageSize = 1024;
constexpr std::uint64_t kMaxDiscardedBytes = std::uint64_t{64} << 20U;
constexpr int kListenBacklog = 4096;

// Calls `operation`, which is bind or connect, on a new socket. The result is closed on failure.
Descriptor open_socket(const std::string& path, int (*operation)(int, const sockaddr*, socklen_t)) {
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  if (path.size() >= sizeof address.sun_path) return {};
  std::ranges::copy(path, std::begin(address.sun_path));
  Descriptor endpoint = make_handoff_socket();
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-reinterpret-cast): the socket API requires it.
  if (endpoint && operation(endpoint.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    endpoint.close();
  return endpoint;
}

// The arguments of sendmsg and recvmsg for `text` and one descriptor.
struct DescriptorMessage {
  explicit DescriptorMessage(std::string& text) : data{.iov_base = text.data(), .iov_len = text.size()} {
    header.msg_iov = &data;
    header.msg_iovlen = 1;
    header.msg_control = control.data();
    header.msg_controllen = sizeof control;
  }

  iovec data;
  alignas(cmsghdr) std::array<char, 64> control{};
  msghdr header{};
};

bool send_descriptor(const std::string& socket_path, const Descriptor& descriptor, std::string text) {
  const Descriptor connection = descriptor ? open_socket(socket_path, connect) : Descriptor();
  if (!connection || text.size() > kMaxMessageSize) return false;
  DescriptorMessage message(text);
  message.header.msg_controllen = CMSG_SPACE(sizeof(int));
  cmsghdr* control = CMSG_FIRSTHDR(&message.header);
  control->cmsg_level = SOL_SOCKET;
  control->cmsg_type = SCM_RIGHTS;
  control->cmsg_len = CMSG_LEN(sizeof(int));
  const int number = descriptor.get();
  std::memcpy(CMSG_DATA(control), &number, sizeof number);
  return sendmsg(connection.get(), &message.header, MSG_NOSIGNAL) > 0;
}

// Leaves a child that keeps stdin open, unread, until its writers close it or a timeout expires.
void fork_input_holder() {
  constexpr int kTimeoutMilliseconds = 2000;
  if (fork() != 0) return;
  close_all_except(0);
  std::signal(SIGINT, SIG_DFL);
  pollfd input{.fd = 0, .events = 0, .revents = 0};
  poll(&input, 1, kTimeoutMilliseconds);
  _exit(0);
}

std::pair<dev_t, ino_t> get_pipe_identity(const Descriptor& pipe) {
  struct stat info{};
  fstat(pipe.get(), &info);
  return {info.st_dev, info.st_ino};
}

}  // namespace

bool hand_off_process(const std::string& socket_path, const std::string& tag) {
  // Older versions of valgrind print a warning about pidfd_open.
  return !is_under_valgrind() && send_descriptor(socket_path, open_own_pidfd(), kProcessMessage + tag);
}

void hand_off_input(const std::string& socket_path) {
  struct stat info{};
  pollfd input{.fd = 0, .events = POLLIN, .revents = 0};
  if (fstat(0, &info) != 0 || !S_ISFIFO(info.st_mode)) return;
  if (poll(&input, 1, 0) > 0 && (input.revents & POLLHUP) != 0) return;
  if (!send_descriptor(socket_path, reopen_pipe_end(0, PipeEnd::read), {kInputMessage})) fork_input_holder();
}

void HandoffReceiver::listen_at(const std::string& socket_path, ExitHandler on_exit) {
  on_exit_ = std::move(on_exit);
  listener_ = open_socket(socket_path, bind);
  if (listener_ && listen(listener_.get(), kListenBacklog) != 0) listener_.close();
}

// With no events, poll() reports only a hang-up: the process was reaped, or the pipe's writers closed it.
void HandoffReceiver::add_poll_entries(std::vector<pollfd>& poll_entries) const {
  poll_entries.push_back({.fd = is_backlogged_ ? -1 : listener_.get(), .events = POLLIN, .revents = 0});
  for (const auto& entry : entries_) {
    const bool is_connection = entry.kind == Entry::Kind::connection;
    const bool is_read = is_connection || entry.kind == Entry::Kind::unshared_input;
    poll_entries.push_back({.fd = is_connection && is_backlogged_ ? -1 : entry.descriptor.get(),
                            .events = static_cast<short>(is_read ? POLLIN : 0),
                            .revents = 0});
  }
}

bool HandoffReceiver::needs_polling() const {
  return is_backlogged_ || std::ranges::contains(entries_, Entry::Kind::shared_input, &Entry::kind);
}

void HandoffReceiver::update() {
  if (!listener_) return;
  for (bool is_repeated = true; is_repeated;) {
    is_backlogged_ = false;
    for (auto& entry : entries_) receive_descriptor(entry);
    accept_connections();
    if (entries_.empty()) return;
    std::vector<pollfd> poll_entries;
    add_poll_entries(poll_entries);
    while (poll(poll_entries.data(), static_cast<nfds_t>(poll_entries.size()), 0) < 0 && errno == EINTR) {
    }
    for (std::size_t index = 1; auto& entry : entries_)
      handle_entry(entry, poll_entries[index++].revents != 0);
    const auto closed_count = entries_.remove_if([](const Entry& entry) { return !entry.descriptor; });
    is_repeated = is_backlogged_ && closed_count > 0;
  }
}

void HandoffReceiver::accept_connections() {
  static const auto max_entry_count = static_cast<std::size_t>(get_descriptor_limit() / 4);
  while (entries_.size() < max_entry_count) {
    Descriptor connection(accept(listener_.get(), nullptr, nullptr));
    if (!connection) {
      is_backlogged_ |= errno != EAGAIN;
      return;
    }
    fcntl(connection.get(), F_SETFD, FD_CLOEXEC);
    receive_descriptor(entries_.emplace_back(Entry::Kind::connection, std::move(connection)));
  }
  is_backlogged_ = true;
}

// Replaces a connection with the descriptor that it carries.
void HandoffReceiver::receive_descriptor(Entry& entry) {
  if (entry.kind != Entry::Kind::connection) return;
  std::string text(kMaxMessageSize, '\0');
  DescriptorMessage message(text);
  // Peeking keeps the message for a retry if no descriptor number is free.
  const ssize_t size = recvmsg(entry.descriptor.get(), &message.header, MSG_PEEK | MSG_DONTWAIT);
  if (size < 0 && errno == EAGAIN) return;
  if ((message.header.msg_flags & MSG_CTRUNC) != 0) {
    is_backlogged_ = true;
    return;
  }
  entry.descriptor.close();
  const cmsghdr* control = size > 0 ? CMSG_FIRSTHDR(&message.header) : nullptr;
  if (control == nullptr) return;
  int number = -1;
  std::memcpy(&number, CMSG_DATA(control), sizeof number);
  Descriptor received(number);
  fcntl(number, F_SETFD, FD_CLOEXEC);
  const auto has_same_pipe = [&received](const Entry& other) {
    return other.kind == Entry::Kind::shared_input &&
           get_pipe_identity(other.descriptor) == get_pipe_identity(received);
  };
  const bool is_process = text.front() == kProcessMessage;
  if (!is_process && std::ranges::any_of(entries_, has_same_pipe)) return;
  entry = {.kind = is_process ? Entry::Kind::process : Entry::Kind::shared_input,
           .descriptor = std::move(received),
           .tag = text.substr(1, static_cast<std::size_t>(size) - 1)};
}

void HandoffReceiver::handle_entry(Entry& entry, bool is_ready) {
  if (entry.kind == Entry::Kind::process && is_ready) {
    const std::optional<int> wait_status = read_pidfd_wait_status(entry.descriptor);
    entry.descriptor.close();
    if (wait_status) on_exit_(entry.tag, decode_exit_status(*wait_status));
  } else if (entry.kind == Entry::Kind::shared_input) {
    if (is_ready) {
      entry.descriptor.close();
    } else if (!is_original_end_open(entry.descriptor, PipeEnd::read)) {
      entry.kind = Entry::Kind::unshared_input;
    }
  } else if (entry.kind == Entry::Kind::unshared_input && is_ready) {
    std::vector<char> buffer(kChunkSize);
    const ssize_t count = read(entry.descriptor.get(), buffer.data(), buffer.size());
    if (count > 0) entry.discarded_bytes += static_cast<std::uint64_t>(count);
    if (count == 0 || entry.discarded_bytes > kMaxDiscardedBytes) entry.descriptor.close();
  }
}

}  // namespace cliscript::os
