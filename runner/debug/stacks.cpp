#include "debug/stacks.h"

#include <algorithm>
#include <map>

#include <format>
#include <utility>
#include "base/strings.h"
#include "core/outcome.h"
#include "debug/backtrace.h"
#include "os/files.h"
#include "text/excerpt.h"

namespace cliscript::debug {
namespace {

using os::Clock;

constexpr std::size_t kMaxProcesses = 6;

std::string describe_debugger_error(const Debugger& debugger, const os::Pipeline& run) {
  if (!run.has_exited) return std::format("{} did not answer in time", debugger.get_name());
  std::string_view message;
  for (std::string_view rest = run.out->view(); !rest.empty();) {
    const std::string_view line = trim(take_line(rest));
    if (!line.empty() && !line.contains(Debugger::kAttached) && !message.contains("ptrace")) message = line;
  }
  return std::format("{} failed{}", debugger.get_name(),
                     message.empty() ? "" : std::format(": {}", text::clip_line(message, 200)));
}

// Output before kAttached describes where the debugger found the process.
std::optional<std::string_view> get_output_after_attach(const os::Pipeline& run) {
  const std::string_view output = run.out->view();
  const std::size_t mark = output.rfind(Debugger::kAttached);
  // gdb carries on with its commands after it has failed to attach.
  if (mark == std::string_view::npos || output.contains("ptrace: ")) return std::nullopt;
  return output.substr(mark);
}

std::string format_stacks(const std::string& program, const std::vector<Stack>& stacks) {
  const std::string frames = summarize_stacks(stacks);
  if (frames.empty())
    return format_missing_stack(program, "it has no symbols; it may be stripped, or a script");
  return std::format("stack of {}:\n{}", program, frames);
}

// The programs that we started ourselves are known on every system.
std::map<os::ProcessId, std::string> list_running_programs(const process::TestedPrograms& tested,
                                                           const std::list<process::Job>& jobs) {
  std::map<os::ProcessId, std::string> running;
  for (const auto& [id, path] : os::list_descendants()) {
    for (const auto& [name, program] : tested.by_name) {
      if (os::find_real_path(program.path) == path) running.emplace(id, name);
    }
  }
  for (const auto& job : jobs) {
    for (std::size_t stage = 0; stage < job.request.stages.size(); ++stage) {
      const std::string& name = job.request.stages[stage].tested_name;
      const os::Process& process = job.pipeline->processes[stage];
      const auto is_same = [&name](const auto& entry) { return entry.second == name; };
      // Behind a wrapper that is still there, the program itself is the one to look at.
      const bool is_found_below = !running.contains(process.id) && std::ranges::any_of(running, is_same);
      if (!name.empty() && !process.exit && (!is_found_below || tested.by_name.at(name).wrapper.empty()))
        running[process.id] = name;
    }
  }
  return running;
}

}  // namespace

std::string format_missing_stack(const std::string& program, const std::string& reason) {
  return std::format("no stack of {}: {}\n", program, reason);
}

std::optional<std::string> find_backtrace_obstacle(const process::TestedPrograms& tested,
                                                   const std::string& program) {
  if (tested.platform.is_windows()) return format_missing_stack(program, "stacks are not taken on Windows");
  if (tested.platform != Platform::get_host()) return format_missing_stack(program, "it runs in an emulator");
  if (!Debugger::find()) return format_missing_stack(program, "there is no gdb or lldb on PATH");
  return std::nullopt;
}

std::string capture_running_stacks(os::Supervisor& supervisor, const process::TestedPrograms& tested,
                                   const std::list<process::Job>& jobs, Clock::duration timeout) {
  const auto running = list_running_programs(tested, jobs);
  if (running.empty()) return "";
  if (auto obstacle = find_backtrace_obstacle(tested, running.begin()->second)) return *std::move(obstacle);
  if (timeout <= Clock::duration())
    return format_missing_stack(running.begin()->second, "the time for stacks is used up");
  const auto end = Clock::now() + timeout;
  const auto debugger = Debugger::find();
  std::string text;
  const Outcome outcome = try_run([&] {
    std::vector<std::pair<std::string, std::shared_ptr<const os::Pipeline>>> runs;
    for (const auto& [id, name] : running) {
      if (debugger && runs.size() < kMaxProcesses)
        runs.emplace_back(name, supervisor.start(debugger->plan_thread_backtraces(id)));
    }
    for (const auto& [name, run] : runs) {
      while (!run->has_exited && Clock::now() < end) supervisor.process_events(end);
      const auto stacks = parse_backtrace(get_output_after_attach(*run).value_or(""));
      text += stacks.empty() && debugger
                  ? format_missing_stack(name, describe_debugger_error(*debugger, *run))
                  : format_stacks(name, stacks);
      supervisor.kill_pipeline(*run);
    }
    if (const std::size_t more = running.size() - runs.size(); more > 0)
      text += std::format("[... {} ...]\n", format_count(more, "more process", "more processes"));
  });
  return outcome.has_passed()
             ? text
             : text + format_missing_stack(running.begin()->second, outcome.diagnostic.reason);
}

bool CrashMonitor::poll() {
  progress_.stack = find_stack();
  return progress_.stack.has_value();
}

std::optional<std::string> CrashMonitor::find_stack() {
  const Outcome started = try_run([this] {
    while (const auto paused = interception_.find_next_paused())
      attachments_.push_back(
          {.process = paused->id, .debugger = supervisor_.start(debugger_.plan_crash_backtrace(paused->id))});
  });
  if (!started.has_passed()) return format_missing_stack(program_, started.diagnostic.reason);
  progress_.has_paused |= !attachments_.empty();
  for (auto attachment = attachments_.begin(); attachment != attachments_.end();) {
    const auto output = get_output_after_attach(*attachment->debugger);
    progress_.has_attached |= output.has_value();
    if (output && !std::exchange(attachment->is_resumed, true)) interception_.resume(attachment->process);
    if (!attachment->debugger->has_exited) {
      ++attachment;
      continue;
    }
    if (!output)
      return format_missing_stack(program_, describe_debugger_error(debugger_, *attachment->debugger));
    auto stacks = parse_backtrace(*output);
    if (!stacks.empty()) return format_stacks(program_, {std::move(stacks.back())});
    attachment = attachments_.erase(attachment);
  }
  return std::nullopt;
}

}  // namespace cliscript::debug
