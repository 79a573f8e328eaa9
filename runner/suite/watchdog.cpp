#include "suite/watchdog.h"

#include <array>
#include <chrono>
#include <cstddef>
#include <string_view>
#include <thread>

#include "core/outcome.h"
#include "engine/workspace.h"
#include "os/detached.h"
#include "os/file_trees.h"
#include "os/programs.h"

namespace cliscript::suite {
namespace {

// Sent at intervals of kSignalInterval. The first starts the teardown, and the second interrupts it, which
// leaves the host its grace period for stopping the jobs.
constexpr auto kStopSignals = std::to_array<std::string_view>({"INT", "INT", "KILL"});
constexpr std::chrono::seconds kSignalInterval{2};

class Watchdog {
 public:
  Watchdog(const Rendezvous& rendezvous, os::ProcessId owner) : rendezvous_(rendezvous), owner_(owner) {}

  void run(const std::function<void()>& host) const {
    // After an error, the owner's end must still remove the directory.
    try_run([&] { wait_for_host(os::start_child_process(host)); });
    try_run([this] { report_killed_host(); });
    while (!is_released()) std::this_thread::sleep_for(kRequestPollInterval);
    rendezvous_.remove();
  }

 private:
  [[nodiscard]] bool is_released() const {
    // ctest's timeout kills the setup's client, but not ctest.
    return !os::is_process_running(owner_) || os::get_interrupt_count() > 0 ||
           rendezvous_.find_request(Request::release) ||
           (!os::is_process_running(client_) && !rendezvous_.read_result(Phase::setup));
  }

  void wait_for_host(os::ProcessId host) const {
    std::size_t signal_count = 0;
    auto next_signal_time = os::Clock::time_point::min();
    while (!os::try_reap_child_process(host)) {
      if (signal_count < kStopSignals.size() && os::Clock::now() >= next_signal_time &&
          (signal_count > 0 || is_released() || rendezvous_.find_request(Request::interrupt))) {
        os::signal_child_process(host, kStopSignals.at(signal_count++));
        next_signal_time = os::Clock::now() + kSignalInterval;
      }
      std::this_thread::sleep_for(kRequestPollInterval);
    }
  }

  void report_killed_host() const {
    const auto setup = rendezvous_.read_result(Phase::setup);
    if (setup && (setup->verdict != Verdict::passed || rendezvous_.read_result(Phase::teardown))) return;
    engine::Workspace("suite").remove_abandoned();
    const Phase phase = setup ? Phase::teardown : Phase::setup;
    os::append_file(rendezvous_.get_log_path(phase),
                    "cliscript: no result: the process that ran the suite's setup and jobs was killed\n");
    rendezvous_.write_result(phase, {.verdict = Verdict::failed});
  }

  const Rendezvous& rendezvous_;
  os::ProcessId owner_;
  os::ProcessId client_ = os::get_process_id();
};

}  // namespace

void start_watchdog(const Rendezvous& rendezvous, os::ProcessId owner, const std::function<void()>& host) {
  const Watchdog watchdog(rendezvous, owner);
  os::start_detached_process([&] { watchdog.run(host); });
}

}  // namespace cliscript::suite
