#pragma once

// Evaluates a job by the exit statuses of its own processes. JobEvaluator adds the reports in files.

#include <optional>
#include <string>
#include <string_view>

#include "core/outcome.h"
#include "process/job.h"

namespace cliscript::process {

// Does not apply the job's prefix. Returns nothing while the outcome depends on a running stage.
std::optional<Outcome> evaluate_exits(const Job& job);
// Returns "job server is still running", or describes the job's termination.
std::string describe_status(const Job& job);

// Whether any stage expects exit `status`.
bool is_expected_exit(const Job& job, int status);
// Whether any stage expects termination by `signal`, or the script sent it.
bool is_expected_exit(const Job& job, const std::string& signal);

}  // namespace cliscript::process
