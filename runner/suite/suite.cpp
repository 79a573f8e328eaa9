#include "suite/suite.h"

#include <cstdint>
#include <format>
#include <thread>

#include "base/numbers.h"
#include "base/quoting.h"
#include "core/outcome.h"
#include "os/file_trees.h"
#include "os/programs.h"
#include "os/system.h"
#include "suite/shared_scope.h"
#include "suite/watchdog.h"

namespace cliscript::suite {
namespace {

// Prints the file `path` from `offset` on, and returns the new offset.
std::uint64_t print_new_text(const std::string& path, std::uint64_t offset) {
  if (os::get_file_info(path).size <= offset) return offset;
  const os::Bytes text = os::read_all(os::open_file(path, offset));
  os::write_output(text.view());
  return offset + text.size();
}

bool is_running(const Rendezvous& rendezvous) {
  return !rendezvous.try_lock() && rendezvous.exists() && !rendezvous.read_result(Phase::teardown);
}

constexpr std::string_view kEndedSuiteMessage =
    "the suite has ended early; the report of its teardown says why";

engine::SuiteStatus query_status(const Rendezvous& rendezvous) {
  if (!is_running(rendezvous)) return {.has_failed = true, .notes = {std::string(kEndedSuiteMessage)}};
  return rendezvous.query_status().value_or(engine::SuiteStatus{
      .has_failed = true, .notes = {"the process that runs the suite's jobs does not answer"}});
}

}  // namespace

std::string make_address(os::ProcessId owner) {
  return std::format("{}:{}", owner, Rendezvous::make_unique_path());
}

Suite::Suite(std::string_view address)
    : owner_(to_integer<os::ProcessId>(address.substr(0, address.find(':'))).value_or(0)),
      rendezvous_(std::string(address.substr(address.find(':') + 1))) {
  if (owner_ <= 0 || !rendezvous_.has_valid_path())
    throw_script_error("{} is not the address of a suite", quote(address));
}

Verdict Suite::start(const engine::Settings& settings, PhaseReporter& reporter,
                     engine::DebugHook& debug_hook) const {
  const auto previous = rendezvous_.read_result(Phase::setup);
  if (!previous || previous->verdict >= Verdict::failed) {
    // ctest's timeout may have killed the client of an earlier attempt.
    release();
    Host host(rendezvous_, settings, reporter);
    const os::Lock lock = rendezvous_.create();
    start_watchdog(rendezvous_, owner_, [&] { host.run(debug_hook); });
  }
  const Verdict verdict = wait_for_result(Phase::setup);
  if (verdict >= Verdict::failed) release();
  return verdict;
}

void Suite::attach(engine::Settings& settings) const {
  const auto setup = rendezvous_.read_result(Phase::setup);
  if (!setup || setup->verdict >= Verdict::failed) {
    settings.suite.outcome = Outcome::fatal(
        "the suite setup has not run, or has not passed; do not exclude its ctest entry with -E or -FS");
  } else if (setup->verdict == Verdict::skipped) {
    settings.suite.outcome = Outcome::create(Outcome::Kind::skip, setup->data);
  } else if (!is_running(rendezvous_)) {
    settings.suite.outcome = Outcome::fatal(std::string(kEndedSuiteMessage));
  } else {
    import_scope(setup->data, settings);
    settings.suite.query_status = [rendezvous = rendezvous_] { return query_status(rendezvous); };
  }
}

Verdict Suite::stop(const engine::Settings& settings) const {
  const auto setup = rendezvous_.read_result(Phase::setup);
  if (!setup || setup->verdict != Verdict::passed) {
    release();
    os::write_output("no suite teardown: the suite is not running\n");
    return Verdict::skipped;
  }
  // After an interrupt, wait_for_result() requests a teardown with a short timeout instead.
  if (os::get_interrupt_count() == 0)
    rendezvous_.send_request(Request::teardown, encode_log_destinations(settings));
  const Verdict verdict = wait_for_result(Phase::teardown);
  // The watchdog keeps a failure until the owner ends, since ctest may retry the teardown.
  if (verdict < Verdict::failed || owner_ == os::get_process_id()) release();
  return verdict;
}

Verdict Suite::wait_for_result(Phase phase) const {
  for (std::uint64_t offset = 0;; std::this_thread::sleep_for(kAnswerPollInterval)) {
    // Replaces a watchdog that was killed. The new one reports a missing result, and removes the directory.
    if (const os::Lock lock = rendezvous_.try_lock()) start_watchdog(rendezvous_, owner_, [] {});
    const auto result = rendezvous_.read_result(phase);
    offset = print_new_text(rendezvous_.get_log_path(phase), offset);
    if (result) return result->verdict;
    if (!rendezvous_.exists()) throw_fatal("the suite has ended without a result");
    if (os::get_interrupt_count() > 0) rendezvous_.send_request(Request::interrupt);
  }
}

void Suite::release() const {
  if (!rendezvous_.exists()) return;
  rendezvous_.send_request(Request::release);
  for (; rendezvous_.exists(); std::this_thread::sleep_for(kAnswerPollInterval)) {
    if (const os::Lock lock = rendezvous_.try_lock()) rendezvous_.remove();
  }
}

}  // namespace cliscript::suite
