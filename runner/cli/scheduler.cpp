#include "cli/scheduler.h"

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <ranges>
#include <utility>

#include "cli/run_test.h"
#include "engine/write_policy.h"
#include "os/workers.h"
#include "report/summary.h"
#include "update/change_log.h"
#include "update/reviewer.h"
#include "update/row_journal.h"

namespace cliscript::cli {
namespace {

// Scripts run in parallel, and each worker loads its own. Tables and serial scripts are deferred, and then
// run one at a time; the cases of a table run in parallel. A process whose scripts all have the same writable
// paths confines itself, which is cheaper than confining each script's programs. A test with `processors=N`
// counts as N jobs. Only the main process can ask for a review, so a test that needs changes is deferred
// too, and runs again.
class Scheduler {
 public:
  Scheduler(const Selection& selection, const Configuration& configuration, report::ReportOptions format,
            report::Summary& summary)
      : scripts_(selection.scripts),
        ctest_tests_(selection.ctest_tests),
        only_case_(selection.only_case),
        glob_hash_(selection.glob_hash),
        jobs_(selection.jobs == 0 && scripts_.size() > 1 ? os::get_processor_count() : selection.jobs),
        is_only_script_(selection.is_last_run && scripts_.size() == 1),
        configuration_(configuration),
        format_(std::move(format)),
        summary_(summary) {}

  void run() {
    auto deferred = std::views::iota(std::size_t{0}, scripts_.size()) | std::ranges::to<std::vector>();
    if (jobs_ > 1 && scripts_.size() > 1) {
      deferred = run_scripts_in_parallel(allow_confining_runner(configuration_), deferred);
      if (deferred.size() > 1 && !configuration_.update)
        deferred = run_scripts_in_parallel(configuration_, deferred);
    }
    for (const std::size_t index : deferred) {
      if (!should_stop()) run_all_cases(index);
    }
    run_multiprocessor_scripts();
  }

 private:
  using Name = report::TestName;

  [[nodiscard]] const update::Reviewer* get_reviewer() const {
    return configuration_.update ? configuration_.update->reviewer : nullptr;
  }

  [[nodiscard]] bool should_stop() const {
    return os::get_interrupt_count() > 0 || (get_reviewer() != nullptr && get_reviewer()->has_quit());
  }

  // Returns null without --build-dir, and for a case that is not selected.
  [[nodiscard]] const SelectedTest* find_ctest_test(const std::string& path,
                                                    const std::string& case_name) const {
    const auto tests = ctest_tests_.find(path);
    if (tests == ctest_tests_.end()) return nullptr;
    const auto test = tests->second.find(case_name);
    return test == tests->second.end() ? nullptr : &test->second;
  }

  [[nodiscard]] bool runs_alone(const engine::Script& script, const engine::Case& table_case) const {
    const SelectedTest* test = find_ctest_test(script.get_path(), table_case.name);
    return script.get_directives().runs_alone() || (test != nullptr && test->properties.runs_alone);
  }

  [[nodiscard]] Name make_name(const std::string& path, const std::string& case_name = "") const {
    const SelectedTest* test = find_ctest_test(path, case_name);
    return {.script = engine::Script::get_display_name(path),
            .table_case = case_name,
            .is_standard_input = path == "-",
            .ctest_name = test == nullptr ? "" : test->name};
  }

  // An update, a debugger, a shell and attachments write outside the script's writable paths.
  [[nodiscard]] Configuration allow_confining_runner(Configuration configuration) const {
    configuration.settings.may_confine_runner = !configuration.update && !configuration.debug.line &&
                                                !configuration.debug.opens_shell && !format_.attachments;
    return configuration;
  }

  // Returns those of `indexes` whose scripts were deferred.
  std::vector<std::size_t> run_scripts_in_parallel(const Configuration& configuration,
                                                   const std::vector<std::size_t>& indexes) {
    const auto name = [&](std::size_t task) { return make_name(scripts_[indexes[task]]); };
    auto deferred = run_parallel(
        indexes.size(), 1, name,
        [&](std::size_t task) { return run_unless_deferred(configuration, indexes[task]); },
        [&](std::size_t task, const std::string& message) { print_report(name(task), message); });
    for (std::size_t& task : deferred) task = indexes[task];
    return deferred;
  }

  // Runs the scripts of each processor count together, so that their workers need no shared budget.
  void run_multiprocessor_scripts() {
    for (const auto& group : multiprocessor_scripts_) {
      const auto& scripts = group.second;
      const auto name = [&](std::size_t task) { return make_name(scripts[task]->get_path()); };
      run_parallel(
          scripts.size(), group.first, name,
          [&](std::size_t task) { return run_case(configuration_, *scripts[task], {}); },
          [&](std::size_t task, const std::string& message) { print_report(name(task), message); });
    }
  }

  // A message is the verdict's byte and then the report, so that a worker can send it.
  [[nodiscard]] std::string make_message(const Name& name,
                                         const std::function<Result(Observer&)>& run) const {
    report::TestReporter reporter(format_, name);
    Result result;
    if (Outcome outcome = try_run([&] { result = run(reporter); }); !outcome.has_passed()) {
      if (outcome.diagnostic.trace.empty()) outcome.diagnostic.trace = {{name.script, 1}};
      reporter.on_failure(outcome.explain());
      result.verdict = outcome.kind == Outcome::Kind::script_error ? Verdict::script_error : Verdict::failed;
    }
    return static_cast<char>(result.verdict) + reporter.finish(result);
  }

  [[nodiscard]] std::string make_message(const Name& name, const Outcome& failure) const {
    return make_message(name, [&failure](Observer& /*log*/) -> Result { throw Abort(failure); });
  }

  [[nodiscard]] std::string run_with_ctest_properties(
      const Name& name, const Configuration& configuration,
      const std::function<Result(const Configuration&, Observer&)>& run) const {
    const SelectedTest* test = find_ctest_test(name.script, name.table_case);
    return make_message(name, [&](Observer& log) {
      return test == nullptr ? run(configuration, log)
                             : run_with_properties(test->properties, configuration, log, run);
    });
  }

  [[nodiscard]] std::string run_case(const Configuration& configuration, const engine::Script& script,
                                     const engine::Case& table_case) const {
    const Name name = make_name(script.get_path(), table_case.name);
    return run_with_ctest_properties(name, configuration, [&](const Configuration& effective, Observer& log) {
      return run_test(effective, script, table_case, name, log);
    });
  }

  // The message is empty if the test has changes to review.
  [[nodiscard]] std::string run_case_in_worker(const Configuration& configuration,
                                               const engine::Script& script,
                                               const engine::Case& table_case) const {
    if (get_reviewer() == nullptr) return run_case(configuration, script, table_case);
    bool is_deferred = false;
    Configuration deferring = configuration;
    if (deferring.update) deferring.update->defer_changes = [&is_deferred] { is_deferred = true; };
    const std::string message = run_case(deferring, script, table_case);
    return is_deferred ? "" : message;
  }

  [[nodiscard]] std::string make_loading_message(const Name& name, const Outcome& failure) const {
    return run_with_ctest_properties(name, configuration_,
                                     [&failure](const Configuration& /*configuration*/,
                                                Observer& /*log*/) -> Result { throw Abort(failure); });
  }

  // The message is empty for a deferred script.
  [[nodiscard]] std::string run_unless_deferred(const Configuration& configuration, std::size_t index) const {
    // A pipe can be read only once, so it is not looked into in advance.
    if (scripts_[index] == "-") return "";
    std::shared_ptr<const engine::Script> script;
    if (const Outcome loading = try_run([&] { script = engine::Script::load(scripts_[index]); });
        !loading.has_passed())
      return ctest_tests_.empty() ? make_loading_message(make_name(scripts_[index]), loading) : "";
    const bool is_deferred =
        runs_alone(*script, {}) || !script->get_directives().axes.empty() ||
        script->get_directives().processor_count > 1U ||
        (configuration.settings.may_confine_runner && engine::has_own_write_policy(*script));
    return is_deferred ? "" : run_case_in_worker(configuration, *script, {});
  }

  [[nodiscard]] std::vector<engine::Case> select_cases(const engine::Script& script) const {
    const Variables& variables = configuration_.settings.call_variables;
    const auto tests = ctest_tests_.find(script.get_path());
    if (const auto hash = tests == ctest_tests_.end() ? glob_hash_ : tests->second.begin()->second.glob_hash)
      engine::require_listed_globs(script, variables, *hash);
    if (tests == ctest_tests_.end()) {
      return only_case_ ? std::vector{engine::find_case(script, variables, *only_case_)}
                        : engine::list_cases(script, variables);
    }
    std::vector<engine::Case> cases = engine::list_cases(script, variables);
    std::erase_if(
        cases, [&tests](const engine::Case& table_case) { return !tests->second.contains(table_case.name); });
    if (cases.size() != tests->second.size())
      throw_script_error("the script's cases have changed since ctest listed them; run the command again");
    return cases;
  }

  void run_all_cases(std::size_t index) {
    const std::string& path = scripts_[index];
    std::shared_ptr<const engine::Script> script;
    std::vector<engine::Case> cases;
    const Outcome loading = try_run([&] {
      script = engine::Script::load(path);
      cases = select_cases(*script);
    });
    if (!loading.has_passed()) {
      const TestsByCase tests = ctest_tests_.empty() ? TestsByCase{{"", {}}} : ctest_tests_.at(path);
      for (const auto& case_name : tests | std::views::keys)
        print_report(make_name(path, case_name), make_loading_message(make_name(path, case_name), loading));
      return;
    }
    if (const unsigned processor_count = script->get_directives().processor_count.value_or(1);
        processor_count > 1 && processor_count <= jobs_ / 2 && scripts_.size() > 1 &&
        script->get_directives().axes.empty() && !runs_alone(*script, {}) && get_reviewer() == nullptr)
      return multiprocessor_scripts_[processor_count].push_back(script);
    if (ctest_tests_.empty()) summary_.add_expected_tests(cases.size() - 1);
    format_.live = summary_.get_test_count() == 1;
    if (configuration_.update && get_reviewer() == nullptr && cases.size() > 1)
      return update_cases(*script, cases);
    run_cases(configuration_, *script, cases, [&](std::size_t case_index, const std::string& message) {
      print_report(make_name(path, cases[case_index].name), message);
    });
  }

  // A case whose changes are in the journal is reported only after they are written.
  void update_cases(const engine::Script& script, const std::vector<engine::Case>& cases) {
    Configuration batched = configuration_;
    if (!batched.update) return;
    batched.update->uses_row_journal = true;
    const update::RowJournal journal(*batched.update, script);
    std::map<std::size_t, std::string> deferred_messages;
    run_cases(batched, script, cases, [&](std::size_t index, const std::string& message) {
      if (!journal.contains(cases[index]))
        return print_report(make_name(script.get_path(), cases[index].name), message);
      deferred_messages.emplace(index, message);
    });
    std::vector<engine::Case> deferred_cases;
    deferred_cases.reserve(deferred_messages.size());
    for (const auto& [index, message] : deferred_messages) deferred_cases.push_back(cases[index]);
    if (deferred_cases.empty() || journal.commit(deferred_cases, configuration_.settings.timeout)) {
      for (const auto& [index, message] : deferred_messages)
        print_report(make_name(script.get_path(), cases[index].name), message);
      return;
    }
    run_cases(configuration_, script, deferred_cases, [&](std::size_t index, const std::string& message) {
      print_report(make_name(script.get_path(), deferred_cases[index].name), message);
    });
  }

  void run_cases(const Configuration& configuration, const engine::Script& script,
                 const std::vector<engine::Case>& cases, const os::CompletionHandler& on_message) {
    const auto name = [&](std::size_t index) { return make_name(script.get_path(), cases[index].name); };
    const auto is_exclusive = [&](const engine::Case& table_case) { return runs_alone(script, table_case); };
    const bool is_parallel = jobs_ != 1 && cases.size() > 1 && std::ranges::none_of(cases, is_exclusive);
    const Configuration effective =
        is_parallel || is_only_script_ ? allow_confining_runner(configuration) : configuration;
    const auto run_in_worker = [&](std::size_t index) {
      return run_case_in_worker(effective, script, cases[index]);
    };
    const unsigned processor_count = script.get_directives().processor_count.value_or(1);
    const auto remaining =
        is_parallel ? run_parallel(cases.size(), processor_count, name, run_in_worker, on_message)
                    : std::views::iota(std::size_t{0}, cases.size()) | std::ranges::to<std::vector>();
    for (const std::size_t index : remaining) {
      if (!should_stop()) on_message(index, run_case(effective, script, cases[index]));
    }
  }

  // Returns the indexes of the tasks that returned an empty message. Each task uses `processor_count` jobs.
  std::vector<std::size_t> run_parallel(std::size_t count, unsigned processor_count,
                                        const std::function<Name(std::size_t)>& name, const os::Task& task,
                                        const os::CompletionHandler& on_message) {
    std::vector<bool> has_result(count);
    std::vector<std::size_t> deferred;
    const unsigned job_count = jobs_ == 0 ? os::get_processor_count() : jobs_;
    os::run_in_parallel(count, std::max(job_count / processor_count, 1U), task,
                        [&](std::size_t index, const std::string& message) {
                          has_result[index] = true;
                          if (message.empty()) deferred.push_back(index);
                          if (!message.empty()) on_message(index, message);
                        });
    for (std::size_t index = 0; index < count && os::get_interrupt_count() == 0; ++index) {
      if (!has_result[index])
        print_report(
            name(index),
            make_message(name(index), Outcome::fatal("no result: the runner's worker process was killed")));
    }
    std::ranges::sort(deferred);
    return deferred;
  }

  void print_report(const Name& name, std::string_view message) {
    summary_.add(name.format(), static_cast<Verdict>(message.front()), message.substr(1));
  }

  const std::vector<std::string>& scripts_;
  const std::map<std::string, TestsByCase>& ctest_tests_;
  std::optional<std::string> only_case_;
  std::optional<std::string> glob_hash_;
  unsigned jobs_;
  bool is_only_script_;
  const Configuration& configuration_;
  report::ReportOptions format_;
  report::Summary& summary_;
  std::map<unsigned, std::vector<std::shared_ptr<const engine::Script>>> multiprocessor_scripts_;
};

}  // namespace

Verdict run_tests(const Selection& selection, const Configuration& configuration,
                  const report::ReportOptions& format) {
  std::optional<report::Summary> own_summary;
  report::Summary& summary = selection.summary != nullptr
                                 ? *selection.summary
                                 : own_summary.emplace(selection.scripts.size(), format.coloured);
  Scheduler(selection, configuration, format, summary).run();
  if (configuration.update) {
    for (const auto& name : update::ChangeLog(configuration.update->log_directory).list_reverted_tests())
      summary.revoke_pass(name);
  }
  if (own_summary) own_summary->finish();
  return summary.get_worst_verdict();
}

}  // namespace cliscript::cli
