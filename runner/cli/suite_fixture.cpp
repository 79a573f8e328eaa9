#include "cli/suite_fixture.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/quoting.h"
#include "core/outcome.h"
#include "debug/failure_inspector.h"
#include "os/detached.h"
#include "os/programs.h"
#include "os/system.h"

namespace cliscript::cli {
namespace {

class SuiteReporter final : public suite::PhaseReporter {
 public:
  explicit SuiteReporter(report::ReportOptions format) : format_(std::move(format)) {
    format_.live = true;
    // An update changes no suite script, and no debugger can reach one, so a report suggests neither.
    format_.updating = true;
    format_.debugging = true;
  }

  Observer& begin_report(const std::string& name, suite::Phase phase) override {
    return reporter_.emplace(format_, report::TestName{.script = name,
                                                       .is_suite_setup = phase == suite::Phase::setup,
                                                       .is_suite_teardown = phase == suite::Phase::teardown});
  }
  std::string finish_report(const Result& result) override {
    return reporter_ ? reporter_->finish(result) : "";
  }

 private:
  report::ReportOptions format_;
  std::optional<report::TestReporter> reporter_;
};

std::optional<suite::Suite> find_ctest_suite(const Options& options) {
  return options.get_last("suite-variable")
      .and_then(os::get_environment_variable)
      .transform([](const std::string& address) { return suite::Suite(address); });
}

Verdict start_suite(const suite::Suite& suite, const Configuration& configuration,
                    const report::ReportOptions& format) {
  // The suite's scripts run without a terminal, so they get neither a shell nor an interactive debugger.
  debug::Options debug_options;
  debug_options.takes_stacks = configuration.debug.takes_stacks;
  debug::FailureInspector inspector(debug_options, configuration.settings);
  SuiteReporter reporter(format);
  return suite.start(configuration.settings, reporter, inspector);
}

}  // namespace

suite::Suite make_own_suite() { return suite::Suite(suite::make_address(os::get_process_id())); }

Verdict run_suite_phase(const suite::Suite& suite, std::string_view entry, const Configuration& configuration,
                        const report::ReportOptions& format) {
  return entry == "setup" ? start_suite(suite, configuration, format) : suite.stop(configuration.settings);
}

Verdict run_suite_entry(const Options& options, const Configuration& configuration,
                        const report::ReportOptions& format) {
  const std::string entry = options.get_last("suite-entry").value_or("");
  if (entry == "address") {
    os::write_output(suite::make_address(os::get_parent_process_id()));
    return Verdict::passed;
  }
  if (entry != "setup" && entry != "teardown")
    throw_script_error("--suite-entry: {} is not address, setup or teardown", quote(entry));
  if (!configuration.settings.suite.is_configured())
    throw_script_error("--suite-entry needs --suite-setup or --suite-teardown");
  const auto suite = find_ctest_suite(options);
  // An IDE may run the entry's command without ctest.
  if (!suite) return run_tests_in_suite(options, {}, configuration, format);
  return run_suite_phase(*suite, entry, configuration, format);
}

Verdict run_tests_in_suite(const Options& options, Selection selection, Configuration configuration,
                           const report::ReportOptions& format) {
  engine::Settings& settings = configuration.settings;
  if (!settings.suite.is_configured()) return run_tests(selection, configuration, format);
  if (const auto suite = find_ctest_suite(options)) {
    suite->attach(settings);
    return run_tests(selection, configuration, format);
  }
  // The rerun line of a suite script has that script as its operand.
  std::erase_if(selection.scripts, [&](const std::string& path) { return settings.suite.has_script(path); });
  const suite::Suite suite = make_own_suite();
  Verdict verdict = start_suite(suite, configuration, format);
  if (verdict >= Verdict::failed) return verdict;
  if (!selection.scripts.empty()) {
    suite.attach(settings);
    selection.is_last_run = false;
    verdict = run_tests(selection, configuration, format);
  }
  const Verdict teardown_verdict = suite.stop(settings);
  return teardown_verdict >= Verdict::failed ? std::max(verdict, teardown_verdict) : verdict;
}

}  // namespace cliscript::cli
