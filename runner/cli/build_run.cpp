#include "cli/build_run.h"

#include <algorithm>
#include <cstddef>
#include <format>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "cli/build_selection.h"
#include "cli/maintenance.h"
#include "cli/scheduler.h"
#include "cli/suite_fixture.h"
#include "cli/update_session.h"
#include "core/outcome.h"
#include "os/process.h"
#include "os/system.h"
#include "report/github.h"
#include "report/summary.h"

namespace cliscript::cli {
namespace {

using TestList = std::vector<const BuildTest*>;

Verdict list_build_tests(const std::vector<BuildTest>& tests) {
  std::string text;
  for (const auto& test : tests)
    text += std::format("{}{}\n", test.entry.name, test.entry.is_disabled ? " (Disabled)" : "");
  if (!os::write_output(report::escape_workflow_commands(text)))
    throw_fatal("--list: cannot write to standard output");
  return Verdict::passed;
}

std::vector<ScriptBatch> make_script_batches(const std::vector<BuildTest>& tests, const Options& options) {
  std::map<const ManifestCall*, std::set<std::string>> scripts_by_call;
  for (const auto& test : tests) {
    if (test.call == nullptr) continue;
    auto& scripts = scripts_by_call[test.call];
    if (!test.script.empty()) scripts.insert(test.script);
  }
  std::vector<ScriptBatch> batches;
  batches.reserve(scripts_by_call.size());
  for (const auto& [call, scripts] : scripts_by_call)
    batches.push_back({.scripts = {scripts.begin(), scripts.end()},
                       .settings = read_call_settings(*call, options),
                       .call_scripts = call->configured_scripts});
  return batches;
}

// An invalid directive stops ctest's listing. The configured tests are then checked, to find all problems.
Verdict check_build_tests(const BuildDirectory& build, const Options& options) {
  std::vector<BuildTest> tests;
  const auto select_tests = [&](CTestClient::Listing listing) {
    return try_run([&] { tests = select_build_tests(build, CTestClient(build, listing), options); });
  };
  const Outcome listing = select_tests(CTestClient::Listing::current);
  if (!listing.has_passed() &&
      (listing.diagnostic.trace.empty() || !select_tests(CTestClient::Listing::configured).has_passed()))
    throw Abort(listing);
  const Verdict verdict = check_scripts(make_script_batches(tests, make_paths_absolute(options)));
  if (verdict == Verdict::passed && !listing.has_passed()) throw Abort(listing);
  return verdict;
}

// Runs the tests in an order that satisfies DEPENDS and the fixtures. Scripts run in this process, where they
// can use the terminal and share an update; those with one call and one TestContext run in parallel.
class BuildRun {
 public:
  BuildRun(const BuildDirectory& build, const CTestClient& ctest, const std::vector<BuildTest>& tests,
           const Options& options, UpdateSession& updates)
      : build_(build),
        ctest_(ctest),
        options_(options),
        updates_(updates),
        style_(is_coloured(options)),
        summary_(tests.size(), is_coloured(options)) {
    for (const auto& test : tests) {
      pending_tests_.push_back(&test);
      pending_names_.insert(test.entry.name);
    }
  }

  Verdict run() {
    while (!pending_tests_.empty() && os::get_interrupt_count() == 0) {
      const TestList ready_tests = take_ready_tests();
      run_ready_tests(ready_tests);
      for (const BuildTest* test : ready_tests) {
        const CTestEntry& entry = test->entry;
        pending_names_.erase(entry.name);
        if (!entry.setup_fixtures.empty() && summary_.has_failed(entry.name)) {
          for (const auto& fixture : entry.setup_fixtures)
            failed_setups_by_fixture_.emplace(fixture, entry.name);
        }
      }
    }
    summary_.finish();
    const bool is_complete = summary_.get_finished_count() == summary_.get_test_count();
    return std::max(summary_.get_worst_verdict(), is_complete ? Verdict::skipped : Verdict::failed);
  }

 private:
  TestList take_ready_tests() {
    const auto is_pending = [this](const std::string& name) { return pending_names_.contains(name); };
    const auto is_ready = [&](const BuildTest* test) {
      return std::ranges::none_of(test->entry.dependencies, is_pending);
    };
    // Once this process has run a script, it adopts a fixture's daemon, and the next script would end it.
    const auto is_ready_command = [&](const BuildTest* test) {
      return test->call == nullptr && is_ready(test);
    };
    const bool has_ready_command = std::ranges::any_of(pending_tests_, is_ready_command);
    const auto ready = std::ranges::stable_partition(pending_tests_, [&](const BuildTest* test) {
      return has_ready_command ? !is_ready_command(test) : !is_ready(test);
    });
    if (ready.empty())
      throw_script_error("--build-dir: the DEPENDS of {} lead to a cycle",
                         pending_tests_.front()->entry.name);
    TestList tests(ready.begin(), ready.end());
    pending_tests_.erase(ready.begin(), ready.end());
    return tests;
  }

  void run_ready_tests(const TestList& tests) {
    std::map<std::tuple<const ManifestCall*, TestContext, std::size_t>, TestList> groups;
    // Overlapping directories give one script several names in a call, and a Selection can have only one.
    std::map<std::tuple<const ManifestCall*, std::string, std::optional<std::string>>, std::size_t>
        name_counts;
    for (const BuildTest* test : tests) {
      if (!should_start(*test) || report_if_blocked(test->entry)) continue;
      if (test->call == nullptr) {
        run_command(test->entry);
      } else if (test->suite_entry) {
        run_group({test});
      } else {
        const std::size_t name_index = name_counts[{test->call, test->script, test->case_name}]++;
        groups[{test->call, test->entry.context, name_index}].push_back(test);
      }
    }
    for (const auto& [key, group] : groups) {
      if (should_start(*group.front())) run_group(group);
    }
  }

  [[nodiscard]] bool should_start(const BuildTest& test) const {
    return os::get_interrupt_count() == 0 &&
           (!updates_.has_user_quit() || !test.entry.cleanup_fixtures.empty());
  }

  bool report_if_blocked(const CTestEntry& entry) {
    if (entry.is_disabled) {
      report_result(entry, Verdict::skipped, "it is DISABLED");
      return true;
    }
    const auto fixture = std::ranges::find_if(entry.required_fixtures, [this](const std::string& name) {
      return failed_setups_by_fixture_.contains(name);
    });
    if (fixture == entry.required_fixtures.end()) return false;
    report_result(
        entry, Verdict::failed,
        std::format("not run, since its fixture {} failed", failed_setups_by_fixture_.at(*fixture)));
    return true;
  }

  void run_command(const CTestEntry& entry) {
    const auto [verdict, output] = ctest_.run_entry(entry.name);
    constexpr std::size_t kMaxOutputBytes = 12000;
    report_result(entry, verdict, "a fixture, run by ctest",
                  output.empty() ? "" : style_.format_block(output, kMaxOutputBytes));
  }

  void run_group(const TestList& group) {
    const std::size_t earlier_count = summary_.get_finished_count();
    Outcome outcome =
        try_run([&] { run_in_context(group.front()->entry.context, [&] { run_scripts(group); }); });
    if (outcome.has_passed()) return;
    if (summary_.get_finished_count() > earlier_count) throw Abort(std::move(outcome));
    std::string reason = outcome.explain().reason;
    if (reason.ends_with("build it first")) reason += ": " + build_.format_build_command();
    if (const Trace& trace = outcome.diagnostic.trace; !trace.empty())
      reason.insert(0, std::format("{}:{}: ", trace.back().file, trace.back().line));
    for (const BuildTest* test : group) report_result(test->entry, Verdict::script_error, reason);
  }

  void run_scripts(const TestList& group) {
    const Options options = read_call_options(*group.front()->call, options_);
    Configuration configuration = make_configuration(options);
    const report::ReportOptions format = make_report_options(options, configuration);
    const BuildTest& first = *group.front();
    if (configuration.settings.suite.is_configured()) {
      if (!options.has("suite-variable"))
        throw_script_error("--build-dir runs a suite only for the keywords SUITE_SETUP and SUITE_TEARDOWN");
      const suite::Suite& suite = suites_.try_emplace(first.call, make_own_suite()).first->second;
      if (first.suite_entry)
        return summary_.add(first.entry.name,
                            run_suite_phase(suite, *first.suite_entry, configuration, format), "");
      suite.attach(configuration.settings);
    }
    updates_.attach(configuration, format);
    Selection selection{.jobs = get_job_count(options), .summary = &summary_};
    for (const BuildTest* test : group) {
      auto& tests_by_case = selection.ctest_tests[test->script];
      if (tests_by_case.empty()) selection.scripts.push_back(test->script);
      SelectedTest& selected = tests_by_case[test->case_name.value_or("")] = {
          .name = test->entry.name, .glob_hash = test->glob_hash, .properties = test->entry.properties};
      // As an option of the user's, --timeout takes precedence over the build.
      if (options_.has("timeout")) selected.properties.timeout.reset();
    }
    run_tests(selection, configuration, format);
  }

  void report_result(const CTestEntry& entry, Verdict verdict, std::string_view detail,
                     std::string_view output = {}) {
    std::string status = style_.apply_colour(report::Colour::red, "FAIL");
    if (verdict == Verdict::passed) status = style_.apply_colour(report::Colour::green, "PASS");
    if (verdict == Verdict::skipped) status = style_.apply_colour(report::Colour::yellow, "SKIP");
    summary_.add(entry.name, verdict,
                 report::escape_workflow_commands(std::format("{} {}: {}\n{}", status,
                                                              style_.format_line(entry.name, 4000),
                                                              style_.format_line(detail, 4000), output)));
  }

  const BuildDirectory& build_;
  const CTestClient& ctest_;
  const Options& options_;
  UpdateSession& updates_;
  report::Style style_;
  report::Summary summary_;
  TestList pending_tests_;
  std::set<std::string> pending_names_;
  std::map<const ManifestCall*, suite::Suite> suites_;
  std::map<std::string, std::string> failed_setups_by_fixture_;
};

}  // namespace

Verdict run_build_tests(const Options& options) {
  if (options.has("record"))
    throw_script_error("--record cannot be combined with --build-dir; give --program");
  UpdateSession updates(options);
  const BuildDirectory build = open_build_directory(options.get_last("build-dir").value_or(""),
                                                    options.get_last("config").value_or(""));
  build.require_up_to_date();
  if (options.has("check")) return check_build_tests(build, options);
  const CTestClient ctest(build);
  const std::vector<BuildTest> tests = select_build_tests(build, ctest, options);
  const Options portable_options = make_paths_absolute(options);
  if (options.has("list")) return list_build_tests(tests);
  if (options.has("migrate"))
    return migrate_scripts(make_script_batches(tests, portable_options), is_coloured(options));
  const auto is_script = [](const BuildTest& test) { return !test.script.empty(); };
  if (options.get_last("debug").value_or("0") != "0" && std::ranges::count_if(tests, is_script) > 1)
    throw_script_error("--debug=LINE takes one test; select it with -R");

  const Verdict verdict = BuildRun(build, ctest, tests, portable_options, updates).run();
  updates.print_changed_files();
  return verdict;
}

}  // namespace cliscript::cli
