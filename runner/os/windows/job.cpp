#include "os/windows/job.h"

#include "os/windows/exit_status.h"
#include "os/windows/file_access.h"

namespace cliscript::os {
namespace {

// A crash ends the process at once, with no dialog.
constexpr DWORD kSuppressCrashDialogs = JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;

template <typename Information>
Information query_job(HANDLE job, JOBOBJECTINFOCLASS information_class) {
  Information information{};
  check_result(
      QueryInformationJobObject(job, information_class, &information, sizeof information, nullptr) != FALSE,
      "inspect a job");
  return information;
}

auto query_accounting(HANDLE job) {
  return query_job<JOBOBJECT_BASIC_ACCOUNTING_INFORMATION>(job, JobObjectBasicAccountingInformation);
}

}  // namespace

Job::Job() : handle_(CreateJobObjectW(nullptr, nullptr)) {
  check_result(handle_ != nullptr, "create a job object");
  set_limits(kSuppressCrashDialogs | JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE);
}

void Job::set_limits(DWORD flags) const {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = flags;
  check_result(SetInformationJobObject(get_handle(), JobObjectExtendedLimitInformation, &limits,
                                       sizeof limits) != FALSE,
               "set a job's limits");
}

void Job::associate_port(const CompletionPort& port, ULONG_PTR key) const {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the key is returned as an integer.
  JOBOBJECT_ASSOCIATE_COMPLETION_PORT association{reinterpret_cast<void*>(key), port.get_handle()};
  check_result(SetInformationJobObject(get_handle(), JobObjectAssociateCompletionPortInformation,
                                       &association, sizeof association) != FALSE,
               "watch a job");
}

void Job::kill() const { TerminateJobObject(get_handle(), kKilledStatus); }
void Job::disable_kill_on_close() const { set_limits(kSuppressCrashDialogs); }
bool Job::is_empty() const { return query_accounting(get_handle()).ActiveProcesses == 0; }

Usage Job::get_usage() const {
  const auto accounting = query_accounting(get_handle());
  const FileTicks time(accounting.TotalUserTime.QuadPart + accounting.TotalKernelTime.QuadPart);
  return {.processor_time = std::chrono::duration_cast<std::chrono::microseconds>(time),
          .peak_bytes =
              query_job<JOBOBJECT_EXTENDED_LIMIT_INFORMATION>(get_handle(), JobObjectExtendedLimitInformation)
                  .PeakProcessMemoryUsed};
}

void Job::track_process(DWORD id) {
  Handle process(OpenProcess(PROCESS_QUERY_INFORMATION, FALSE, id));
  // The id may have been reused by an unrelated process.
  BOOL is_member = FALSE;
  if (process && IsProcessInJob(process.get(), get_handle(), &is_member) != FALSE && is_member != FALSE) {
    tracked_processes_.push_back(std::move(process));
  }
}

std::optional<ExitStatus> Job::reap_processes() {
  std::optional<ExitStatus> crash;
  std::erase_if(tracked_processes_, [&crash](const Handle& process) {
    DWORD status = 0;
    GetExitCodeProcess(process.get(), &status);
    if (ExitStatus exit = decode_exit_status(status); !crash && is_crash(exit)) crash = std::move(exit);
    return status != STILL_ACTIVE;
  });
  return crash;
}

}  // namespace cliscript::os
