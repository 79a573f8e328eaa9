// Commands that wait for a job, for a duration, or for a check to pass.
#include <algorithm>
#include <utility>

#include <format>
#include "base/strings.h"
#include "commands/process_flags.h"
#include "process/exit_evaluation.h"

namespace cliscript::commands {
namespace {

using namespace std::chrono_literals;
using os::Clock;

constexpr Clock::duration kMinRetryDelay = 3ms;
constexpr Clock::duration kMaxRetryDelay = 100ms;
// A retry that begins just before the end may finish.
constexpr auto kFinalAttemptGrace = 1s;
// A screen that has not changed for this long is considered complete.
constexpr auto kScreenSettleTime = 1s;

class Waiter {
 public:
  Waiter(State& state, const Call& call, const engine::Command::Nested& attempt)
      : state_(state),
        attempt_(attempt),
        job_(call.get_flag("job")),
        view_(read_screen_view(call)),
        compares_screen_(view_ && (call.operands.front() == "cmp" || call.operands.front() == "cmpenv") &&
                         std::ranges::contains(call.operands, "stdout")),
        input_(state.get_processes().pending_input),
        timeout_(read_timeout(state, call)),
        end_(Clock::now() + timeout_) {
    if (view_ && !state.get_jobs().get_by_name(job_.value_or("")).request.has_terminal())
      throw_script_error("job {} has no terminal: add -tty to its exec", job_.value_or(""));
    if (!call.has_flag("rerun")) return;
    const auto& launch = state.get_launch_history().last_foreground;
    if (!launch) throw_script_error("-rerun needs an earlier exec in the foreground");
    rerun_ = launch->request;
  }

  Outcome run() {
    const std::size_t checkpoint = state_.get_log().get_checkpoint();
    const auto retry_end = may_update_golden() ? end_ + kScreenSettleTime : end_;
    for (std::size_t attempts = 1;; ++attempts) {
      const auto start_time = Clock::now();
      const bool job_had_ended = job_ && state_.get_jobs().get_by_name(*job_).has_exited();
      state_.get_log().rewind_to(checkpoint);
      Outcome outcome = try_once(attempts > 1);
      if (!outcome.is_retryable()) return outcome;
      const auto now = Clock::now();
      if (auto crash = state_.get_jobs().find_unreported_crash())
        return state_.collect_job_results(*std::move(crash));
      if (job_had_ended) return make_job_exit_failure(std::move(outcome));
      // A screen comparison's last attempt must start after the timeout, which changes what it accepts.
      if ((compares_screen_ ? start_time : now) >= retry_end)
        return make_timeout_failure(std::move(outcome), attempts);
      // A delay as long as the attempt keeps a costly check from using a whole core.
      state_.get_jobs().sleep_until(
          std::min(retry_end, now + std::clamp(now - start_time, kMinRetryDelay, kMaxRetryDelay)));
    }
  }

 private:
  Outcome try_once(bool is_retry) {
    const auto outer = state_.get_deadline().set_attempt_deadline(
        is_retry ? std::max(end_, Clock::now() + kFinalAttemptGrace) : end_);
    Outcome outcome = try_run([&] {
      state_.get_processes().pending_input = input_;
      if (job_) {
        state_.get_scope().output = process::Output::from_awaited_job(state_.select_job(*job_), view_,
                                                                      state_.get_cancellation_check());
      }
      if (rerun_ && is_retry) {
        Outcome again = apply_prefix(
            state_.collect_job_results(state_.get_jobs().run(*rerun_, state_.get_position().trace)),
            rerun_->prefix);
        if (!again.has_passed()) return again;
      }
      return compares_screen_ ? compare_screen() : attempt_();
    });
    state_.get_deadline().set_attempt_deadline(outer);
    return outcome;
  }

  [[nodiscard]] bool may_update_golden() const { return compares_screen_ && state_.can_accept_mismatch(); }

  Outcome compare_screen() {
    const process::Job& job = state_.get_jobs().get_by_name(job_.value_or(""));
    const std::string_view screen = state_.get_scope().output.out.bytes->view();
    const auto now = Clock::now();
    // A program that has written nothing may still be starting.
    if (screen != last_screen_ || job.session->get_raw_output()->size() == 0) last_change_time_ = now;
    last_screen_ = screen;
    const bool has_settled = job.has_exited() || now - last_change_time_ >= kScreenSettleTime;
    // An empty golden would otherwise match before the program draws.
    if (screen.empty() && !has_settled && now < end_) return Outcome::fail("the screen is still blank");
    // Until the timeout or the job's exit, the golden may still match as it is.
    if (may_update_golden() && has_settled && (job.has_exited() || now >= end_))
      state_.permit_nested_mismatch();
    return attempt_();
  }

  Outcome make_job_exit_failure(Outcome outcome) {
    Diagnostic& diagnostic = outcome.explain();
    diagnostic.notes.insert(diagnostic.notes.begin(), diagnostic.reason);
    diagnostic.reason = std::format(
        "await gave up: {}", process::describe_status(state_.get_jobs().get_by_name(job_.value_or(""))));
    return outcome;
  }

  [[nodiscard]] Outcome make_timeout_failure(Outcome outcome, std::size_t attempts) const {
    Diagnostic& diagnostic = outcome.explain();
    diagnostic.reason =
        std::format("await timed out after {}: {}", parse::format_duration(timeout_), diagnostic.reason);
    diagnostic.notes.push_back(
        std::format("that was the last of {}", format_count(attempts, "attempt", "attempts")));
    diagnostic.needs_stacks = true;
    diagnostic.can_update = false;
    return outcome;
  }

  State& state_;
  const engine::Command::Nested& attempt_;
  std::optional<std::string> job_;
  std::optional<terminal::View> view_;
  bool compares_screen_;
  std::string last_screen_;
  Clock::time_point last_change_time_ = Clock::now();
  std::optional<process::JobRequest> rerun_;
  engine::PendingInput input_;
  parse::Duration timeout_;
  Clock::time_point end_;
};

void validate_await(const Call& call, const Dialect& /*dialect*/) {
  if (call.has_flag("job") && call.has_flag("rerun"))
    throw_script_error("-job and -rerun do not go together");
  if (read_screen_view(call) && !call.has_flag("job"))
    throw_script_error("-{} needs -job=NAME",
                       call.has_flag("screen") ? "screen" : "styles, -cursor or -modes");
}

Outcome await_check(State& state, const Call& call, const engine::Command::Nested& attempt) {
  Outcome outcome = Waiter(state, call, attempt).run();
  const auto names_output = [](const std::string& word) { return word == "stdout" || word == "stderr"; };
  if (outcome.is_retryable() && !call.has_flag("job") && !call.has_flag("rerun") &&
      std::ranges::any_of(call.operands, names_output))
    outcome.diagnostic.notes.emplace_back(
        "hint: finished output cannot change; await -rerun repeats the last exec, and -job=NAME watches a "
        "job");
  return outcome;
}

std::optional<std::string> find_job_name(std::span<const std::string> operands) {
  return operands.empty() ? std::nullopt : std::optional(operands.front());
}

void validate_wait(const Call& call, const Dialect& /*dialect*/) { reject_exit_with_signal(call); }

Outcome wait_for_jobs(State& state, const Call& call) {
  if (!call.operands.empty()) state.select_job(call.operands.front());
  return state.collect_job_results(state.get_jobs().wait(
      find_job_name(call.operands), read_expected_exit(state, call),
      call.has_flag("timeout") ? std::optional(read_timeout(state, call)) : std::nullopt));
}

bool names_signal(const Call& call) {
  return !call.operands.empty() && call.operands.front().starts_with('-');
}

void validate_kill(const Call& call, const Dialect& /*dialect*/) {
  if (call.has_unknown_values) return;
  if (names_signal(call)) read_signal(call.operands.front().substr(1));
  if (call.operands.size() > (names_signal(call) ? 2U : 1U))
    throw_script_error("too many arguments for kill");
}

Outcome signal_jobs(State& state, const Call& call) {
  const std::string signal = names_signal(call) ? read_signal(call.operands.front().substr(1)) : "KILL";
  state.get_jobs().send_signal(find_job_name(std::span(call.operands).subspan(names_signal(call) ? 1 : 0)),
                               signal);
  return Outcome::pass();
}

Outcome sleep_for(State& state, const Call& call) {
  const parse::Duration duration = parse::parse_duration(call.operands.front());
  if (call.job) {
    state.get_jobs().start({.stages = {}, .prefix = call.prefix, .timeout = duration},
                           state.get_position().trace, *call.job);
    state.get_scope().output = process::Output::make_absent("the last command started sleep as a job");
  } else {
    state.get_jobs().sleep_until(Clock::now() + duration);
  }
  return Outcome::pass();
}

}  // namespace

CommandList make_job_commands() {
  return {
      {.name = "wait",
       .flags = {kExitFlag, kSignalFlag, kTimeoutFlag},
       .operands = {{"NAME", Kind::text, Count::optional}},
       .summary = "wait for one job or all, check how they ended, and keep their output",
       .run = wait_for_jobs,
       .validate = validate_wait,
       .in_testscript = true,
       .strict_flags = true},
      {.name = "kill",
       .operands = {{"-SIGNAL", Kind::text, Count::optional}, {"NAME", Kind::text, Count::optional}},
       .summary = "send a signal, KILL by default, to one job or all",
       .run = signal_jobs,
       .validate = validate_kill,
       .in_testscript = true},
      {.name = "await",
       .flags = {kTimeoutFlag, {"job", "NAME"}, {"screen"}, {"styles"}, {"cursor"}, {"modes"}, {"rerun"}},
       .operands = {{"COMMAND", Kind::command, Count::one_or_more}},
       .summary = "retry a check or exec, which may start with !, until it passes; for 10s by default",
       .role = Role::wrapper,
       .wrap = await_check,
       .validate = validate_await,
       .strict_flags = true},
      {.name = "sleep",
       .operands = {{"DURATION", Kind::text, Count::one, validate_with<parse::parse_duration>}},
       .summary = "let time pass",
       .run = sleep_for,
       .can_be_job = true},
  };
}

}  // namespace cliscript::commands
