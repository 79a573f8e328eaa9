#include "process/job.h"

#include <algorithm>
#include <format>

#include "base/strings.h"
#include "os/system.h"

namespace cliscript::process {
namespace {

bool is_discarded(const os::Stream& stream) {
  return stream.kind == os::Stream::Kind::file && stream.path == os::get_null_device();
}

}  // namespace

bool ExpectedExit::accepts_start_failure() const {
  return std::ranges::contains(statuses, 126) || std::ranges::contains(statuses, 127);
}

bool JobRequest::has_terminal() const {
  return std::ranges::any_of(plan.stages, &os::SpawnOptions::has_terminal);
}

bool Job::was_sent(const std::string& signal) const { return std::ranges::contains(signals_sent, signal); }

std::string Job::format_title() const {
  if (name && !name->empty()) return std::format("job {}", *name);
  std::vector<std::string> programs;
  programs.reserve(request.stages.size());
  for (const auto& stage : request.stages) programs.push_back(stage.program);
  const std::string command = programs.empty() ? "sleep" : join(programs, " | ");
  return name ? std::format("job {} (line {})", command, trace.front().line) : command;
}

std::string Job::format_stage_title(std::size_t stage) const {
  if (request.stages.size() == 1) return format_title();
  return std::format("{} (stage {} of {})", request.stages[stage].program, stage + 1,
                     name ? format_title() : "the pipeline");
}

os::Content Job::get_stage_stderr(std::size_t stage) const {
  using Kind = os::Stream::Kind;
  const os::Stream& stream = request.plan.stages[stage].err;
  if (stream.kind == Kind::terminal) return os::Content::from_bytes(pipeline->terminal);
  if (stream.kind == Kind::output) return os::Content::from_bytes(pipeline->out);
  if (stream.kind != Kind::file || is_discarded(stream))
    return os::Content::from_bytes(pipeline->processes[stage].err);
  try {
    return os::Content::from_file(stream.path).skip_prefix(request.stages[stage].stderr_file_offset);
  } catch (const os::FileError&) {
    return {};  // The program may have removed the file.
  }
}

std::vector<LiveStream> Job::get_streams() const {
  if (!pipeline) return {};
  const std::string label_suffix = name ? " of " + format_title() : "";
  const bool prints_to_terminal = request.plan.stages.back().out.kind == os::Stream::Kind::terminal;
  const std::string output_label = request.screen_view ? "raw terminal output" : "stdout";
  std::vector<LiveStream> streams{
      {output_label + label_suffix, prints_to_terminal ? pipeline->terminal : pipeline->out}};
  for (std::size_t stage = 0; stage < request.stages.size(); ++stage) {
    if (is_discarded(request.plan.stages[stage].err)) continue;
    streams.push_back(
        {request.stages.size() == 1 ? "stderr" + label_suffix : "stderr of " + format_stage_title(stage),
         pipeline->processes[stage].err});
  }
  if (!prints_to_terminal) streams.push_back({"ttyout" + label_suffix, pipeline->terminal});
  return streams;
}

}  // namespace cliscript::process
