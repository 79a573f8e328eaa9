#include "os/windows/pipeline_processes.h"

#include <algorithm>
#include <array>

#include "os/windows/exit_status.h"
#include "os/windows/spawn.h"

namespace cliscript::os {
namespace {

using Kind = Stream::Kind;

// Posted by the runner, because Windows does not guarantee the delivery of job messages.
constexpr DWORD kStageExited = 0;
constexpr DWORD kStagePipeCapacity = 64 * 1024;

}  // namespace

PipelineProcesses::PipelineProcesses(const PipelinePlan& plan, const CompletionPort& port, ULONG_PTR key)
    : port_(&port), key_(key), stages_(plan.stages.size()) {
  if (std::ranges::any_of(plan.stages, &SpawnOptions::has_terminal))
    throw ProcessError("there are no terminals for programs on Windows; guard the line with [tty]");
  pipeline_->processes.resize(plan.stages.size());
  job_.associate_port(port, key);
  start_stages(plan);
}

// Returns the stage's end.
Handle PipelineProcesses::connect_stream(const Stream& stream, bool is_input, std::size_t stage,
                                         const PipelinePlan& plan) {
  if (stream.kind == Kind::input_pipe)
    return writer_.emplace(*port_, plan.input, plan.is_interactive).take_child_end();
  if (stream.kind == Kind::null_device || stream.kind == Kind::file)
    return open_redirection(stream, is_input);
  Bytes& destination = stream.kind == Kind::output ? *pipeline_->out : *pipeline_->processes[stage].err;
  return readers_.emplace_back(*port_, *pipeline_, destination, plan.max_output).take_child_end();
}

// All streams are opened first, so that no stage starts if a file is missing.
void PipelineProcesses::start_stages(const PipelinePlan& plan) {
  std::vector<Handle> child_ends;
  std::vector<std::array<HANDLE, 3>> streams;
  HANDLE output = nullptr;
  for (std::size_t index = 0; index < stages_.size(); ++index) {
    const SpawnOptions& options = plan.stages[index];
    HANDLE to_next = nullptr;
    if (index + 1 < stages_.size()) {
      SECURITY_ATTRIBUTES inheritable{sizeof(SECURITY_ATTRIBUTES), nullptr, TRUE};
      HANDLE next_pipe = nullptr;
      check_result(CreatePipe(&next_pipe, &to_next, &inheritable, kStagePipeCapacity) != FALSE,
                   "create a pipe");
      stages_[index].next_pipe.reset(next_pipe);
      child_ends.emplace_back(to_next);
    }
    const auto get_child_end = [&](const Stream& stream, bool is_input) {
      if (stream.kind == Kind::stage_pipe) return is_input ? stages_[index - 1].next_pipe.get() : to_next;
      if (stream.kind == Kind::output && output != nullptr) return output;
      HANDLE end = child_ends.emplace_back(connect_stream(stream, is_input, index, plan)).get();
      if (stream.kind == Kind::output) output = end;
      return end;
    };
    HANDLE in = get_child_end(options.in, true);
    HANDLE out = get_child_end(options.out, false);
    streams.push_back({in, out, options.err == options.out ? out : get_child_end(options.err, false)});
    stages_[index].errors =
        (options.err.kind == Kind::output ? pipeline_->out : pipeline_->processes[index].err).get();
  }
  for (std::size_t index = 0; index < stages_.size(); ++index) {
    Stage& stage = stages_[index];
    stage.process = spawn(plan.stages[index], streams[index], job_);
    pipeline_->processes[index].id = static_cast<ProcessId>(GetProcessId(stage.process.get()));
    HANDLE wait_handle = nullptr;
    check_result(RegisterWaitForSingleObject(&wait_handle, stage.process.get(), post_exit_packet, this,
                                             INFINITE, WT_EXECUTEONLYONCE | WT_EXECUTEINWAITTHREAD) != FALSE,
                 "watch a program");
    stage.exit_wait.reset(wait_handle);
  }
}

void CALLBACK PipelineProcesses::post_exit_packet(void* context, BOOLEAN /*timed_out*/) {
  const auto& self = *static_cast<const PipelineProcesses*>(context);
  self.port_->post(self.key_, kStageExited);
}

void PipelineProcesses::handle_packet(const OVERLAPPED_ENTRY& packet) {
  const DWORD message = packet.dwNumberOfBytesTransferred;
  if (message == JOB_OBJECT_MSG_NEW_PROCESS) {
    // A job message has the process id in lpOverlapped.
    job_.track_process(static_cast<DWORD>(reinterpret_cast<ULONG_PTR>(packet.lpOverlapped)));
  }
  if (!pipeline_->has_running_stage()) return;
  // Crashes of descendants are ignored while a stage runs.
  job_.reap_processes();
  for (std::size_t index = 0; message == kStageExited && index < stages_.size(); ++index) {
    HANDLE process = stages_[index].process.get();
    if (pipeline_->processes[index].exit || WaitForSingleObject(process, 0) != WAIT_OBJECT_0) continue;
    DWORD status = 0;
    check_result(GetExitCodeProcess(process, &status) != FALSE, "get a program's exit status");
    job_.reap_processes();
    record_exit(index, status);
  }
}

void PipelineProcesses::transfer_data() {
  for (auto& reader : readers_) reader.transfer_data();
  if (writer_) writer_->transfer_data();
  terminate_writers_without_reader();
  detect_output_end();
}

void PipelineProcesses::detect_output_end() {
  if (pipeline_->has_exited || pipeline_->has_running_stage()) return;
  pipeline_->has_exited = !pipeline_->waits_for_children() || Clock::now() >= output_deadline_ ||
                          std::ranges::none_of(readers_, &OutputReader::is_open);
}

bool PipelineProcesses::needs_polling() const {
  for (std::size_t index = 0; index + 1 < stages_.size(); ++index) {
    if (stages_[index].next_pipe && pipeline_->processes[index + 1].exit) return true;
  }
  return !pipeline_->has_exited && !pipeline_->has_running_stage();
}

// Windows has no SIGPIPE, and the exit status after a write error is indistinguishable from a real failure.
// The runner therefore keeps the pipe open, and terminates the writer once it writes again or blocks.
void PipelineProcesses::terminate_writers_without_reader() {
  for (std::size_t index = 0; index + 1 < stages_.size(); ++index) {
    Stage& stage = stages_[index];
    if (!stage.next_pipe || !pipeline_->processes[index + 1].exit) continue;
    DWORD unread_size = 0;
    const bool is_open =
        PeekNamedPipe(stage.next_pipe.get(), nullptr, 0, nullptr, &unread_size, nullptr) != FALSE;
    if (!stage.unread_at_reader_exit) stage.unread_at_reader_exit = unread_size;
    const bool is_broken =
        unread_size > stage.unread_at_reader_exit.value_or(0) || unread_size >= kStagePipeCapacity;
    if (is_broken) TerminateProcess(stage.process.get(), kBrokenPipeStatus);
    if (is_broken || !is_open || pipeline_->processes[index].exit) stage.next_pipe.reset();
  }
}

void PipelineProcesses::record_exit(std::size_t stage, DWORD status) {
  for (auto& reader : readers_) reader.drain();
  auto& processes = pipeline_->processes;
  processes[stage].exit = decode_exit_status(status, stages_[stage].errors->view());
  if (pipeline_->has_running_stage()) return;
  writer_.reset();
  output_deadline_ = Clock::now() + kOutputCloseTimeout;
}

void PipelineProcesses::mark_stages_killed() {
  for (std::size_t index = 0; index < stages_.size(); ++index) {
    if (!pipeline_->processes[index].exit) record_exit(index, kKilledStatus);
  }
  pipeline_->has_exited = true;
}

std::optional<ExitStatus> PipelineProcesses::get_orphan_crash() {
  return pipeline_->has_running_stage() ? std::nullopt : job_.reap_processes();
}

bool PipelineProcesses::send_interrupt() const {
  bool is_sent = false;
  for (const auto& process : pipeline_->processes)
    is_sent |=
        !process.exit && GenerateConsoleCtrlEvent(CTRL_BREAK_EVENT, static_cast<DWORD>(process.id)) != FALSE;
  return is_sent;
}

void PipelineProcesses::kill() const {
  for (const auto& stage : stages_) TerminateProcess(stage.process.get(), kKilledStatus);
}

}  // namespace cliscript::os
