// No debugger is attached to the run that gives the verdict, so a passing run has no overhead. The script
// runs again, and the launcher pauses the program until the debugger has it. Crash backtraces and --debug
// share this.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <utility>

#include "engine/state.h"
#include "launcher/interception.h"

namespace cliscript::debug {

constexpr std::chrono::milliseconds kPollInterval{5};

// Pauses the launchers of one launch, from its line on, until there is a result.
class LaunchInterceptor : public engine::DebugHook {
 public:
  void before_pipeline(engine::State& state, process::JobRequest& request) override;
  [[nodiscard]] bool needs_polling() const final { return true; }
  // A debugger slows the program down, and a short timeout must not end the script before the crash.
  [[nodiscard]] parse::Duration get_min_timeout() const final { return std::chrono::seconds(10); }
  void poll(engine::State& state) final;

 protected:
  LaunchInterceptor(LaunchId target, bool saves_input)
      : target_(std::move(target)), saves_input_(saves_input) {}

  // Returns true once the script can end.
  virtual bool handle_paused_launch(engine::State& state, launcher::Interception& interception) = 0;

  [[nodiscard]] const LaunchId& get_target() const { return target_; }
  [[nodiscard]] bool is_at_target() const { return is_at_target_ && !is_done_; }
  [[nodiscard]] bool is_intercepting() const { return interception_ && !is_done_; }
  [[nodiscard]] bool is_from_target(const process::Job& job) const;
  [[nodiscard]] bool has_running_job(engine::State& state) const;

  // Polls after the last step until `is_pending` returns false or `kSettleTimeout` expires.
  void poll_while(engine::State& state, const std::function<bool()>& is_pending);
  // Resumes the paused launchers, and pauses no more.
  void stop_intercepting();

 private:
  LaunchId target_;
  bool saves_input_;
  std::optional<launcher::Interception> interception_;
  bool is_at_target_ = false;
  bool is_done_ = false;
};

// `settings` for a rerun, whose workspace is never kept.
engine::Settings make_rerun_settings(engine::Settings settings);
// The id without the arguments that may vary between runs, or nullopt if that changes nothing.
std::optional<LaunchId> make_partial_launch_id(LaunchId launch);
// Makes the programs under test of `request` start through their launchers, which can pause them for a
// debugger.
void route_through_launchers(process::JobRequest& request, engine::State& state);

}  // namespace cliscript::debug
