#pragma once

// Under ctest, a suite's setup, tests and teardown are separate processes. Each time ctest starts, it gets a
// new address from --suite-entry=address, and passes it to them in the variable that --suite-variable names.
// Without that variable, the runner starts and stops a suite itself.

#include <string_view>

#include "cli/configuration.h"
#include "cli/options.h"
#include "cli/scheduler.h"
#include "report/test_reporter.h"
#include "suite/suite.h"

namespace cliscript::cli {

// A suite that ends with this process at the latest.
suite::Suite make_own_suite();

// Starts `suite` if `entry` is "setup", and otherwise stops it.
Verdict run_suite_phase(const suite::Suite& suite, std::string_view entry, const Configuration& configuration,
                        const report::ReportOptions& format);

// Executes --suite-entry.
Verdict run_suite_entry(const Options& options, const Configuration& configuration,
                        const report::ReportOptions& format);

// Calls run_tests() between the suite's setup and teardown, if the options name either.
Verdict run_tests_in_suite(const Options& options, Selection selection, Configuration configuration,
                           const report::ReportOptions& format);

}  // namespace cliscript::cli
