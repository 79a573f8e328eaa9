#include "debug/launch_interceptor.h"

#include <algorithm>

#include <utility>
#include "launcher/launch_key.h"

namespace cliscript::debug {
namespace {

// A job's launcher, or a debugger that is printing a stack, may need this long after the script's last line.
constexpr std::chrono::seconds kSettleTimeout{4};

// A `target` without an iteration, as from --debug=LINE, stands for every iteration.
bool is_at_location(Location location, const Location& target) {
  if (target.iteration == 0) location.iteration = 0;
  return location == target;
}

}  // namespace

void LaunchInterceptor::before_pipeline(engine::State& state, process::JobRequest& request) {
  const Trace& target_trace = target_.trace;
  // The setup and the teardown count as line 1 of the test.
  is_at_target_ = target_trace.size() == 1
                      ? state.get_position().is_in_test &&
                            is_at_location(state.get_position().trace.front(), target_trace.front())
                      : target_trace.empty() || state.get_position().trace == target_trace;
  if (is_at_target_ && !interception_)
    interception_.emplace(state.get_workspace().get_root()).enable(target_.key, saves_input_);
  if (is_at_target()) route_through_launchers(request, state);
}

void LaunchInterceptor::poll(engine::State& state) {
  if (!interception_ || is_done_ || !handle_paused_launch(state, *interception_)) return;
  is_done_ = true;
  throw Abort(Outcome::create(Outcome::Kind::skip, "the script was run only as far as the debugger"));
}

bool LaunchInterceptor::is_from_target(const process::Job& job) const {
  return target_.trace.empty() || is_at_location(job.trace.front(), target_.trace.front());
}

bool LaunchInterceptor::has_running_job(engine::State& state) const {
  const auto& jobs = state.get_jobs().get_all();
  return std::ranges::any_of(
      jobs, [this](const process::Job& job) { return is_from_target(job) && !job.has_exited(); });
}

void LaunchInterceptor::poll_while(engine::State& state, const std::function<bool()>& is_pending) {
  const auto end = os::Clock::now() + kSettleTimeout;
  while (is_intercepting() && is_pending() && os::Clock::now() < end && !state.get_deadline().has_expired()) {
    state.get_processes().supervisor->process_events(os::Clock::now() + kPollInterval);
    poll(state);
  }
}

void LaunchInterceptor::stop_intercepting() {
  if (!interception_) return;
  interception_->disable();
  is_done_ = true;
}

engine::Settings make_rerun_settings(engine::Settings settings) {
  settings.keep_directory = false;
  return settings;
}

std::optional<LaunchId> make_partial_launch_id(LaunchId launch) {
  const std::string exact = std::exchange(launch.key, launcher::get_partial_key(launch.key));
  return launch.key == exact ? std::nullopt : std::optional(std::move(launch));
}

void route_through_launchers(process::JobRequest& request, engine::State& state) {
  // The debugger takes time, which no limit should count.
  request.timeout.reset();
  for (std::size_t index = 0; index < request.stages.size(); ++index) {
    const process::Stage& stage = request.stages[index];
    if (stage.tested_name.empty()) continue;
    os::SpawnOptions& launch = request.plan.stages[index];
    launch.argv0.clear();
    launch.command = stage.arguments;
    launch.command.insert(launch.command.begin(),
                          state.get_processes().programs.get_launchers().get_path(stage.tested_name));
  }
}

}  // namespace cliscript::debug
