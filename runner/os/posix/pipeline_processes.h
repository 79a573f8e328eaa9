#pragma once

#include <poll.h>
#include <sys/types.h>

#include <memory>
#include <span>
#include <vector>

#include "os/posix/descriptor.h"
#include "os/posix/process_groups.h"
#include "os/process.h"

namespace cliscript::os {

// The started stages of one PipelinePlan and the runner's ends of their streams. The supervisor polls and
// reaps.
class PipelineProcesses {
 public:
  PipelineProcesses(const PipelinePlan& plan, ProcessGroups& groups);

  [[nodiscard]] const std::shared_ptr<Pipeline>& get_pipeline() const { return pipeline_; }
  // All stages have exited and all output streams have reached end-of-file.
  [[nodiscard]] bool is_finished() const { return pipeline_->has_exited && readers_.empty(); }

  // The time by which transfer_data() must be called even if no entry is ready.
  [[nodiscard]] Clock::time_point get_wake_time() const;
  void add_poll_entries(std::vector<pollfd>& poll_entries);
  // Consumes the entries that add_poll_entries() added from the front of `polled`.
  void transfer_data(std::span<const pollfd>& polled);
  // Returns the stage, or null if no running stage has `id`.
  const Process* record_exit(pid_t id, const ExitStatus& exit);
  // Stops waiting for children that have an output pipe. Requires that all stages have exited.
  void end_capture() { pipeline_->has_exited = true; }

  void write(const Content& content);
  void close_input();
  [[nodiscard]] InputState get_input_state() const;
  void resize(TerminalSize size) const;

 private:
  struct OutputReader {
    Descriptor descriptor{};
    Bytes* destination = nullptr;
    bool is_terminal = false;
    bool keeps_only_tail = false;
  };
  // A second write end of a stage's pipe to the next stage. It delays the reader's end-of-file until the
  // stage's exit is recorded, which shows whether the reader closed the pipe first.
  struct StagePipeProbe {
    std::size_t stage;
    Descriptor descriptor;
    bool is_last_writer = false;
  };
  struct InputWriter {
    Descriptor descriptor{};
    WriteQueue queue{};
    bool stays_open = false;
  };
  // The stages' ends of their streams, open in the runner only until all stages have started.
  struct ChildDescriptors {
    std::vector<Descriptor> owned;
    int output = -1;
    int from_previous = -1;
    int to_next = -1;
    int adopt(Descriptor descriptor) { return owned.emplace_back(std::move(descriptor)).get(); }
  };

  void attach_terminal(const PipelinePlan& plan);
  int connect_stream(const Stream& stream, bool is_input, std::size_t stage, ChildDescriptors& descriptors);
  int add_reader(OutputReader reader, ChildDescriptors& descriptors);
  int connect_stderr(const SpawnOptions& options, int stdout_descriptor, std::size_t stage,
                     ChildDescriptors& descriptors);
  void start_stages(const PipelinePlan& plan, ProcessGroups& groups);
  void release_unused_probes();
  void detect_output_end();
  std::size_t read_output(OutputReader& reader);
  std::size_t strip_end_of_file_echo(std::span<char> received);
  static void write_input(InputWriter& writer);

  std::shared_ptr<Pipeline> pipeline_ = std::make_shared<Pipeline>();
  std::uint64_t max_output_;
  std::vector<OutputReader> readers_;
  std::vector<StagePipeProbe> probes_;
  Clock::time_point next_probe_time_;
  Clock::time_point output_deadline_;  // Valid once all stages have exited.
  InputWriter pipe_writer_;
  InputWriter terminal_writer_;
  // The slave side, kept open so that the terminal survives the stages' opens and closes.
  Descriptor terminal_;
  std::size_t terminal_stage_ = 0;
  Pipe job_control_pipe_;  // Open while an interactive job with a terminal runs.
  std::size_t end_of_file_echoes_ = 0;
};

}  // namespace cliscript::os
