#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <list>
#include <set>
#include <span>
#include <utility>

#include "os/confinement.h"
#include "os/paths.h"
#include "os/posix/handoff.h"
#include "os/posix/kernel.h"
#include "os/posix/pipeline_processes.h"
#include "os/posix/process_groups.h"
#include "os/posix/signals.h"
#include "os/process.h"
#include "os/signal_names.h"

namespace cliscript::os {
namespace {

using namespace std::chrono_literals;

// Bounds the wait after KILL, which can be denied (a setuid program) or delayed (uninterruptible I/O).
constexpr auto kKillTimeout = 2s;
// Only direct children raise SIGCHLD, so other descendants are polled.
constexpr auto kPollInterval = 10ms;

#ifdef __APPLE__
constexpr std::uint64_t kResidentUnit = 1;
#else
constexpr std::uint64_t kResidentUnit = 1024;
#endif

std::chrono::microseconds to_duration(const timeval& time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
}

// Wine turns a Windows program's own fault into an exit status. So if its loader dies of a signal after INT,
// the cause is Wine's race between the thread that handles INT and the server that ends all threads.
bool is_wine_loader(const RunningProgram& program) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"wine", "wine64", "wine-preloader", "wine64-preloader"});
  return std::ranges::contains(kNames, get_base_name(program.path));
}

class PosixSupervisor final : public Supervisor {
 public:
  explicit PosixSupervisor(std::unique_ptr<Confinement> confinement) : confinement_(std::move(confinement)) {
    become_subreaper();
  }

  ~PosixSupervisor() override {
    try {
      stop_all(Clock::duration::zero());
    } catch (const std::exception&) {  // The engine's explicit stop_all() reports errors.
    }
  }

  std::shared_ptr<const Pipeline> start(const PipelinePlan& plan) override {
    const auto start_stages = [&] { pipelines_.emplace_back(plan, groups_); };
    confinement_ ? confinement_->run(start_stages) : start_stages();
    const auto& pipeline = pipelines_.back().get_pipeline();
    inherited_peak_ = get_inherited_peak_bytes();
    return pipeline;
  }

  void accept_handoffs(const std::string& socket_path, ExitHandler on_exit) override {
    handoffs_.listen_at(socket_path, std::move(on_exit));
  }

  void process_events(Clock::time_point deadline) override {
    poll_entries_.assign({{.fd = get_wakeup_descriptor(), .events = POLLIN, .revents = 0}});
    for (auto& processes : pipelines_) {
      processes.add_poll_entries(poll_entries_);
      deadline = std::min(deadline, processes.get_wake_time());
    }
    handoffs_.add_poll_entries(poll_entries_);
    if (handoffs_.needs_polling())
      deadline = std::min<Clock::time_point>(deadline, Clock::now() + kPollInterval);
    const auto timeout = std::chrono::ceil<std::chrono::milliseconds>(
        std::clamp<Clock::duration>(deadline - Clock::now(), Clock::duration::zero(), 1h));
    const int ready = poll(poll_entries_.data(), static_cast<nfds_t>(poll_entries_.size()),
                           static_cast<int>(timeout.count()));
    if (ready < 0 && errno != EINTR) check_result(ready, "wait for a program");
    std::span<const pollfd> polled = std::span(poll_entries_).subspan(1);
    for (auto& processes : pipelines_) processes.transfer_data(polled);
    const bool was_signalled = ready < 0 || poll_entries_.front().revents != 0;
    if (was_signalled) reap_children();
    if (was_signalled || handoffs_.needs_polling() || std::ranges::any_of(polled, &pollfd::revents))
      handoffs_.update();
    pipelines_.remove_if([](const PipelineProcesses& processes) { return processes.is_finished(); });
  }

  void write(const Pipeline& pipeline, const Content& content) override {
    if (PipelineProcesses* processes = find_running(pipeline)) processes->write(content);
  }

  void close_input(const Pipeline& pipeline) override {
    if (PipelineProcesses* processes = find_running(pipeline)) processes->close_input();
  }

  InputState get_input_state(const Pipeline& pipeline) override {
    const PipelineProcesses* processes = find_running(pipeline);
    return processes == nullptr ? InputState() : processes->get_input_state();
  }

  void resize(const Pipeline& pipeline, TerminalSize size) override {
    if (const PipelineProcesses* processes = find_running(pipeline)) processes->resize(size);
  }

  void send_signal(const Pipeline& pipeline, std::string_view signal) override {
    for (const auto& process : pipeline.processes) {
      if (process.exit) continue;
      const auto id = static_cast<pid_t>(process.id);
      // The stage that has the terminal leads a session, and Ctrl-Z stops its whole group.
      kill(signal == "CONT" && getsid(id) == id ? -id : id, get_signal_number(signal));
    }
  }

  void kill_pipeline(const Pipeline& pipeline) override {
    for (const auto& process : pipeline.processes) {
      if (process.exit) continue;
      if (const auto group = static_cast<pid_t>(process.group); groups_.is_nonempty(group))
        kill(-group, SIGKILL);
      kill(static_cast<pid_t>(-process.id), SIGKILL);
    }
    send_signal(pipeline, "KILL");  // A stage may have left its group.
    const auto deadline = Clock::now() + kKillTimeout;
    while (pipeline.has_running_stage() && Clock::now() < deadline) process_events(deadline);
    if (PipelineProcesses* processes = find_running(pipeline)) {
      for (const auto& process : pipeline.processes)
        processes->record_exit(static_cast<pid_t>(process.id), make_signal_status(SIGKILL));
      processes->end_capture();
    }
  }

  void stop_all(Clock::duration grace_period) override {
    auto remaining = find_kill_targets();
    // Wine's services have sessions of their own, so each is a target by its id.
    if (std::ranges::any_of(remaining, [](pid_t target) { return target > 0; })) {
      for (const auto& program : list_descendants()) {
        if (is_wine_loader(program)) interrupted_wine_ids_.insert(static_cast<pid_t>(program.id));
      }
    }
    for (const pid_t target : remaining) {
      kill(target, SIGINT);
      kill(target, SIGCONT);
    }
    const auto grace_deadline = Clock::now() + grace_period;
    while (!remaining.empty() && Clock::now() < grace_deadline + kKillTimeout) {
      if (Clock::now() >= grace_deadline) {
        for (const pid_t target : remaining) kill(target, SIGKILL);
      }
      process_events(Clock::now() + kPollInterval);
      remaining = find_kill_targets();
    }
    const auto is_running = [](const PipelineProcesses& processes) {
      return !processes.get_pipeline()->has_exited;
    };
    for (auto found = pipelines_.begin();
         (found = std::ranges::find_if(pipelines_, is_running)) != pipelines_.end();)
      kill_pipeline(*std::shared_ptr(found->get_pipeline()));
    handoffs_.update();
  }

  [[nodiscard]] std::optional<ExitStatus> get_orphan_crash() const override { return orphan_crash_; }
  [[nodiscard]] Usage get_usage() const override { return usage_; }

 private:
  PipelineProcesses* find_running(const Pipeline& pipeline) {
    const auto found = std::ranges::find_if(pipelines_, [&](const PipelineProcesses& processes) {
      return processes.get_pipeline().get() == &pipeline;
    });
    return found == pipelines_.end() || pipeline.has_exited ? nullptr : &*found;
  }

  void add_stage_groups() {
    for (const auto& processes : pipelines_) {
      for (const auto& stage : processes.get_pipeline()->processes) {
        if (!stage.exit) groups_.add_group_led_by(stage);
      }
    }
  }

  // Arguments for kill() that reach each remaining process once.
  std::vector<pid_t> find_kill_targets() {
    add_stage_groups();
    groups_.detect_empty_groups();
    std::vector<pid_t> targets;
    for (const auto& [id, group] : find_descendants()) {
      if (!groups_.is_nonempty(group) && !groups_.is_placeholder(id)) targets.push_back(id);
    }
    // Newer processes come first, since they may be clients of the older ones.
    std::ranges::reverse(targets);
    for (const pid_t group : groups_.list_nonempty()) targets.push_back(-group);
    return targets;
  }

  void reap_children() {
    clear_wakeup();
    int status = 0;
    rusage resource_usage{};
    for (pid_t id = 0; (id = wait4(-1, &status, WNOHANG, &resource_usage)) > 0;) {
      usage_.processor_time += to_duration(resource_usage.ru_utime) + to_duration(resource_usage.ru_stime);
      // A peak that may be inherited from the runner is ignored.
      const auto peak = static_cast<std::uint64_t>(resource_usage.ru_maxrss) * kResidentUnit;
      if (peak > inherited_peak_ + (inherited_peak_ / 16))
        usage_.peak_bytes = std::max(usage_.peak_bytes, peak);
      record_exit(id, decode_exit_status(status));
    }
    groups_.detect_empty_groups();
  }

  void record_exit(pid_t id, const ExitStatus& exit) {
    for (auto& processes : pipelines_) {
      if (const Process* stage = processes.record_exit(id, exit)) {
        groups_.add_group_led_by(*stage);
        return;
      }
    }
    if (interrupted_wine_ids_.erase(id) > 0) return;
    if (!orphan_crash_ && is_crash_signal(exit.signal)) orphan_crash_ = exit;
  }

  std::unique_ptr<Confinement> confinement_;  // Declared first, since its thread is the stages' parent.
  ProcessGroups groups_;
  std::list<PipelineProcesses> pipelines_;
  HandoffReceiver handoffs_;
  std::vector<pollfd> poll_entries_;
  std::optional<ExitStatus> orphan_crash_;
  std::set<pid_t> interrupted_wine_ids_;
  Usage usage_;
  std::uint64_t inherited_peak_ = 0;
};

}  // namespace

std::unique_ptr<Supervisor> Supervisor::create() { return std::make_unique<PosixSupervisor>(nullptr); }

std::unique_ptr<Supervisor> create_confined_supervisor(std::span<const std::string> writable_paths) {
  return std::make_unique<PosixSupervisor>(Confinement::create(writable_paths));
}

}  // namespace cliscript::os
