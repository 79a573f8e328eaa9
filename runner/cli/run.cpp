#include "cli/run.h"

#include <format>
#include <utility>
#include "cli/build_run.h"
#include "cli/configuration.h"
#include "cli/ctest_listing.h"
#include "cli/discovery.h"
#include "cli/language_server.h"
#include "cli/listing.h"
#include "cli/maintenance.h"
#include "cli/options.h"
#include "cli/scheduler.h"
#include "cli/suite_fixture.h"
#include "cli/update_session.h"
#include "commands/table.h"
#include "debug/failure_inspector.h"
#include "launcher/launcher.h"
#include "os/programs.h"
#include "os/system.h"
#include "report/summary.h"
#include "update/record.h"

namespace cliscript::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kScriptError = 2;

void print_help(const Options& options) {
  const std::string commands = commands::format_help(commands::get_command_table(), options.operands);
  report::print_text(options.operands.empty()
                         ? std::format("{}\nCommands, where SOURCE is a file, stdout, stderr or ttyout:\n{}",
                                       format_usage(), commands)
                         : commands);
}

Verdict record_command(const std::string& path, const Options& options, const Configuration& configuration,
                       const report::ReportOptions& format) {
  if (options.operands.empty())
    throw_script_error("--record needs a command: cliscript --record FILE -- COMMAND...");
  report::TestReporter reporter(format, {path});
  debug::FailureInspector inspector(configuration.debug, configuration.settings);
  Result result;
  Outcome outcome = try_run([&] {
    result = update::record_script(configuration.settings, path, options.operands, reporter, &inspector);
  });
  // The error may quote an argument, and is not printed by `reporter`.
  outcome.diagnostic.reason = format.secrets.redact(outcome.diagnostic.reason);
  if (!outcome.has_passed()) throw Abort(outcome);
  os::write_output(reporter.finish(result));
  return result.verdict;
}

Verdict run_scripts(const Options& options, std::vector<std::string> valgrind) {
  if (options.has("build-dir")) return run_build_tests(options);
  UpdateSession updates(options);
  Configuration configuration = make_configuration(options);
  engine::Settings& settings = configuration.settings;
  settings.valgrind = std::move(valgrind);
  const report::ReportOptions format = make_report_options(options, configuration);
  Selection selection{.scripts = {},
                      .only_case = options.get_last("case"),
                      .glob_hash = options.get_last("glob-hash"),
                      .jobs = get_job_count(options),
                      .is_last_run = true};
  if (options.has("suite-entry")) return run_suite_entry(options, configuration, format);
  if (const auto path = options.get_last("record"))
    return record_command(*path, options, configuration, format);
  if (options.operands.empty() && os::is_stdin_terminal())
    throw_script_error("no script given; see cliscript --help");

  selection.scripts =
      find_scripts(options.operands.empty() ? std::vector<std::string>{"-"} : options.operands, options);
  if (options.has("list")) return list_tests(selection.scripts, settings.call_variables);
  if (options.has("check")) return check_scripts({{.scripts = selection.scripts, .settings = settings}});
  if (options.has("migrate"))
    return migrate_scripts({{.scripts = selection.scripts, .settings = settings}}, format.coloured);
  if (selection.scripts.size() > 1 && (selection.only_case || configuration.debug.line.value_or(0) > 0))
    throw_script_error("--case and --debug=LINE take one script");

  updates.attach(configuration, format);
  const Verdict verdict = run_tests_in_suite(options, selection, configuration, format);
  updates.print_changed_files();
  return verdict;
}

int dispatch(int argc, char** argv) {
  std::vector<std::string> arguments = os::get_arguments(argc, argv);
  // A launcher must pass its descriptors and signals on as it got them, so it comes before any change to
  // them.
  if (const auto status = launcher::run_if_launcher(arguments)) return *status;
  if (const auto relayed = os::detach_from_inherited_children()) return os::propagate_exit_status(*relayed);
  os::initialize_process();
  std::vector<std::string> valgrind = os::restart_outside_valgrind(argv);
  const Options options = read_options(std::move(arguments));
  if (options.has("help")) {
    print_help(options);
    return 0;
  }
  if (options.has("version")) {
    report::print_text(format_version());
    return 0;
  }
  if (options.has("lsp")) return run_language_server(options);
  if (const auto manifest_path = options.get_last("list-for-ctest")) {
    list_for_ctest(*manifest_path);
    return 0;
  }
  const int status_for_skip = get_skip_code(options);
  const Verdict verdict = run_scripts(options, std::move(valgrind));
  if (verdict == Verdict::skipped) return status_for_skip;
  if (verdict == Verdict::passed) return 0;
  return verdict == Verdict::failed ? kFailed : kScriptError;
}

}  // namespace

int run(int argc, char** argv) {
  int status = 0;
  Outcome outcome = try_run([&] { status = dispatch(argc, argv); });
  if (outcome.has_passed()) return status;
  report::print_diagnostic(outcome.explain());
  return outcome.kind == Outcome::Kind::script_error ? kScriptError : kFailed;
}

}  // namespace cliscript::cli
