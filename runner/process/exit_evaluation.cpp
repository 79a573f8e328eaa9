#include "process/exit_evaluation.h"

#include <algorithm>
#include <format>

#include "base/strings.h"
#include "launcher/launch_key.h"
#include "launcher/reports.h"
#include "os/signal_names.h"
#include "process/failure_signatures.h"

namespace cliscript::process {
namespace {

constexpr int kKilledStatus = 137;
constexpr int kBrokenPipeStatus = 141;

// Evaluates one exited stage of a job.
class StageEvaluator {
 public:
  StageEvaluator(const Job& job, std::size_t index, const os::ExitStatus& exit)
      : job_(job), index_(index), stage_(job.request.stages[index]), exit_(exit) {}

  [[nodiscard]] Outcome evaluate_exit() const {
    if (exit_.never_started && stage_.expected_exit.accepts_start_failure()) return Outcome::pass();
    if (exit_.never_started) return Outcome::fatal(format_reason("could not start: {}", exit_.description));
    // A broken pipe counts as success, but not as any other expected exit.
    if (has_broken_stage_pipe() && is_expected_status(0)) return Outcome::pass();
    Outcome outcome = exit_.signal.empty() ? evaluate_status() : evaluate_signal();
    auto& notes = outcome.diagnostic.notes;
    if (!outcome.has_passed())
      notes.insert(notes.end(), stage_.lookup_notes.begin(), stage_.lookup_notes.end());
    return outcome;
  }

 private:
  // Prefixes the formatted text with the stage's title.
  template <typename... Arguments>
  [[nodiscard]] std::string format_reason(std::format_string<const Arguments&...> format,
                                          const Arguments&... arguments) const {
    return std::format("{} {}", job_.format_stage_title(index_), std::format(format, arguments...));
  }

  [[nodiscard]] bool is_last_stage() const { return index_ + 1 == job_.request.stages.size(); }

  // If the reader still had the pipe open, PIPE came from another descriptor, such as a socket.
  [[nodiscard]] bool has_broken_stage_pipe() const {
    return (exit_.signal == "PIPE" || exit_.status == kBrokenPipeStatus) && !is_last_stage() &&
           !job_.pipeline->processes[index_].had_reader_at_exit;
  }

  [[nodiscard]] bool is_expected_status(int status) const {
    return stage_.expected_exit.is_specified() ? std::ranges::contains(stage_.expected_exit.statuses, status)
                                               : status == 0;
  }

  [[nodiscard]] std::optional<std::string> find_shell_error_line() const {
    auto line = find_shell_error(exit_.status, job_.get_stage_stderr(index_));
    // A shell's own 2>&1 sends the error to stdout, where a program under test may legitimately print the
    // same text.
    if (line || !stage_.tested_name.empty()) return line;
    return find_shell_error(exit_.status, os::Content::from_bytes(job_.pipeline->out));
  }

  [[nodiscard]] std::string format_error_suffix() const {
    const auto line = find_first_error_line(job_.pipeline->processes[index_].err->view());
    return line ? std::format(": {}", *line) : "";
  }

  [[nodiscard]] std::string format_expected_exit() const {
    if (!stage_.expected_exit.signal.empty())
      return std::format(", not by SIG{}", stage_.expected_exit.signal);
    std::string text;
    for (const int status : stage_.expected_exit.statuses)
      text += std::format("{} {}", text.empty() ? ", not with" : " or", status);
    return text;
  }

  [[nodiscard]] Outcome make_crash_outcome(std::string reason) const {
    Outcome outcome = Outcome::fatal(std::move(reason));
    if (!stage_.tested_name.empty())
      outcome.diagnostic.crashed_launch = {
          .trace = job_.trace,
          .program = stage_.tested_name,
          .key = launcher::make_partial_key(stage_.tested_name, stage_.arguments),
          .was_being_stopped = job_.is_being_stopped};
    return outcome;
  }

  [[nodiscard]] Outcome evaluate_signal() const {
    const std::string& signal = exit_.signal;
    const std::string termination = format_reason("was terminated by SIG{} ({})", signal, exit_.description);
    if (signal == stage_.expected_exit.signal) return Outcome::pass(termination);
    if (has_broken_stage_pipe()) return Outcome::fail(termination + format_expected_exit());
    const bool is_stop_request = job_.name && (signal == "INT" || signal == "TERM" || signal == "HUP");
    if (is_stop_request || job_.was_sent(signal)) {
      Outcome outcome = Outcome::fail(termination + format_expected_exit());
      outcome.diagnostic.notes = {
          std::format("hint: if that is expected, write wait -signal={}, or ! before its exec", signal)};
      return outcome;
    }
    std::string reason =
        format_reason("crashed with SIG{} ({}){}", signal, exit_.description, format_error_suffix());
    if (signal == "PIPE" && !is_last_stage()) reason += "; the next stage still had its input open";
    // Any other signal is external, so a backtrace would not explain it.
    const bool needs_backtrace = os::is_fault_signal(signal) || signal == "SYS";
    return needs_backtrace ? make_crash_outcome(std::move(reason)) : Outcome::fatal(std::move(reason));
  }

  // Detects an exit status that indicates a crash or a failed start, not an ordinary failure.
  [[nodiscard]] std::optional<Outcome> detect_fatal_status() const {
    const int status = exit_.status;
    if (const std::string_view signal = launcher::get_crash_signal(status); !signal.empty()) {
      std::string reason =
          format_reason("exited with status {}, a shell's report of a crash with SIG{}", status, signal);
      // A wrapper's status describes the program itself. The program's own status describes one of its
      // children.
      const bool is_wrapped = job_.request.plan.stages[index_].command.size() > stage_.arguments.size() + 1;
      return is_wrapped ? make_crash_outcome(std::move(reason)) : Outcome::fatal(std::move(reason));
    }
    if (status == kKilledStatus && !job_.was_sent("KILL"))
      return Outcome::fatal(format_reason(
          "exited with status {}, a shell's report of SIGKILL, as when memory runs out", status));
    if (const auto error = detect_panic_or_loader_error(status, job_.get_stage_stderr(index_)))
      return Outcome::fatal(format_reason("{}", *error));
    if (const auto signal = find_rank_crash_signal(status, os::Content::from_bytes(job_.pipeline->out)))
      return Outcome::fatal(format_reason(
          "exited with status {}, MPICH's report of a rank's crash with SIG{}", status, *signal));
    if (const auto line = find_shell_error_line())
      return Outcome::fatal(
          format_reason("exited with status {}, since a program could not start: {}", status, *line));
    return std::nullopt;
  }

  [[nodiscard]] Outcome evaluate_status() const {
    if (const auto line =
            job_.request.under_wine ? find_wine_crash(job_.get_stage_stderr(index_)) : std::nullopt)
      return make_crash_outcome(format_reason("crashed: {}", *line));
    if (is_expected_status(exit_.status))
      return Outcome::pass(format_reason("succeeded, but was expected to fail"));
    if (auto outcome = exit_.status == 0 ? std::nullopt : detect_fatal_status()) return *std::move(outcome);
    return Outcome::fail(format_reason("exited with status {}{}{}", exit_.status, format_expected_exit(),
                                       format_error_suffix()));
  }

  const Job& job_;
  std::size_t index_;
  const Stage& stage_;
  const os::ExitStatus& exit_;
};

// A prefix applies to the exit status alone, and a job may never be waited for, so neither excuses output.
std::optional<Outcome> find_unexpected_output(const Job& job) {
  if (!job.request.requires_no_output) return std::nullopt;
  const os::Pipeline& pipeline = *job.pipeline;
  const bool is_on_terminal = job.request.plan.stages.back().out.kind == os::Stream::Kind::terminal;
  std::string_view stream = "stdout";
  std::string_view output = (is_on_terminal ? pipeline.terminal : pipeline.out)->view();
  for (const auto& process : pipeline.processes) {
    if (!output.empty()) break;
    stream = "stderr";
    output = process.err->view();
  }
  if (output.empty()) return std::nullopt;
  Outcome outcome =
      Outcome::fail(std::format("{} wrote {} to {}, but -no-output expects none: {}", job.format_title(),
                                format_count(output.size(), "byte", "bytes"), stream,
                                find_first_error_line(output).value_or("only white space")));
  if (job.request.prefix != parse::Prefix::none) outcome.kind = Outcome::Kind::unavailable;
  if (job.name) outcome.kind = Outcome::Kind::fatal;
  return outcome;
}

}  // namespace

std::optional<Outcome> evaluate_exits(const Job& job) {
  if (job.limit_reached) return Outcome{.kind = Outcome::Kind::fatal, .diagnostic = *job.limit_reached};
  if (!job.pipeline) {
    if (!job.has_exited() && job.signals_sent.empty()) return std::nullopt;
    return job.signals_sent.empty() ? Outcome::pass(std::format("{} completed", job.format_title()))
                                    : Outcome::fail(std::format("{} was stopped", job.format_title()));
  }
  const auto& processes = job.pipeline->processes;
  std::optional<Outcome> early_failure;
  std::optional<Outcome> last_outcome;
  for (std::size_t index = 0; index < processes.size(); ++index) {
    const auto& exit = processes[index].exit;
    if (!exit) continue;
    Outcome outcome = StageEvaluator(job, index, *exit).evaluate_exit();
    if (outcome.kind == Outcome::Kind::fatal) return outcome;
    // A signal from the script terminates all stages, so only the last stage's outcome is reported.
    if (index + 1 == processes.size()) {
      last_outcome = std::move(outcome);
    } else if (!outcome.has_passed() && !early_failure && !job.was_sent(exit->signal)) {
      early_failure = std::move(outcome);
    }
  }
  if (!early_failure && job.is_running()) return std::nullopt;
  if (!early_failure) {
    const bool has_wrong_status =
        !job.name && job.request.prefix == parse::Prefix::none && last_outcome && !last_outcome->has_passed();
    const auto output_failure = has_wrong_status ? std::nullopt : find_unexpected_output(job);
    return output_failure ? output_failure : last_outcome;
  }
  if (last_outcome && !last_outcome->has_passed())
    early_failure->diagnostic.notes.push_back(last_outcome->diagnostic.reason);
  if (job.request.prefix != parse::Prefix::none) {
    early_failure->kind = Outcome::Kind::unavailable;
    early_failure->diagnostic.notes.emplace_back(
        "only the last stage may fail; an earlier one needs its own -exit=N");
  }
  return early_failure;
}

std::string describe_status(const Job& job) {
  const auto outcome = evaluate_exits(job);
  if (!outcome) return std::format("{} is still running", job.format_title());
  return outcome->has_passed() ? std::format("{} has ended", job.format_title()) : outcome->diagnostic.reason;
}

bool is_expected_exit(const Job& job, int status) {
  return std::ranges::any_of(job.request.stages, [status](const Stage& stage) {
    return std::ranges::contains(stage.expected_exit.statuses, status);
  });
}

bool is_expected_exit(const Job& job, const std::string& signal) {
  return job.was_sent(signal) || is_expected_exit(job, os::get_shell_status(signal)) ||
         std::ranges::any_of(job.request.stages,
                             [&signal](const Stage& stage) { return stage.expected_exit.signal == signal; });
}

}  // namespace cliscript::process
