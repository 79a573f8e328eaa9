#include <algorithm>
#include <format>
#include <map>

#include "os/confinement.h"
#include "os/process.h"
#include "os/windows/pipeline_processes.h"

namespace cliscript::os {
namespace {

using namespace std::chrono_literals;

// Bounds the wait after termination, since a process blocked in a driver cannot be killed.
constexpr auto kKillTimeout = 2s;
// Windows does not guarantee the message that a job is empty.
constexpr auto kPollInterval = 50ms;
constexpr auto kPipePollInterval = 5ms;

void accumulate_usage(Usage& total, const Usage& part) {
  total.processor_time += part.processor_time;
  total.peak_bytes = std::max(total.peak_bytes, part.peak_bytes);
}

class WindowsSupervisor final : public Supervisor {
 public:
  // Closing the jobs would kill their processes too, but would not wait until they release their files.
  ~WindowsSupervisor() override {
    try {
      stop_all(Clock::duration::zero());
    } catch (const std::exception&) {  // The engine's explicit stop_all() reports errors.
    }
  }

  std::shared_ptr<const Pipeline> start(const PipelinePlan& plan) override {
    ++last_key_;
    return pipelines_.try_emplace(last_key_, plan, port_, last_key_).first->second.get_pipeline();
  }

  void accept_handoffs(const std::string& /*socket_path*/, ExitHandler /*on_exit*/) override {}

  void process_events(Clock::time_point deadline) override {
    if (std::ranges::any_of(pipelines_, [](const auto& entry) { return entry.second.needs_polling(); }))
      deadline = std::min<Clock::time_point>(deadline, Clock::now() + kPipePollInterval);
    for (const auto& packet : port_.wait(deadline)) {
      if (const auto found = pipelines_.find(packet.lpCompletionKey); found != pipelines_.end())
        found->second.handle_packet(packet);
    }
    for (auto entry = pipelines_.begin(); entry != pipelines_.end();) {
      PipelineProcesses& processes = entry->second;
      processes.transfer_data();
      const bool is_finished = processes.is_finished();
      if (auto crash = processes.get_orphan_crash(); !orphan_crash_) orphan_crash_ = std::move(crash);
      if (is_finished) accumulate_usage(finished_usage_, processes.get_job().get_usage());
      entry = is_finished ? pipelines_.erase(entry) : std::next(entry);
    }
  }

  void write(const Pipeline& pipeline, const Content& content) override {
    if (InputWriter* writer = find_writer(pipeline)) writer->write(content);
  }

  void close_input(const Pipeline& pipeline) override {
    if (InputWriter* writer = find_writer(pipeline)) writer->close_after_flush();
  }

  InputState get_input_state(const Pipeline& pipeline) override {
    const InputWriter* writer = find_writer(pipeline);
    return writer == nullptr ? InputState() : writer->get_state();
  }

  // No pipeline has a terminal here.
  void resize(const Pipeline& /*pipeline*/, TerminalSize /*size*/) override {}

  void send_signal(const Pipeline& pipeline, std::string_view signal) override {
    if (signal != "KILL") {
      throw ProcessError(
          std::format("Windows cannot send the signal {}; guard the line with [unix]", signal));
    }
    if (const PipelineProcesses* processes = find_running(pipeline)) processes->kill();
  }

  void kill_pipeline(const Pipeline& pipeline) override {
    if (const PipelineProcesses* processes = find_running(pipeline)) processes->get_job().kill();
    const auto deadline = Clock::now() + kKillTimeout;
    while (!pipeline.has_exited && Clock::now() < deadline) process_events(deadline);
    if (PipelineProcesses* processes = find_running(pipeline)) processes->mark_stages_killed();
  }

  void stop_all(Clock::duration grace_period) override {
    // Processes that cannot be interrupted get no grace period.
    for (const auto& [key, processes] : pipelines_) {
      if (!processes.send_interrupt()) processes.get_job().kill();
    }
    wait_for_all(grace_period);
    for (const auto& [key, processes] : pipelines_) processes.get_job().kill();
    wait_for_all(kKillTimeout);
    for (auto& [key, processes] : pipelines_) processes.mark_stages_killed();
  }

  [[nodiscard]] std::optional<ExitStatus> get_orphan_crash() const override { return orphan_crash_; }

  [[nodiscard]] Usage get_usage() const override {
    Usage total = finished_usage_;
    for (const auto& [key, processes] : pipelines_) accumulate_usage(total, processes.get_job().get_usage());
    return total;
  }

 private:
  PipelineProcesses* find_running(const Pipeline& pipeline) {
    const auto found = std::ranges::find_if(
        pipelines_, [&](const auto& entry) { return entry.second.get_pipeline().get() == &pipeline; });
    return found == pipelines_.end() || pipeline.has_exited ? nullptr : &found->second;
  }

  InputWriter* find_writer(const Pipeline& pipeline) {
    PipelineProcesses* processes = find_running(pipeline);
    return processes == nullptr ? nullptr : processes->get_writer();
  }

  void wait_for_all(Clock::duration timeout) {
    const auto deadline = Clock::now() + timeout;
    while (!pipelines_.empty() && Clock::now() < deadline)
      process_events(std::min<Clock::time_point>(deadline, Clock::now() + kPollInterval));
  }

  CompletionPort port_;
  ULONG_PTR last_key_ = CompletionPort::kWakeupKey;
  std::map<ULONG_PTR, PipelineProcesses> pipelines_;
  std::optional<ExitStatus> orphan_crash_;
  Usage finished_usage_;
};

}  // namespace

std::unique_ptr<Supervisor> Supervisor::create() { return std::make_unique<WindowsSupervisor>(); }

std::unique_ptr<Supervisor> create_confined_supervisor(std::span<const std::string> /*writable_paths*/) {
  throw ProcessError("confinement is not supported on Windows");
}

// Needed only for debuggers, which are not supported on Windows.
std::vector<RunningProgram> list_descendants() { return {}; }

}  // namespace cliscript::os
