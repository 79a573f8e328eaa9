#include "jobs.h"

#include <algorithm>
#include <cstdlib>
#include <format>
#include <fstream>
#include <iomanip>
#include <random>

#include "failure.h"

namespace fs = std::filesystem;

namespace {

fs::path get_jobs_directory() { return get_state_directory() / "jobs"; }

std::string generate_id() { return std::format("{:08x}", std::random_device()()); }

bool is_valid_name(const std::string& name) {
  return !name.empty() &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") == std::string::npos;
}

}  // namespace

fs::path get_state_directory() {
  const char* home = std::getenv("HOME");
  if (home == nullptr || *home == '\0') throw Failure(Status::failed, "HOME is not set");
  return fs::path(home) / ".eon";
}

fs::path get_log_path(const Job& job) { return get_state_directory() / (job.name + ".log"); }

std::chrono::hours parse_period(const std::string& cron) {
  if (cron == "@hourly") return std::chrono::hours(1);
  if (cron == "@daily") return std::chrono::days(1);
  if (cron == "@weekly") return std::chrono::weeks(1);
  throw Failure(Status::usage, "unknown schedule '" + cron + "': use @hourly, @daily or @weekly");
}

std::string add_job(const Job& job) {
  if (!is_valid_name(job.name)) {
    throw Failure(Status::usage, "bad name '" + job.name + "': use a-z, 0-9, - and _");
  }
  parse_period(job.cron);  // Rejects an unknown schedule.
  const fs::path path = get_jobs_directory() / job.name;
  if (fs::exists(path)) throw Failure(Status::job_exists, "job '" + job.name + "' already exists");

  // Written to a temporary file and then renamed, so that the daemon never reads half a job.
  fs::create_directories(get_jobs_directory());
  std::string id = generate_id();
  const fs::path temporary_path = get_state_directory() / (id + ".new");
  std::ofstream file(temporary_path);
  file << id << ' ' << job.cron;
  for (const auto& word : job.command) file << ' ' << std::quoted(word);
  file.close();
  if (!file) throw Failure(Status::failed, "cannot write " + temporary_path.string());
  fs::rename(temporary_path, path);
  return id;
}

void remove_job(const Job& job) {
  fs::remove(get_jobs_directory() / job.name);
  fs::remove(get_log_path(job));
}

std::vector<Job> load_jobs() {
  std::vector<Job> jobs;
  if (!fs::exists(get_jobs_directory())) return jobs;
  for (const auto& entry : fs::directory_iterator(get_jobs_directory())) {
    std::ifstream file(entry.path());
    if (!file && !fs::exists(entry.path())) continue;  // Removed just now.
    Job job;
    job.name = entry.path().filename().string();
    file >> job.id >> job.cron;
    for (std::string word; file >> std::quoted(word);) job.command.push_back(word);
    if (job.command.empty()) throw Failure(Status::failed, "cannot read " + entry.path().string());
    jobs.push_back(job);
  }
  std::ranges::sort(jobs, {}, &Job::name);
  return jobs;
}

Job find_job(const std::string& name_or_id) {
  for (const auto& job : load_jobs()) {
    if (job.name == name_or_id || job.id == name_or_id) return job;
  }
  throw Failure(Status::no_such_job, "no job '" + name_or_id + "'");
}
