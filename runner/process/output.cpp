#include "process/output.h"

#include <algorithm>
#include <chrono>
#include <format>
#include <memory>
#include <utility>
#include <vector>

#include "core/outcome.h"

namespace cliscript::process {
namespace {

// Bounds the drawing for a job that has no time left, whose report should still show a short output.
constexpr std::chrono::milliseconds kMinDrawingTimeout{500};

using Kind = os::Stream::Kind;

// An Output::Stream whose buffer is still mutable, so that concatenation can move its content.
struct CapturedStream {
  std::shared_ptr<os::Bytes> bytes{};
  std::string absence_reason{};
  os::SharedBytes bytes_with_echo{};
  bool has_style_tags = false;
};
using Streams = std::vector<CapturedStream>;

struct CapturedOutput {
  CapturedStream out;
  CapturedStream err;
  CapturedStream terminal;
};

CapturedStream make_absent_stream(std::string reason) {
  return {.bytes = nullptr, .absence_reason = std::move(reason)};
}

// Concatenates the present `parts`. If all are absent, returns the last one.
CapturedStream concatenate_streams(Streams parts) {
  std::vector<std::shared_ptr<os::Bytes>> present;
  for (const auto& part : parts) {
    if (part.bytes) present.push_back(part.bytes);
  }
  if (present.empty()) return std::move(parts.back());
  const auto with_echo =
      std::ranges::any_of(parts, [](const auto& part) { return part.bytes_with_echo != nullptr; })
          ? std::make_shared<os::Bytes>()
          : nullptr;
  for (const auto& part : parts) {
    if (with_echo && part.bytes)
      with_echo->append(part.bytes_with_echo ? part.bytes_with_echo->view() : part.bytes->view());
  }
  return {.bytes = present.size() == 1 ? present.front() : os::Bytes::join(present),
          .bytes_with_echo = with_echo};
}

std::string describe_stderr_redirection(const os::SpawnOptions& options) {
  if (options.err.kind == Kind::terminal) return "-tty puts both streams on the terminal, so check stdout";
  if (options.err.kind == Kind::output) return "-merge or 2>&1 puts it into stdout";
  return std::format("it was redirected to {}",
                     options.err.kind == Kind::file ? options.err.path : "the next stage");
}

CapturedOutput make_absent_output(const std::string& reason) {
  return {make_absent_stream(reason), make_absent_stream(reason), make_absent_stream(reason)};
}

// The -timeout of a foreground job includes the drawing. A background job may be waited for much later.
CapturedStream draw_screen(const Job& job, terminal::View view, const CancellationCheck& check_cancellation) {
  const auto now = os::Clock::now();
  auto deadline = job.name && job.request.timeout ? now + *job.request.timeout : job.deadline;
  deadline = std::max<os::Clock::time_point>(job.limit_reached ? now : deadline, now + kMinDrawingTimeout);
  const std::string screen = job.session->format_screen(view, [&] {
    check_cancellation();
    if (os::Clock::now() < deadline) return;
    if (job.limit_reached) throw_fatal(job.limit_reached->reason);
    throw_fatal("{} timed out after {} (its -timeout) while its screen was being drawn", job.format_title(),
                parse::format_duration(job.request.timeout.value_or(parse::Duration())));
  });
  return {.bytes = std::make_shared<os::Bytes>(screen), .has_style_tags = view == terminal::View::styles};
}

CapturedOutput capture_output(const Job& job, const CancellationCheck& check_cancellation) {
  if (!job.pipeline) return make_absent_output("sleep has no output");
  const auto snapshot_stream = [&job](const std::shared_ptr<os::Bytes>& bytes) {
    const auto snapshot = job.has_exited() ? bytes : os::Bytes::take_snapshot(bytes);
    return CapturedStream{.bytes = job.request.crlf_as_lf ? os::convert_crlf_to_lf(snapshot) : snapshot};
  };
  const auto& stages = job.request.plan.stages;
  Streams errors;
  bool has_output = false;
  for (std::size_t stage = 0; stage < stages.size(); ++stage) {
    const os::SpawnOptions& options = stages[stage];
    has_output |= options.out.kind == Kind::output || options.err.kind == Kind::output;
    errors.push_back(options.err.kind == Kind::errors
                         ? snapshot_stream(job.pipeline->processes[stage].err)
                         : make_absent_stream(describe_stderr_redirection(options)));
  }
  CapturedOutput output{
      .out = has_output ? snapshot_stream(job.pipeline->out)
                        : make_absent_stream(std::format("it was redirected to {}", stages.back().out.path)),
      .err = concatenate_streams(std::move(errors)),
      .terminal = job.request.has_terminal()
                      ? snapshot_stream(job.pipeline->terminal)
                      : make_absent_stream("the program had no terminal; ttyin gives it one")};
  if (stages.back().out.kind == Kind::terminal)
    output.out =
        std::exchange(output.terminal, make_absent_stream("-tty puts the terminal's output into stdout"));
  if (output.terminal.bytes) {
    if (auto bytes = job.session->get_output_buffer().remove_echoes(job.has_exited())) {
      if (job.request.crlf_as_lf) bytes = os::convert_crlf_to_lf(bytes);
      output.terminal.bytes_with_echo = std::exchange(output.terminal.bytes, std::move(bytes));
    }
  }
  if (job.request.screen_view) output.out = draw_screen(job, *job.request.screen_view, check_cancellation);
  return output;
}

Output to_output(const CapturedOutput& captured) {
  const auto to_stream = [](const CapturedStream& stream) {
    return Output::Stream{.bytes = stream.bytes,
                          .absence_reason = stream.absence_reason,
                          .bytes_with_echo = stream.bytes_with_echo,
                          .has_style_tags = stream.has_style_tags};
  };
  return {.out = to_stream(captured.out),
          .err = to_stream(captured.err),
          .terminal = to_stream(captured.terminal)};
}

}  // namespace

Output Output::make_absent(const std::string& reason) { return to_output(make_absent_output(reason)); }

Output Output::from_builtin(os::SharedBytes bytes, std::string_view command) {
  Output output =
      make_absent(std::format("the last output is that of {}, which writes only stdout", command));
  output.out = {.bytes = std::move(bytes)};
  return output;
}

Output Output::from_jobs(const Job& job, const CancellationCheck& check_cancellation) {
  return to_output(capture_output(job, check_cancellation));
}

Output Output::from_awaited_job(const Job& job, std::optional<terminal::View> view,
                                const CancellationCheck& check_cancellation) {
  Output output = from_jobs(job, check_cancellation);
  output.err.is_incomplete = output.terminal.is_incomplete = !job.has_exited();
  if (view) {
    output.out = {.bytes = os::share_bytes(job.session->format_screen(*view, check_cancellation)),
                  .has_style_tags = view == terminal::View::styles};
  } else if (job.pipeline && !job.request.screen_view) {
    output.out.is_incomplete = !job.has_exited();
    if (job.request.plan.stages.back().out.kind != Kind::terminal) return output;
    if (auto bytes = job.session->get_output_buffer().remove_echoes(job.has_exited()))
      output.out.bytes_with_echo = std::exchange(output.out.bytes, std::move(bytes));
  }
  return output;
}

Output Output::from_jobs(std::span<const Job> jobs, const CancellationCheck& check_cancellation) {
  if (jobs.empty()) return make_absent("nothing has run that wait could wait for");
  if (jobs.size() == 1) return from_jobs(jobs.front(), check_cancellation);
  Streams out;
  Streams err;
  Streams terminal;
  for (const auto& job : jobs) {
    CapturedOutput job_output = capture_output(job, check_cancellation);
    out.push_back(std::move(job_output.out));
    err.push_back(std::move(job_output.err));
    terminal.push_back(std::move(job_output.terminal));
  }
  return to_output({concatenate_streams(std::move(out)), concatenate_streams(std::move(err)),
                    concatenate_streams(std::move(terminal))});
}

const Output::Stream* Output::find_stream(std::string_view name) const {
  if (name == "stdout") return &out;
  if (name == "stderr") return &err;
  return name == "ttyout" ? &terminal : nullptr;
}

}  // namespace cliscript::process
