#include "os/posix/pipeline_processes.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "os/posix/kernel.h"
#include "os/posix/pseudoterminal.h"
#include "os/posix/spawn.h"
#include "os/system.h"

namespace cliscript::os {
namespace {

constexpr std::size_t kMinReadSize = 4096;
constexpr std::size_t kMaxReadSize = std::size_t{1} << 18U;
constexpr std::size_t kDiscardedTailSize = std::size_t{1} << 20U;
constexpr std::chrono::milliseconds kProbeInterval{10};

int get_shared_null_input() {
  static const Descriptor null_device = open_redirection({}, true);
  return null_device.get();
}

bool has_reader(const Descriptor& write_end) {
  pollfd entry{.fd = write_end.get(), .events = 0, .revents = 0};
  return poll(&entry, 1, 0) == 0;
}

}  // namespace

PipelineProcesses::PipelineProcesses(const PipelinePlan& plan, ProcessGroups& groups)
    : max_output_(plan.max_output) {
  pipeline_->processes.resize(plan.stages.size());
  if (std::ranges::any_of(plan.stages, &SpawnOptions::has_terminal)) attach_terminal(plan);
  try {
    start_stages(plan, groups);
  } catch (const std::exception&) {
    for (const auto& process : pipeline_->processes) {
      const auto id = static_cast<pid_t>(process.id);
      if (id <= 0) continue;
      kill(static_cast<pid_t>(-process.group), SIGKILL);
      if (kill(id, SIGKILL) == 0) waitpid(id, nullptr, 0);
    }
    throw;
  }
}

void PipelineProcesses::attach_terminal(const PipelinePlan& plan) {
  Pseudoterminal terminal = open_terminal(plan.size);
  terminal_ = std::move(terminal.slave);
  terminal_writer_.descriptor =
      Descriptor(check_result(fcntl(terminal.master.get(), F_DUPFD_CLOEXEC, 0), "open a terminal"));
  terminal_writer_.stays_open = true;
  terminal_writer_.queue.add(plan.terminal_input);
  if (plan.is_interactive) {
    job_control_pipe_ = make_pipe();
  } else {
    // Ctrl-D is end-of-file only at the start of a line.
    const std::uint64_t size = plan.terminal_input.size();
    const std::size_t count = size == 0 || plan.terminal_input.read_slice(size - 1, 1).view() == "\n" ? 1 : 2;
    terminal_writer_.queue.add(Content::from_bytes(share_bytes(std::string(count, '\4'))));
    end_of_file_echoes_ = echoes_end_of_file() ? count : 0;
  }
  write_input(terminal_writer_);
  // Makes the terminal process the type-ahead now, before the program can change its modes.
  has_unread_input(terminal_);
  readers_.push_back({.descriptor = std::move(terminal.master),
                      .destination = pipeline_->terminal.get(),
                      .is_terminal = true});
}

// Returns the stage's end.
int PipelineProcesses::connect_stream(const Stream& stream, bool is_input, std::size_t stage,
                                      ChildDescriptors& descriptors) {
  using Kind = Stream::Kind;
  if (stream.kind == Kind::terminal) return terminal_.get();
  if (stream.kind == Kind::stage_pipe) return is_input ? descriptors.from_previous : descriptors.to_next;
  if (stream.kind == Kind::null_device && is_input) return get_shared_null_input();
  if (stream.kind == Kind::null_device || stream.kind == Kind::file)
    return descriptors.adopt(open_redirection(stream, is_input));
  if (stream.kind == Kind::output && descriptors.output >= 0) return descriptors.output;
  if (stream.kind == Kind::output)
    return descriptors.output = add_reader({.destination = pipeline_->out.get()}, descriptors);
  if (!is_input) return add_reader({.destination = pipeline_->processes[stage].err.get()}, descriptors);
  Pipe pipe = make_pipe();
  set_nonblocking(pipe.write);
  pipe_writer_.descriptor = std::move(pipe.write);
  return descriptors.adopt(std::move(pipe.read));
}

// Connects `reader` to a new pipe, and returns the stage's end.
int PipelineProcesses::add_reader(OutputReader reader, ChildDescriptors& descriptors) {
  Pipe pipe = make_pipe();
  reader.descriptor = std::move(pipe.read);
  readers_.push_back(std::move(reader));
  return descriptors.adopt(std::move(pipe.write));
}

int PipelineProcesses::connect_stderr(const SpawnOptions& options, int stdout_descriptor, std::size_t stage,
                                      ChildDescriptors& descriptors) {
  if (options.err.kind == Stream::Kind::file && options.err.path == get_null_device())
    return add_reader({.destination = pipeline_->processes[stage].err.get(), .keeps_only_tail = true},
                      descriptors);
  return options.err == options.out ? stdout_descriptor
                                    : connect_stream(options.err, false, stage, descriptors);
}

// All streams are opened first, so that no stage starts if a file is missing.
void PipelineProcesses::start_stages(const PipelinePlan& plan, ProcessGroups& groups) {
  ChildDescriptors descriptors;
  std::vector<ChildSetup> setups;
  for (std::size_t index = 0; index < plan.stages.size(); ++index) {
    const SpawnOptions& stage = plan.stages[index];
    Pipe next_pipe = index + 1 < plan.stages.size() ? make_pipe() : Pipe();
    descriptors.to_next = descriptors.adopt(std::move(next_pipe.write));
    const int in = connect_stream(stage.in, true, index, descriptors);
    const int out = connect_stream(stage.out, false, index, descriptors);
    const int err = connect_stderr(stage, out, index, descriptors);
    if (Descriptor probe =
            next_pipe.read ? reopen_pipe_end(descriptors.to_next, PipeEnd::write) : Descriptor())
      probes_.push_back({.stage = index, .descriptor = std::move(probe)});
    if (stage.has_terminal) terminal_stage_ = index;
    setups.push_back({.standard_streams = {in, out, err},
                      .terminal = stage.has_terminal ? terminal_.get() : -1,
                      .job_control_pipe = stage.has_terminal ? job_control_pipe_.read.get() : -1,
                      .debugger_parent = stage.allows_debugger ? getpid() : 0});
    descriptors.from_previous = descriptors.adopt(std::move(next_pipe.read));
  }
  // Small input is written before the program starts.
  pipe_writer_.stays_open = plan.is_interactive && !terminal_;
  if (pipe_writer_.descriptor) pipe_writer_.queue.add(plan.input);
  write_input(pipe_writer_);
  for (std::size_t index = 0; index < plan.stages.size(); ++index)
    groups.spawn_stage(plan.stages[index], setups[index], pipeline_, index);
  next_probe_time_ = Clock::now() + kProbeInterval;
}

Clock::time_point PipelineProcesses::get_wake_time() const {
  if (!probes_.empty()) return next_probe_time_;
  return pipeline_->has_exited || pipeline_->has_running_stage() ? Clock::time_point::max()
                                                                 : output_deadline_;
}

// A stage may close its output and continue, and its reader must then get end-of-file. An exiting stage
// closes it just before its exit is recorded, so a probe is released only at the second check.
void PipelineProcesses::release_unused_probes() {
  if (probes_.empty() || Clock::now() < next_probe_time_) return;
  next_probe_time_ = Clock::now() + kProbeInterval;
  std::erase_if(probes_, [](const StagePipeProbe& probe) { return probe.is_last_writer; });
  for (auto& probe : probes_) probe.is_last_writer = !is_original_end_open(probe.descriptor, PipeEnd::write);
}

void PipelineProcesses::detect_output_end() {
  if (pipeline_->has_exited || pipeline_->has_running_stage()) return;
  const auto is_captured_pipe = [](const OutputReader& reader) {
    return !reader.is_terminal && !reader.keeps_only_tail;
  };
  pipeline_->has_exited = !pipeline_->waits_for_children() || Clock::now() >= output_deadline_ ||
                          std::ranges::none_of(readers_, is_captured_pipe);
}

// A writer with an empty queue gets a negative descriptor, which poll() ignores.
void PipelineProcesses::add_poll_entries(std::vector<pollfd>& poll_entries) {
  for (const auto& reader : readers_)
    poll_entries.push_back({.fd = reader.descriptor.get(), .events = POLLIN, .revents = 0});
  for (InputWriter* writer : {&pipe_writer_, &terminal_writer_}) {
    if (writer->descriptor)
      poll_entries.push_back({.fd = writer->queue.peek_chunk().empty() ? -1 : writer->descriptor.get(),
                              .events = POLLOUT,
                              .revents = 0});
  }
}

void PipelineProcesses::transfer_data(std::span<const pollfd>& polled) {
  const auto is_next_ready = [&polled] {
    return std::exchange(polled, polled.subspan(1)).front().revents != 0;
  };
  for (auto& reader : readers_) {
    if (is_next_ready()) read_output(reader);
  }
  for (InputWriter* writer : {&pipe_writer_, &terminal_writer_}) {
    if (writer->descriptor && is_next_ready()) write_input(*writer);
  }
  std::erase_if(readers_, [](const OutputReader& reader) { return !reader.descriptor; });
  release_unused_probes();
  detect_output_end();
}

const Process* PipelineProcesses::record_exit(pid_t id, const ExitStatus& exit) {
  auto& processes = pipeline_->processes;
  const auto exited = std::ranges::find_if(
      processes, [id](const Process& process) { return process.id == id && !process.exit; });
  if (exited == processes.end()) return nullptr;
  exited->exit = exit;
  const auto probe = std::ranges::find(probes_, static_cast<std::size_t>(exited - processes.begin()),
                                       &StagePipeProbe::stage);
  if (probe != probes_.end()) {
    exited->had_reader_at_exit = has_reader(probe->descriptor);
    probes_.erase(probe);
  }
  // A child may write indefinitely, so only the pending output is read.
  for (auto& reader : readers_) {
    // FIONREAD is unreliable on a terminal, but its buffer is smaller than kMaxReadSize and reads do not
    // block.
    int pending = static_cast<int>(kMaxReadSize);
    if (!reader.is_terminal)
      check_result(ioctl(reader.descriptor.get(), FIONREAD, &pending), "read a program's output");
    for (std::size_t count = 1; pending > 0 && count > 0; pending -= static_cast<int>(count))
      count = read_output(reader);
  }
  std::erase_if(readers_, [](const OutputReader& reader) { return !reader.descriptor; });
  if (pipeline_->has_running_stage()) return &*exited;
  if (terminal_) read_terminal_modes(terminal_writer_.descriptor, pipeline_->final_terminal_modes);
  job_control_pipe_ = {};
  pipe_writer_ = {};
  terminal_writer_ = {};
  terminal_.close();
  output_deadline_ = Clock::now() + kOutputCloseTimeout;
  detect_output_end();
  return &*exited;
}

void PipelineProcesses::write(const Content& content) {
  InputWriter& writer = terminal_ ? terminal_writer_ : pipe_writer_;
  if (!writer.descriptor || !writer.stays_open) return;
  writer.queue.add(content);
  write_input(writer);
}

void PipelineProcesses::close_input() {
  pipe_writer_.stays_open = false;
  write_input(pipe_writer_);
}

InputState PipelineProcesses::get_input_state() const {
  const InputWriter& writer = terminal_ ? terminal_writer_ : pipe_writer_;
  InputState state{.is_open = writer.descriptor && writer.stays_open,
                   .unwritten = writer.queue.get_pending_size()};
  if (!terminal_) return state;
  read_terminal_modes(writer.descriptor, state);
  state.has_unread_terminal_input = has_unread_input(terminal_) || state.unwritten > 0;
  const Process& process = pipeline_->processes[terminal_stage_];
  state.is_suspended = !process.exit && is_child_stopped(static_cast<pid_t>(process.id));
  return state;
}

void PipelineProcesses::resize(TerminalSize size) const {
  if (terminal_) set_terminal_size(terminal_, size);
}

std::size_t PipelineProcesses::read_output(OutputReader& reader) {
  // Closing the pipe instead of dropping its content would kill a daemon with SIGPIPE.
  const bool is_captured = !pipeline_->has_exited && !pipeline_->has_overflowed;
  Bytes discarded;
  Bytes& destination = is_captured ? *reader.destination : discarded;
  const std::size_t previous_size = destination.size();
  const auto buffer = destination.reserve_tail(
      is_captured ? std::clamp(previous_size, kMinReadSize, kMaxReadSize) : kMaxReadSize / 4);
  const ssize_t count = read(reader.descriptor.get(), buffer.data(), buffer.size());
  if (count <= 0) {
    if (count == 0 || (errno != EAGAIN && errno != EINTR)) reader.descriptor.close();
    return 0;
  }
  const auto received = buffer.first(static_cast<std::size_t>(count));
  destination.commit(reader.is_terminal ? strip_end_of_file_echo(received) : received.size());
  if (previous_size < kMaxReadSize && destination.size() >= kMaxReadSize)
    enlarge_pipe_buffer(reader.descriptor);
  if (reader.keeps_only_tail && destination.size() > 2 * kDiscardedTailSize)
    destination = Bytes(destination.view().substr(destination.size() - kDiscardedTailSize));
  if (is_captured && !reader.keeps_only_tail && destination.size() > max_output_)
    pipeline_->has_overflowed = true;
  return received.size();
}

// The runner typed the end-of-file, not the script, so its echo is not output. Returns the new size.
std::size_t PipelineProcesses::strip_end_of_file_echo(std::span<char> received) {
  constexpr std::string_view kEcho = "^D\b\b";
  for (; end_of_file_echoes_ > 0; --end_of_file_echoes_) {
    const std::size_t index = std::string_view(received.data(), received.size()).find(kEcho);
    if (index == std::string_view::npos) break;
    const auto after = received.subspan(index + kEcho.size());
    std::ranges::copy(after, received.subspan(index).begin());
    received = received.first(received.size() - kEcho.size());
  }
  return received.size();
}

void PipelineProcesses::write_input(InputWriter& writer) {
  if (!writer.descriptor) return;
  const std::string_view chunk = writer.queue.peek_chunk();
  const ssize_t count = chunk.empty() ? 0 : ::write(writer.descriptor.get(), chunk.data(), chunk.size());
  if (count > 0) writer.queue.consume(static_cast<std::size_t>(count));
  const bool has_failed = count < 0 && errno != EAGAIN && errno != EINTR;
  if (has_failed || (!writer.stays_open && writer.queue.peek_chunk().empty())) writer = {};
}

}  // namespace cliscript::os
