// Commands that interact with a running job and its screen.
#include <algorithm>
#include <optional>
#include <ranges>
#include <utility>

#include <format>
#include "base/strings.h"
#include "commands/patterns.h"
#include "commands/process_flags.h"
#include "process/exit_evaluation.h"
#include "terminal/control_sequence.h"
#include "terminal/screen.h"
#include "text/escapes.h"
#include "text/excerpt.h"
#include "text/similar.h"

namespace cliscript::commands {
namespace {

using namespace std::chrono_literals;
using os::Clock;
using process::Job;

// Polling for crashes lists a directory, which is too slow to do for each chunk of output.
constexpr auto kCrashPollInterval = 50ms;
constexpr auto kEscapeReadTimeout = 10s;
// Replaces kEscapeReadTimeout before a signal key, which must also reach a program that is not reading.
constexpr auto kSignalKeyDelay = 1s;
constexpr std::size_t kMaxHintBytes = std::size_t{256} << 10U;

Job& select_terminal_job(State& state, const std::string& name) {
  Job& job = state.select_job(name);
  if (!job.request.has_terminal())
    throw_script_error("{} has no terminal: add -tty to its exec", job.format_title());
  state.get_processes().supervisor->process_events(Clock::now());
  return job;
}

// Throws unless the job can still read what is sent.
Job& select_input_job(State& state, const std::string& name) {
  Job& job = state.select_job(name);
  if (!job.request.plan.is_interactive)
    throw_script_error("{} takes no input: add -interactive to its exec", job.format_title());
  state.get_processes().supervisor->process_events(Clock::now());
  if (!job.has_exited() && job.session->get_input_state().is_open) return job;
  const std::string reason = job.has_exited() ? process::describe_status(job)
                                              : std::format("the input of {} is closed", job.format_title());
  auto crash = state.get_jobs().find_unreported_crash();
  throw Abort(crash ? state.collect_job_results(*std::move(crash))
                    : Outcome::fail(std::format("nothing can be sent: {}", reason)));
}

// A program distinguishes the Escape key from the start of another key's sequence by reading it alone.
// Returns false if input is still unread at `deadline`.
bool wait_for_input_to_be_read(State& state, const Job& job, Clock::time_point deadline) {
  return state.get_jobs().poll_until(
      [&job] { return job.has_exited() || !job.session->get_input_state().has_unread_terminal_input; },
      deadline);
}

// As select_input_job(), once the job has read a preceding Escape or `signal_deadline` has passed.
Job& select_ready_job(State& state, const std::string& name,
                      std::optional<Clock::time_point> signal_deadline = std::nullopt) {
  Job& job = select_input_job(state, name);
  if (!job.session->follows_escape()) return job;
  if (!wait_for_input_to_be_read(state, job, signal_deadline.value_or(Clock::now() + kEscapeReadTimeout)) &&
      !signal_deadline) {
    throw Abort(
        Outcome::fail(std::format("Escape must be read by itself, but {} has not read its input within {}",
                                  job.format_title(), parse::format_duration(kEscapeReadTimeout))));
  }
  return select_input_job(state, name);
}

void send_to_job(State& state, Job& job, const os::SharedBytes& bytes) {
  // A terminal turns these keys into signals, so the job may end by one without having crashed.
  for (const auto& [key, signal] : {std::pair{"\x03", "INT"}, std::pair{"\x1C", "QUIT"}}) {
    if (!job.request.has_terminal() || !bytes->view().contains(key) || job.was_sent(signal)) continue;
    job.signals_sent.emplace_back(signal);
    state.get_processes().evaluator.record_signal();
  }
  job.session->send_bytes(bytes);
}

void validate_send(const Call& call, const Dialect& /*dialect*/) {
  if (call.flags.size() > 1) throw_script_error("-escaped, -file and -eof do not go together");
  if (call.has_flag("file") && call.operands.size() != 2)
    throw_script_error("send -file takes a job and one SOURCE");
  if (call.has_flag("eof") && call.operands.size() != 1) throw_script_error("send -eof takes only a job");
}

Outcome send_input(State& state, const Call& call) {
  std::string line = join(std::span(call.operands).subspan(1), " ") + "\n";
  if (call.has_flag("escaped")) line = text::unescape_argument(line);
  Job& job = select_ready_job(state, call.operands.front());
  if (call.has_flag("eof")) {
    job.session->send_end_of_file();
  } else if (call.has_flag("file")) {
    send_to_job(state, job, state.get_files().open_source(call.operands[1]).load());
  } else {
    send_to_job(state, job,
                os::share_bytes(job.request.has_terminal() ? replace_all(line, "\n", "\r") : line));
  }
  return Outcome::pass();
}

void check_key(std::string_view key, const Call& /*call*/) { terminal::Screen({}, 0).encode_key(key); }

Outcome press_keys(State& state, const Call& call) {
  // Keys are sent in groups, and Escape is a group of its own.
  const auto is_same_group = [](const std::string& left, const std::string& right) {
    return left != "Escape" && right != "Escape";
  };
  const auto is_signal_key = [](const std::string& key) {
    const std::string bytes = terminal::Screen({}, 0).encode_key(key);
    return bytes.size() == 1 && terminal::kSignalKeys.contains(bytes);
  };
  const auto signal_deadline = std::ranges::any_of(std::span(call.operands).subspan(1), is_signal_key)
                                   ? std::optional(Clock::now() + kSignalKeyDelay)
                                   : std::nullopt;
  for (const auto keys : std::span(call.operands).subspan(1) | std::views::chunk_by(is_same_group)) {
    Job& job = select_ready_job(state, call.operands.front(), signal_deadline);
    if (keys.front() == "Escape")
      wait_for_input_to_be_read(state, job, signal_deadline.value_or(Clock::now() + kEscapeReadTimeout));
    std::string bytes;
    for (const auto& key : keys) bytes += job.session->encode_key(key, state.get_cancellation_check());
    send_to_job(state, job, os::share_bytes(bytes));
  }
  return Outcome::pass();
}

// One `expect`: processes events until the pattern matches, the job exits, or the timeout expires.
class Expectation {
 public:
  Expectation(State& state, const Call& call)
      : state_(state),
        job_(state.select_job(call.operands[0])),
        pattern_source_(call.operands[1]),
        pattern_(read_pattern(pattern_source_)),
        timeout_(read_timeout(state, call)) {
    reject_universal_pattern(pattern_, state.get_cancellation_check());
    const bool reads_stderr = call.has_flag("stderr");
    const auto& stages = job_.request.plan.stages;
    for (std::size_t index = 0; reads_stderr && index < stages.size(); ++index) {
      if (stages[index].err.kind == os::Stream::Kind::errors)
        streams_.push_back(&job_.session->get_error_buffers()[index]);
    }
    const auto is_collected = [](const os::SpawnOptions& stage) {
      return stage.out.kind == os::Stream::Kind::output || stage.err.kind == os::Stream::Kind::output;
    };
    if (!reads_stderr && (job_.request.has_terminal() || std::ranges::any_of(stages, is_collected)))
      streams_.push_back(&job_.session->get_output_buffer());
    if (!streams_.empty()) return;
    const process::Output output = process::Output::from_jobs(job_, state.get_cancellation_check());
    throw_script_error("{} has no {}", job_.format_title(),
                       reads_stderr ? std::format("stderr: {}", output.err.absence_reason)
                                    : std::format("stdout: {}", output.out.absence_reason));
  }

  Outcome run() {
    for (auto* stream : streams_) stream->begin_search();
    const auto end = Clock::now() + timeout_;
    for (auto next_crash_poll = Clock::now() + kCrashPollInterval;;) {
      const auto now = Clock::now();
      const bool is_last_try = job_.has_exited() || now >= end;
      if (take_match(is_last_try)) return Outcome::pass();
      if (is_last_try || now >= next_crash_poll) {
        if (auto crash = state_.get_jobs().find_unreported_crash())
          return state_.collect_job_results(*std::move(crash));
        if (is_last_try) return make_failure();
        next_crash_poll = now + kCrashPollInterval;
      }
      auto wake_time = std::min({end, next_crash_poll});
      for (const auto* stream : streams_) wake_time = std::min(wake_time, stream->get_next_search_time());
      state_.get_jobs().wait_until(
          [this, before = get_received_size()] { return job_.has_exited() || get_received_size() != before; },
          wake_time);
    }
  }

 private:
  [[nodiscard]] std::size_t get_received_size() const {
    std::size_t bytes = 0;
    for (const auto* stream : streams_) bytes += stream->get_stream()->size();
    return bytes;
  }

  bool take_match(bool is_last_try) {
    for (auto* stream : streams_) {
      auto found = stream->search(pattern_, job_.has_exited(), is_last_try, state_.get_cancellation_check());
      if (!found) continue;
      state_.print_output(found->consumed_text, "expect");
      state_.get_scope().output.out.bytes_with_echo = found->text_with_echo;
      for (auto& [name, value] : found->named_groups)
        state_.capture_variable(name, std::move(value), found->consumed_text);
      return true;
    }
    return false;
  }

  [[nodiscard]] Outcome make_failure() {
    const std::string missing = std::format("no match {}", describe_pattern(pattern_source_));
    Outcome outcome = Outcome::fail(
        job_.has_exited() ? std::format("{}: {}", missing, process::describe_status(job_))
                          : std::format("expect timed out after {}: {} from {}",
                                        parse::format_duration(timeout_), missing, job_.format_title()));
    outcome.diagnostic.needs_stacks = !job_.has_exited();
    auto& notes = outcome.diagnostic.notes;
    const std::string_view unmatched = streams_.back()->get_unmatched_text();
    notes.push_back(unmatched.empty() ? "nothing has come since the last match"
                                      : std::format("since the last match: {}",
                                                    text::clip_line(unmatched, 300, unmatched.size() - 1)));
    const auto matches = [this](std::string_view text, bool starts_line = true) {
      text::Subject subject(text);
      subject.edges.starts_line = starts_line;
      return pattern_.locate_match(subject, state_.get_cancellation_check()).has_value();
    };
    const auto& errors = job_.session->get_error_buffers();
    if (matches(unmatched, streams_.back()->is_at_line_start())) {
      notes.emplace_back(
          R"(hint: $ and a final \b wait for the next character; for the end of the output so far, write \z)");
    } else if (matches(unmatched)) {
      notes.emplace_back(R"(hint: ^ needs the start of a line; for the end of the last match, write \A)");
    } else if (matches(replace_all(unmatched, "\r\n", "\n"))) {
      notes.emplace_back(R"(hint: the lines end in CRLF, and $ does not match before the CR; write \r?$)");
    } else if (streams_.back() == &job_.session->get_output_buffer() &&
               matches(errors.back().get_stream()->view())) {
      notes.emplace_back("hint: it is in stderr; write expect -stderr, or exec -merge");
    } else if (job_.request.has_terminal() && unmatched.contains("\x1B") &&
               get_received_size() <= kMaxHintBytes &&
               matches(job_.session->format_screen(terminal::View::text, state_.get_cancellation_check()))) {
      notes.emplace_back(
          "hint: the screen has a match, but expect reads new output with its control sequences; to check "
          "the screen, write await -job=NAME -screen stdout PATTERN");
    } else if (get_received_size() <= kMaxHintBytes && matches(streams_.back()->get_stream()->view())) {
      notes.emplace_back(
          "hint: it matches only output that an earlier expect has used up, or the echo of what was sent");
    } else if (get_received_size() == 0 && !job_.has_exited() && !job_.request.has_terminal()) {
      notes.emplace_back(
          "hint: it has printed nothing. On a pipe, C's stdio buffers output until the program flushes or "
          "exits; with -tty it does not");
    }
    return outcome;
  }

  State& state_;
  Job& job_;
  const std::string& pattern_source_;
  text::Regex pattern_;
  parse::Duration timeout_;
  std::vector<process::ExpectBuffer*> streams_;
};

Outcome expect_output(State& state, const Call& call) { return Expectation(state, call).run(); }

Outcome resize_terminal(State& state, const Call& call) {
  const os::TerminalSize size = read_size(call.operands[1]);
  select_terminal_job(state, call.operands[0]).session->resize(size, state.get_cancellation_check());
  return Outcome::pass();
}

Outcome print_screen(State& state, const Call& call) {
  const terminal::View view = read_screen_view(call).value_or(terminal::View::text);
  process::InteractiveSession* session = state.get_jobs().find_finished_terminal(call.operands[0]);
  if (session == nullptr) session = select_terminal_job(state, call.operands[0]).session.get();
  state.print_output(os::share_bytes(session->format_screen(view, state.get_cancellation_check())), "screen");
  state.get_scope().output.out.has_style_tags = view == terminal::View::styles;
  return Outcome::pass();
}

}  // namespace

CommandList make_dialogue_commands() {
  return {
      {.name = "send",
       .flags = {{"escaped"}, {"file"}, {"eof"}},
       .operands = {kJob, {"TEXT", Kind::text, Count::any, validate_escapes}},
       .summary =
           "type the words and Enter for an interactive job; or send it a SOURCE, or the end of its input",
       .run = send_input,
       .validate = validate_send,
       .strict_flags = true},
      {.name = "press",
       .operands = {kJob, {"KEY", Kind::text, Count::one_or_more, check_key}},
       .summary = "press keys such as Enter, Shift-Up, F1, Ctrl-C, Alt-x or one character",
       .run = press_keys,
       .strict_flags = true},
      {.name = "expect",
       .flags = {kTimeoutFlag, {"stderr"}},
       .operands = {kJob, {"PATTERN", Kind::pattern, Count::one, check_pattern_operand}},
       .summary = "wait, for 10s by default, until a job's new output matches; that output becomes stdout",
       .run = expect_output,
       .strict_flags = true},
      {.name = "resize",
       .operands = {kJob, {"COLSxROWS", Kind::text, Count::one, validate_with<read_size>}},
       .summary = "change the size of a job's terminal",
       .run = resize_terminal,
       .strict_flags = true},
      {.name = "screen",
       .flags = {{"styles"}, {"cursor"}, {"modes"}},
       .operands = {kJob},
       .summary = "put the text of a job's terminal into stdout, or its styles, cursor position or modes",
       .run = print_screen,
       .validate = [](const Call& call, const Dialect& /*dialect*/) { read_screen_view(call); },
       .strict_flags = true},
  };
}

}  // namespace cliscript::commands
