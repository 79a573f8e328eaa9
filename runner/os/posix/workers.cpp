#include "os/workers.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <memory>
#include <vector>

#include "os/posix/kernel.h"
#include "os/posix/signals.h"
#include "os/process.h"

namespace cliscript::os {
namespace {

using Counter = std::atomic<std::size_t>;

struct Header {
  std::size_t index;
  std::size_t size;
};

struct Worker {
  pid_t id;
  Descriptor results;
  std::string received;
};

// The counter is in shared memory, so that forked workers claim tasks without messages.
std::shared_ptr<Counter> make_shared_counter() {
  // NOLINTNEXTLINE(misc-const-correctness): placement new needs a mutable pointee
  void* memory = mmap(nullptr, sizeof(Counter), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1, 0);
  check_result(memory == MAP_FAILED ? -1 : 0, "share memory with workers");
  return {new (memory) Counter(0), [](Counter* counter) { munmap(counter, sizeof(Counter)); }};
}

// Never throws, since the frames above it belong to the parent.
void run_worker(Counter& next_index, std::size_t count, const Task& task, int results) noexcept {
  // Leaves the terminal's process group, so that Ctrl-C arrives only once, from the parent.
  setpgid(0, 0);
  set_parent_death_signal(SIGTERM);
  install_signal_handlers();
  for (std::size_t index = 0; get_interrupt_count() == 0 && (index = next_index++) < count;) {
    std::string message = task(index);
    const Header header{.index = index, .size = message.size()};
    message.insert(0, sizeof header, '\0');
    std::memcpy(message.data(), &header, sizeof header);
    if (!write_all(results, message)) break;
  }
}

void receive_results(Worker& worker, const CompletionHandler& on_result) {
  std::array<char, 16384> bytes{};
  const ssize_t count = read(worker.results.get(), bytes.data(), bytes.size());
  if (count == 0) worker.results.close();
  if (count <= 0) return;
  worker.received.append(bytes.data(), static_cast<std::size_t>(count));
  for (Header header{}; worker.received.size() >= sizeof header;) {
    std::memcpy(&header, worker.received.data(), sizeof header);
    if (worker.received.size() < sizeof header + header.size) break;
    on_result(header.index, worker.received.substr(sizeof header, header.size));
    worker.received.erase(0, sizeof header + header.size);
  }
}

void collect_results(std::vector<Worker>& workers, const CompletionHandler& on_result) {
  int forwarded_interrupts = 0;
  while (
      std::ranges::any_of(workers, [](const Worker& worker) { return static_cast<bool>(worker.results); })) {
    std::vector<pollfd> poll_entries;
    poll_entries.reserve(workers.size() + 1);
    for (const auto& worker : workers)
      poll_entries.push_back({.fd = worker.results.get(), .events = POLLIN, .revents = 0});
    poll_entries.push_back({.fd = get_wakeup_descriptor(), .events = POLLIN, .revents = 0});
    poll(poll_entries.data(), static_cast<nfds_t>(poll_entries.size()), -1);
    if (poll_entries.back().revents != 0) clear_wakeup();
    for (; forwarded_interrupts < get_interrupt_count(); ++forwarded_interrupts) {
      for (const auto& worker : workers) kill(worker.id, SIGINT);
    }
    for (std::size_t index = 0; index < workers.size(); ++index) {
      if (poll_entries[index].revents != 0) receive_results(workers[index], on_result);
    }
  }
}

}  // namespace

void run_in_parallel(std::size_t count, unsigned worker_count, const Task& task,
                     const CompletionHandler& on_result) {
  const auto next_index = make_shared_counter();
  std::vector<Worker> workers;
  while (workers.size() < std::min<std::size_t>(worker_count, count)) {
    Pipe pipe = make_pipe();
    const pid_t id = check_result(fork(), "start a worker");
    if (id == 0) {
      // The parent must be the only reader, so that a worker's write fails once it has exited.
      workers.clear();
      pipe.read.close();
      run_worker(*next_index, count, task, pipe.write.get());
      _exit(0);
    }
    workers.push_back({.id = id, .results = std::move(pipe.read), .received = {}});
  }
  collect_results(workers, on_result);
  for (const auto& worker : workers) waitpid(worker.id, nullptr, 0);
}

}  // namespace cliscript::os
