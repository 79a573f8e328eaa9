#include "daemon.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <iostream>
#include <system_error>
#include <thread>

#include "failure.h"
#include "jobs.h"

namespace fs = std::filesystem;

namespace {

volatile std::sig_atomic_t stop_requested = 0;

int check_result(int result, const std::string& context) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), context);
  return result;
}

int open_for_appending(const fs::path& path) {
  return check_result(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600), path.string());
}

// The lock lasts as long as this process.
void acquire_daemon_lock() {
  fs::create_directories(get_state_directory());
  if (flock(open_for_appending(get_state_directory() / "daemon.lock"), LOCK_EX | LOCK_NB) != 0) {
    throw Failure(Status::daemon_running, "a daemon is already running");
  }
}

bool is_due(const Job& job) {
  std::error_code never_ran;
  const auto last_run = fs::last_write_time(get_log_path(job), never_ran);
  return never_ran || fs::file_time_type::clock::now() - last_run >= parse_period(job.cron);
}

// Returns the exit status, as a shell would give it.
int run_job(Job job) {
  std::vector<char*> arguments;
  arguments.reserve(job.command.size() + 1);
  for (auto& word : job.command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  const int log = open_for_appending(get_log_path(job));
  fs::last_write_time(get_log_path(job), fs::file_time_type::clock::now());
  const pid_t child = check_result(fork(), "fork");
  if (child == 0) {
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    execvp(arguments.front(), arguments.data());
    std::perror(arguments.front());
    _exit(127);
  }
  close(log);
  int status = 0;
  check_result(waitpid(child, &status, 0), "waitpid");
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace

void run_daemon() {
  acquire_daemon_lock();
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { stop_requested = 1; });
  // Each line is flushed, since the reader of a pipe is waiting for it.
  std::cout << "ready\n" << std::flush;
  while (stop_requested == 0) {
    for (const auto& job : load_jobs()) {
      if (!is_due(job)) continue;
      const int status = run_job(job);
      std::cout << "ran " << job.name << ": status " << status << '\n' << std::flush;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  std::cout << "stopped\n" << std::flush;
}
