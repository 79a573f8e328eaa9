#pragma once

// The details about jobs in a failure report.

#include <list>

#include "core/events.h"
#include "process/job.h"

namespace cliscript::process {

// Logs the job's output, or the session history of an interactive job.
void log_job_output(const Job& job, Observer& log);

// Adds a hint to `diagnostic` if `job` timed out and its terminal input was only typed ahead.
void explain_type_ahead(const Job& job, Diagnostic& diagnostic);

// Adds a note if a signal has stopped a job that has a terminal.
void explain_suspension(const Job& job, Diagnostic& diagnostic);

// A job often causes another command's failure. Logs each job's output, and adds its status to `diagnostic`.
void explain_with_jobs(Diagnostic& diagnostic, std::list<Job>& jobs, os::Supervisor& supervisor,
                       Observer& log);

}  // namespace cliscript::process
