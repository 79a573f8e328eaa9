#pragma once

#include <list>
#include <memory>
#include <optional>
#include <vector>

#include "os/process.h"
#include "os/windows/completion_port.h"
#include "os/windows/job.h"
#include "os/windows/streams.h"

namespace cliscript::os {

// The started stages of one PipelinePlan, their job object, and the runner's ends of their streams.
class PipelineProcesses {
 public:
  // Posts completion packets for these processes to `port`, with completion key `key`.
  PipelineProcesses(const PipelinePlan& plan, const CompletionPort& port, ULONG_PTR key);
  PipelineProcesses(const PipelineProcesses&) = delete;
  PipelineProcesses& operator=(const PipelineProcesses&) = delete;
  ~PipelineProcesses() = default;

  [[nodiscard]] const std::shared_ptr<Pipeline>& get_pipeline() const { return pipeline_; }
  [[nodiscard]] const Job& get_job() const { return job_; }
  // All stages and their descendants have exited.
  [[nodiscard]] bool is_finished() const { return pipeline_->has_exited && job_.is_empty(); }
  // A stage has outlived its reader, or a child has outlived the stages. No packet announces the next event,
  // so transfer_data() must be polled.
  [[nodiscard]] bool needs_polling() const;

  void handle_packet(const OVERLAPPED_ENTRY& packet);
  void transfer_data();
  // For stages that could not be terminated.
  void mark_stages_killed();
  // A crash, since the last call, among the processes that outlived the stages.
  std::optional<ExitStatus> get_orphan_crash();

  // Null if no stage reads from an input pipe.
  InputWriter* get_writer() { return writer_ ? &*writer_ : nullptr; }
  // Sends Ctrl-Break to each stage's group. Returns false on failure, as when the runner has no console.
  [[nodiscard]] bool send_interrupt() const;
  void kill() const;

 private:
  struct WaitUnregisterer {
    // Also waits for a callback in progress.
    void operator()(HANDLE wait_handle) const {
      static_cast<void>(UnregisterWaitEx(wait_handle, INVALID_HANDLE_VALUE));
    }
  };
  struct Stage {
    Handle process;
    Handle next_pipe;  // The runner's copy of the read end of the pipe to the next stage.
    std::optional<DWORD> unread_at_reader_exit;
    const Bytes* errors = nullptr;
    std::unique_ptr<void, WaitUnregisterer> exit_wait;
  };

  static void CALLBACK post_exit_packet(void* context, BOOLEAN timed_out);
  void start_stages(const PipelinePlan& plan);
  Handle connect_stream(const Stream& stream, bool is_input, std::size_t stage, const PipelinePlan& plan);
  void record_exit(std::size_t stage, DWORD status);
  void terminate_writers_without_reader();
  void detect_output_end();

  const CompletionPort* port_;
  ULONG_PTR key_;
  std::shared_ptr<Pipeline> pipeline_ = std::make_shared<Pipeline>();
  std::list<OutputReader> readers_;
  std::optional<InputWriter> writer_;
  Job job_;
  std::vector<Stage> stages_;
  Clock::time_point output_deadline_;  // Valid once all stages have exited.
};

}  // namespace cliscript::os
