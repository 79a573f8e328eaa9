#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/cancellation.h"
#include "os/bytes.h"
#include "process/job.h"

namespace cliscript::process {

// The streams that the names stdout, stderr and ttyout refer to after a command.
struct Output {
  // `bytes` is null for a stream that the command cannot have written, since a check of it would be vacuous.
  // `absence_reason` then says where the output went.
  struct Stream {
    os::SharedBytes bytes{};
    std::string absence_reason{};
    os::SharedBytes bytes_with_echo{};  // Null unless a terminal's echo was removed from `bytes`.
    bool is_incomplete = false;         // The job may still extend the last line.
    bool has_style_tags = false;
  };
  Stream out;
  Stream err;
  Stream terminal;

  static Output make_absent(const std::string& reason);
  // For a built-in command, which has only standard output.
  static Output from_builtin(os::SharedBytes bytes, std::string_view command);
  // A snapshot of the job's output so far.
  static Output from_jobs(const Job& job, const CancellationCheck& check_cancellation);
  // What `await -job` checks: a snapshot without the terminal's echo, or with `view` as stdout.
  static Output from_awaited_job(const Job& job, std::optional<terminal::View> view,
                                 const CancellationCheck& check_cancellation);
  // The concatenated output of `jobs`.
  static Output from_jobs(std::span<const Job> jobs, const CancellationCheck& check_cancellation);

  // Null unless `name` is stdout, stderr or ttyout.
  [[nodiscard]] const Stream* find_stream(std::string_view name) const;
};

}  // namespace cliscript::process
