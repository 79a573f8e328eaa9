#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/events.h"
#include "core/variables.h"
#include "engine/hooks.h"
#include "engine/settings.h"
#include "engine/state.h"
#include "suite/rendezvous.h"

namespace cliscript::suite {

// Formats the report of each phase.
class PhaseReporter {
 public:
  virtual ~PhaseReporter() = default;

  // Starts the report of the script `name`. Each call returns the same object, since the engine keeps it.
  virtual Observer& begin_report(const std::string& name, Phase phase) = 0;
  virtual std::string finish_report(const Result& result) = 0;
};

// Runs a suite as one script: the setup is its test, after which it waits for Request::teardown.
class Host {
 public:
  // Loads the suite scripts that `settings` names. Throws a script error for an invalid one.
  Host(const Rendezvous& rendezvous, engine::Settings settings, PhaseReporter& reporter);

  // Takes over the process's stdout. Writes the log and the result of each phase that it reaches.
  void run(engine::DebugHook& debug_hook);

 private:
  Observer& begin_phase(Phase phase);
  void finish_phase(Result result, const std::string& data);
  void serve_tests(engine::State& state);
  // Has a note for each job that has ended, and for a crash of any other process.
  engine::SuiteStatus get_status(engine::State& state);

  const Rendezvous& rendezvous_;
  engine::Settings settings_;
  PhaseReporter& reporter_;
  std::shared_ptr<const engine::Script> setup_;
  Phase phase_ = Phase::setup;
  os::Clock::time_point phase_start_time_;
  os::ProcessId watchdog_ = 0;
  Variables initial_variables_;
  std::optional<Outcome> crash_report_;  // The first that get_status() has taken from the evaluator.
};

// The data of Request::teardown. Under memcheck, ctest reads a separate log after each entry, so the reports
// about the jobs must go to that of the calling process.
std::string encode_log_destinations(const engine::Settings& settings);

}  // namespace cliscript::suite
