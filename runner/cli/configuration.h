// Interprets the command-line options. Each function throws a script error that names the invalid option.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "cli/options.h"
#include "debug/options.h"
#include "engine/settings.h"
#include "report/test_reporter.h"
#include "update/update.h"

namespace cliscript::cli {

struct Configuration {
  engine::Settings settings;
  std::optional<update::Options> update;  // Set by --update and --review.
  debug::Options debug;
  // Set with `update`. Returns the test's name under ctest, or else its name in the summary.
  std::function<std::string(const report::TestName&)> find_test_name;
};

// The variables that a table's glob gets in a test of the call. ctest has not applied the call's properties
// when it lists the tests, so the values come from --test-env.
Variables predict_call_variables(const Options& options);
Configuration make_configuration(const Options& options);
bool is_coloured(const Options& options);
// The runner's command with `options`, but without those that select tests or only affect the output.
std::string format_rerun_command(const Options& options, const engine::Settings& settings);
// `options` and `configuration` must outlive the result.
report::ReportOptions make_report_options(const Options& options, const Configuration& configuration);
unsigned get_job_count(const Options& options);  // 0 selects all cores.
int get_skip_code(const Options& options);

}  // namespace cliscript::cli
