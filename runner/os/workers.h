#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace cliscript::os {

using Task = std::function<std::string(std::size_t)>;
using CompletionHandler = std::function<void(std::size_t, std::string)>;

// Calls `task` for each index below `count` on `worker_count` workers, and `on_result` in the calling thread.
// A worker is a thread or a forked process, which adopts only its own daemons, so `task` must not modify
// shared state. No task starts after an interrupt. If a worker dies, `on_result` is not called for its task.
void run_in_parallel(std::size_t count, unsigned worker_count, const Task& task,
                     const CompletionHandler& on_result);

}  // namespace cliscript::os
