#include "engine/denied_writes.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "process/exit_evaluation.h"
#include "process/failure_signatures.h"

namespace cliscript::engine {
namespace {

// A first letter whose case varies is omitted. gcov prints the last message.
constexpr auto kDenialMessages = std::to_array<std::string_view>(
    {"ermission denied", "ermissionDenied", "EACCES", "ross-device", "ead-only", "eadonly", ":Cannot open"});

// Only the end of `content` is read, since every job of a passing script is examined.
bool mentions_denial(const os::Content& content) {
  constexpr std::uint64_t kTailBytes = 4096;
  const std::uint64_t size = content.size();
  if (size == 0) return false;
  const os::Bytes tail = process::read_stderr_slice(content, size - std::min(size, kTailBytes), kTailBytes);
  return std::ranges::any_of(kDenialMessages,
                             [&tail](std::string_view message) { return tail.view().contains(message); });
}

// A crash is not an error exit. An uncaught exception for a denied write counts by its message.
bool is_unexpected_error(const process::Job& job, const os::ExitStatus& exit) {
  return exit.signal.empty() && exit.status != 0 && job.request.prefix != parse::Prefix::must_fail &&
         !process::is_expected_exit(job, exit.status);
}

}  // namespace

bool has_error_indication(const process::Job& job) {
  if (!job.pipeline) return false;
  for (std::size_t index = 0; index < job.pipeline->processes.size(); ++index) {
    const auto& exit = job.pipeline->processes[index].exit;
    if ((exit && is_unexpected_error(job, *exit)) || mentions_denial(job.get_stage_stderr(index)))
      return true;
  }
  return false;
}

bool may_be_denied_write(State& state, const Outcome& outcome) {
  if (!state.get_writable_paths() || !outcome.is_failure() || outcome.kind == Outcome::Kind::script_error ||
      state.get_launch_history().last_start.empty() || !outcome.diagnostic.defect_report.empty())
    return false;
  const auto has_denial = [](const os::SharedBytes& bytes) {
    return bytes && bytes->view().contains(kDenialMessages.front());
  };
  // The crash explains the error exit of a parent.
  const process::Output& output = state.get_scope().output;
  if (outcome.diagnostic.crashed_launch) return has_denial(output.err.bytes) || has_denial(output.out.bytes);
  if (state.get_launch_history().has_program_error ||
      std::ranges::any_of(state.get_jobs().get_all(), has_error_indication))
    return true;
  // A transcript or a terminal has both streams in one.
  const auto has_denial_in_output = [&](const process::Job& job) {
    return std::ranges::any_of(job.get_streams(), has_denial, &LiveStream::bytes);
  };
  // A program may also ignore the error, and then a check misses its file.
  const Diagnostic& diagnostic = outcome.diagnostic;
  return has_denial(output.out.bytes) ||
         std::ranges::any_of(state.get_jobs().get_all(), has_denial_in_output) ||
         (diagnostic.diff.empty() && diagnostic.reason.contains(state.get_script().get_directory()));
}

}  // namespace cliscript::engine
