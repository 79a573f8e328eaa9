#include "os/windows/spawn.h"

#include <algorithm>
#include <format>

#include "os/files.h"
#include "os/programs.h"
#include "os/windows/command_line.h"
#include "os/windows/exit_status.h"
#include "os/windows/file_access.h"

namespace cliscript::os {
namespace {

// Restricts what a new process inherits. Without it, it would also get the pipes that another thread is
// making for another script.
class InheritedHandles {
 public:
  explicit InheritedHandles(const std::array<HANDLE, 3>& streams) : handles_(streams.begin(), streams.end()) {
    std::ranges::sort(handles_);
    handles_.erase(std::ranges::unique(handles_).begin(), handles_.end());
    SIZE_T size = 0;
    InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
    memory_.resize(size);
    check_result(InitializeProcThreadAttributeList(get_list(), 1, 0, &size) != FALSE &&
                     UpdateProcThreadAttribute(get_list(), 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                               static_cast<void*>(handles_.data()),
                                               handles_.size() * sizeof(HANDLE), nullptr, nullptr) != FALSE,
                 "pass streams to a program");
  }
  ~InheritedHandles() { DeleteProcThreadAttributeList(get_list()); }
  InheritedHandles(const InheritedHandles&) = delete;
  InheritedHandles& operator=(const InheritedHandles&) = delete;

  LPPROC_THREAD_ATTRIBUTE_LIST get_list() {
    return reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(memory_.data());
  }

 private:
  std::vector<HANDLE> handles_;
  std::vector<char> memory_;
};

// A null or empty member is inherited from this process.
struct StartupOptions {
  std::array<HANDLE, 3> streams{GetStdHandle(STD_INPUT_HANDLE), GetStdHandle(STD_OUTPUT_HANDLE),
                                GetStdHandle(STD_ERROR_HANDLE)};
  std::wstring environment{};
  std::string directory{};
  LPPROC_THREAD_ATTRIBUTE_LIST inherited = nullptr;
  DWORD flags = 0;
};

std::string format_start_error(DWORD error, const StartupOptions& startup) {
  if (!startup.directory.empty() && get_file_info(startup.directory).kind != FileKind::directory) {
    return std::format("the current directory {} does not exist", startup.directory);
  }
  if (error == ERROR_BAD_EXE_FORMAT || error == ERROR_EXE_MACHINE_TYPE_MISMATCH) {
    return "it is not a program for this system";
  }
  return format_system_error(error);
}

Handle create_process(const SpawnOptions& options, StartupOptions startup, const Job& job) {
  auto [program, line] = build_command_line(options.command, options.argv0);
  const std::wstring directory = widen(startup.directory);
  STARTUPINFOEXW startup_info{};
  startup_info.StartupInfo.cb = sizeof startup_info;
  startup_info.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
  startup_info.StartupInfo.hStdInput = startup.streams[0];
  startup_info.StartupInfo.hStdOutput = startup.streams[1];
  startup_info.StartupInfo.hStdError = startup.streams[2];
  startup_info.lpAttributeList = startup.inherited;
  // Suspended, so that it starts nothing before it is in the job.
  const DWORD flags =
      startup.flags | CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT;
  PROCESS_INFORMATION started{};
  const BOOL created =
      CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE, flags,
                     startup.environment.empty() ? nullptr : startup.environment.data(),
                     directory.empty() ? nullptr : directory.c_str(), &startup_info.StartupInfo, &started);
  Handle process(started.hProcess);
  const Handle thread(started.hThread);
  if (created == FALSE || AssignProcessToJobObject(job.get_handle(), process.get()) == FALSE) {
    const DWORD error = GetLastError();
    if (process) TerminateProcess(process.get(), kKilledStatus);
    throw ProcessError(
        std::format("cannot start {}: {}", options.command.front(), format_start_error(error, startup)));
  }
  ResumeThread(thread.get());
  return process;
}

BOOL WINAPI ignore_console_event(DWORD event) {
  return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT ? TRUE : FALSE;
}

ProxyResult run_to_completion(const SpawnOptions& options) {
  const Job job;
  const Handle process = create_process(
      options, {.environment = build_environment_block(options.environment), .directory = options.directory},
      job);
  DWORD status = 0;
  check_result(WaitForSingleObject(process.get(), INFINITE) == WAIT_OBJECT_0 &&
                   GetExitCodeProcess(process.get(), &status) != FALSE,
               "wait for a program");
  job.disable_kill_on_close();
  return {.id = static_cast<ProcessId>(GetProcessId(process.get())),
          .exit = decode_exit_status(status),
          .raw_status = static_cast<int>(status)};
}

}  // namespace

Handle spawn(const SpawnOptions& options, const std::array<HANDLE, 3>& streams, const Job& job) {
  InheritedHandles inherited(streams);
  // With no console to share, each program would open a window for its own.
  const DWORD console = GetConsoleCP() == 0 ? CREATE_NO_WINDOW : 0;
  return create_process(options,
                        {.streams = streams,
                         .environment = build_environment_block(options.environment),
                         .directory = options.directory,
                         .inherited = inherited.get_list(),
                         .flags = console | CREATE_NEW_PROCESS_GROUP},
                        job);
}

Handle open_redirection(const Stream& stream, bool is_input) {
  const std::string path = stream.kind == Stream::Kind::file ? stream.path : "NUL";
  const DWORD write_access = stream.appends ? FILE_GENERIC_WRITE & ~DWORD{FILE_WRITE_DATA} : GENERIC_WRITE;
  Handle file = open_path(path, is_input ? GENERIC_READ : write_access,
                          is_input ? OPEN_EXISTING : OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL);
  const bool truncates = !is_input && !stream.appends && !is_null_device(path);
  if (!file || (truncates && SetEndOfFile(file.get()) == FALSE))
    throw_file_error(is_input ? "read" : "write", path);
  SetHandleInformation(file.get(), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  return file;
}

ProxyResult run_as_proxy(const SpawnOptions& options, ProcessId /*debugger_parent*/) {
  // The program shares the console and receives Ctrl-C directly. The proxy must survive to propagate its
  // status.
  SetConsoleCtrlHandler(ignore_console_event, TRUE);
  return run_to_completion(options);
}

void run_interactively(const SpawnOptions& options) { run_to_completion(options); }

}  // namespace cliscript::os
