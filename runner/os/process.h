#pragma once

// Process execution, implemented in posix/ and windows/.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "os/bytes.h"
#include "os/content.h"

namespace cliscript::os {

using Clock = std::chrono::steady_clock;
using ProcessId = long;

// A program could not be started, or this system does not support the operation.
struct ProcessError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The source or destination of a standard stream.
struct Stream {
  enum class Kind {
    null_device,  // /dev/null or NUL.
    file,         // The file at `path`, opened directly.
    terminal,     // The pipeline's terminal.
    stage_pipe,   // A direct pipe from the previous stage or to the next one.
    input_pipe,   // A pipe that receives PipelinePlan::input.
    output,       // Captured in Pipeline::out.
    errors,       // Captured in Process::err.
  };
  Kind kind = Kind::null_device;
  std::string path{};
  bool appends = false;

  // If stdout and stderr compare equal, they share one descriptor.
  bool operator==(const Stream&) const = default;
};

struct SpawnOptions {
  std::vector<std::string> command{};      // The program's absolute path comes first.
  std::string argv0{};                     // Overrides argv[0] unless empty.
  std::vector<std::string> environment{};  // Each is NAME=VALUE.
  std::string directory{};
  Stream in{};
  Stream out{.kind = Stream::Kind::output};
  Stream err{.kind = Stream::Kind::errors};
  bool has_terminal = false;  // Has the controlling terminal; at most one stage.
  // On POSIX systems, a file that exists but cannot be executed gives a shell's status, 126 or 127.
  bool allows_exec_failure = false;
  bool allows_debugger = false;  // The runner's children may attach despite ptrace_scope.
};

struct TerminalSize {
  int columns = 80;
  int rows = 24;
};

// Programs that start together, and their input.
struct PipelinePlan {
  std::vector<SpawnOptions> stages{};
  Content input{};           // Written to the `input_pipe` stream.
  Content terminal_input{};  // Written to the terminal.
  // Keeps the terminal, or else the input pipe, open for Supervisor::write(). If false, both receive
  // end-of-file after their content.
  bool is_interactive = false;
  TerminalSize size{};
  std::uint64_t max_output = 0;
};

struct ExitStatus {
  int status = 0;
  // The terminating signal without "SIG", or empty. A Windows crash maps to the closest signal.
  std::string signal{};
  // The system's description of the signal or crash, such as "Segmentation fault".
  std::string description{};
  // The dynamic loader failed; `description` has the cause.
  bool never_started = false;
};

struct Process {
  ProcessId id = 0;
  ProcessId group = 0;  // The process group that it started in, on systems that have groups.
  // If stderr is redirected to the null device, POSIX systems keep its tail here to detect a panic.
  std::shared_ptr<Bytes> err = std::make_shared<Bytes>();
  std::optional<ExitStatus> exit{};
  bool had_reader_at_exit = false;  // The pipe to the next stage is known to have been open.
};

// The input of an interactive pipeline.
struct InputState {
  bool is_open = false;
  std::uint64_t unwritten = 0;
  bool terminal_echoes = false;
  bool terminal_is_raw = false;     // Non-canonical mode: input is not line-buffered.
  std::size_t max_line_length = 0;  // Canonical mode discards the rest of a longer line.
  bool has_unread_terminal_input = false;
  bool is_suspended = false;  // A signal has stopped the stage that has the terminal.
};

// The state of a started PipelinePlan. It changes only during calls to its Supervisor.
struct Pipeline {
  std::vector<Process> processes;  // One per stage.
  std::shared_ptr<Bytes> out = std::make_shared<Bytes>();
  std::shared_ptr<Bytes> terminal = std::make_shared<Bytes>();
  // Every stage has exited, and the output pipes have closed or kOutputCloseTimeout has expired. Later output
  // of descendants is discarded.
  bool has_exited = false;
  bool has_overflowed = false;      // A stream exceeded max_output; further output is discarded.
  InputState final_terminal_modes;  // Set when the last stage exits.

  [[nodiscard]] bool has_running_stage() const {
    return std::ranges::any_of(processes, [](const Process& process) { return !process.exit; });
  }
  // Whether the stages' children may still complete the output, which is truncated anyway after a signal.
  [[nodiscard]] bool waits_for_children() const {
    return std::ranges::all_of(processes, [](const Process& process) {
      return process.exit && (process.exit->signal.empty() || process.exit->signal == "PIPE");
    });
  }
};

constexpr std::chrono::milliseconds kOutputCloseTimeout{500};

// Receives the `tag` that a process gave to hand_off_process(), once its parent has reaped it.
using ExitHandler = std::function<void(std::string_view tag, const ExitStatus& exit)>;

struct Usage {
  std::chrono::microseconds processor_time{};
  std::uint64_t peak_bytes = 0;  // The maximum over individual processes.
};

// Owns the processes of one script and their descendants, and terminates them on destruction. I/O progresses
// only while the caller calls process_events().
class Supervisor {
 public:
  static std::unique_ptr<Supervisor> create();
  Supervisor() = default;
  virtual ~Supervisor() = default;
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;

  // Throws FileError or ProcessError, and then no stage is left running.
  virtual std::shared_ptr<const Pipeline> start(const PipelinePlan& plan) = 0;
  // Serves hand_off_process() and hand_off_input() at `socket_path`, on systems that support them.
  virtual void accept_handoffs(const std::string& socket_path, ExitHandler on_exit) = 0;
  // Transfers I/O and records exits. Returns after any progress, on an interrupt, or at `deadline`.
  virtual void process_events(Clock::time_point deadline) = 0;

  // Writes to the terminal if there is one, and otherwise to the input pipe. Queues instead of blocking. Does
  // nothing once the input is closed.
  virtual void write(const Pipeline& pipeline, const Content& content) = 0;
  // Closes the input pipe once the queued data is written.
  virtual void close_input(const Pipeline& pipeline) = 0;
  virtual InputState get_input_state(const Pipeline& pipeline) = 0;
  virtual void resize(const Pipeline& pipeline, TerminalSize size) = 0;

  // Sends one of kSignalNames to each running stage, but not to its children; CONT also reaches those that
  // Ctrl-Z has stopped. Throws ProcessError if the system does not support `signal`.
  virtual void send_signal(const Pipeline& pipeline, std::string_view signal) = 0;
  // Kills the stages and their children, and returns once the pipeline has ended.
  virtual void kill_pipeline(const Pipeline& pipeline) = 0;
  // Sends INT to all remaining processes, including daemons, and KILL after `grace_period`. Returns once all
  // have exited, each with the signal "INT" or "KILL" or with an exit status.
  virtual void stop_all(Clock::duration grace_period) = 0;

  // The first crash of an orphaned descendant, on systems that report it.
  [[nodiscard]] virtual std::optional<ExitStatus> get_orphan_crash() const = 0;
  [[nodiscard]] virtual Usage get_usage() const = 0;
};

// The number of termination requests received (INT, TERM, HUP, QUIT, Ctrl-C).
int get_interrupt_count();

// Runs a program on the runner's standard streams and waits for it. A file in `options.in` replaces stdin.
void run_interactively(const SpawnOptions& options);

struct RunningProgram {
  ProcessId id;
  std::string path;
};
// Empty on systems that cannot enumerate descendants.
std::vector<RunningProgram> list_descendants();

}  // namespace cliscript::os
