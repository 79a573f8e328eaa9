#pragma once

#include <optional>
#include <string>

#include "cli/options.h"
#include "engine/settings.h"
#include "report/test_reporter.h"

namespace cliscript::cli {

// The name that ctest has for `test`, if it belongs to a build directory. Reads the manifest.
std::optional<std::string> find_ctest_name(const Options& options, const report::TestName& test);

// The command that runs `test` with --build-dir, if it belongs to a build directory. For a suite's teardown,
// it runs the suite's tests, also without one, since any may have caused the failure. `options` are those of
// a ctest entry, or the result of read_call_options(). Reads the manifest, so call it only after a failure.
std::optional<std::string> find_rerun_command(const Options& options, const engine::Settings& settings,
                                              const report::TestName& test);

}  // namespace cliscript::cli
