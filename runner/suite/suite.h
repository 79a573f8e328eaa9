#pragma once

#include <string>
#include <string_view>

#include "core/events.h"
#include "engine/hooks.h"
#include "engine/settings.h"
#include "suite/host.h"
#include "suite/rendezvous.h"

namespace cliscript::suite {

// Returns the address of a new suite that ends with the process `owner` at the latest. Creates nothing.
std::string make_address(os::ProcessId owner);

// A client of the suite at one address. Different processes may call the three operations, and may repeat
// each.
class Suite {
 public:
  // Throws a script error unless `address` comes from make_address().
  explicit Suite(std::string_view address);

  // Runs the setup, unless it has passed or skipped already, and prints its report.
  [[nodiscard]] Verdict start(const engine::Settings& settings, PhaseReporter& reporter,
                              engine::DebugHook& debug_hook) const;
  // Gives `settings` the setup's scope, or else the skip or failure that each test must report.
  void attach(engine::Settings& settings) const;
  // Runs the teardown, unless it has run already, and prints its report. A failure is reported at each call.
  // Skips if no setup has passed, or if an earlier call has.
  [[nodiscard]] Verdict stop(const engine::Settings& settings) const;

 private:
  // Copies the log of `phase` to stdout until the phase has a result.
  [[nodiscard]] Verdict wait_for_result(Phase phase) const;
  // Returns once the suite's host has ended and its directories are removed.
  void release() const;

  os::ProcessId owner_;
  Rendezvous rendezvous_;
};

}  // namespace cliscript::suite
