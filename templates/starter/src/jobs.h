#pragma once

// The jobs, stored one to a file in $HOME/.eon/jobs.

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

struct Job {
  std::string name;
  std::string id;
  std::string cron;
  std::vector<std::string> command;
};

std::filesystem::path get_state_directory();

// The file with the output of the job's runs. Its modification time is that of the last run.
std::filesystem::path get_log_path(const Job& job);

// The time between two runs on a schedule such as "@hourly".
std::chrono::hours parse_period(const std::string& cron);

// Stores the job under a new random id, and returns that.
std::string add_job(const Job& job);
void remove_job(const Job& job);

// Sorted by name.
std::vector<Job> load_jobs();
Job find_job(const std::string& name_or_id);
