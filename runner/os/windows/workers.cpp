#include "os/workers.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "os/process.h"

namespace cliscript::os {
namespace {

// nullopt means that a worker has finished.
using Message = std::optional<std::pair<std::size_t, std::string>>;

class MessageQueue {
 public:
  void push(Message message) {
    const std::scoped_lock lock(mutex_);
    messages_.push_back(std::move(message));
    not_empty_.notify_one();
  }

  Message pop() {
    std::unique_lock lock(mutex_);
    not_empty_.wait(lock, [this] { return !messages_.empty(); });
    Message message = std::move(messages_.front());
    messages_.pop_front();
    return message;
  }

 private:
  std::mutex mutex_;
  std::condition_variable not_empty_;
  std::deque<Message> messages_;
};

}  // namespace

// Threads suffice, since job objects attribute daemons to scripts.
void run_in_parallel(std::size_t count, unsigned worker_count, const Task& task,
                     const CompletionHandler& on_result) {
  std::atomic<std::size_t> next_index = 0;
  MessageQueue queue;
  const auto run_worker = [&] {
    try {
      for (std::size_t index = 0; get_interrupt_count() == 0 && (index = next_index++) < count;) {
        queue.push(std::pair(index, task(index)));
      }
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the caller reports the missing result.
    }
    queue.push(std::nullopt);
  };
  std::vector<std::future<void>> workers(std::min<std::size_t>(worker_count, count));
  for (auto& worker : workers) worker = std::async(std::launch::async, run_worker);
  for (std::size_t active_count = workers.size(); active_count > 0;) {
    if (Message message = queue.pop()) {
      on_result(message->first, std::move(message->second));
    } else {
      --active_count;
    }
  }
}

}  // namespace cliscript::os
