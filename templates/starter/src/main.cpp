// eon: a small job scheduler.

#include <fstream>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <utility>

#include "daemon.h"
#include "failure.h"
#include "jobs.h"

namespace {

using Strings = std::vector<std::string>;

constexpr const char* usage = R"(usage:
  eon add --cron SCHEDULE --name NAME -- COMMAND...
  eon import < FILE
  eon ls [--json]
  eon show|log|rm NAME|ID
  eon clear
  eon daemon
)";

std::string quote_json(const std::string& text) {
  std::ostringstream json;
  json << '"' << std::hex << std::setfill('0');
  for (const unsigned char c : text) {
    if (c < ' ' || c == '"' || c == '\\') {
      json << "\\u" << std::setw(4) << static_cast<int>(c);
    } else {
      json << c;
    }
  }
  return json.str() + '"';
}

std::string join(const Strings& words, const std::string& separator) {
  std::string text;
  for (std::size_t i = 0; i < words.size(); ++i) text += (i == 0 ? "" : separator) + words[i];
  return text;
}

void store_job(const Job& job) {
  const std::string id = add_job(job);
  std::cout << "added " << job.name << " as " << id << '\n';
}

void add_from_arguments(const Strings& args) {
  Job job;
  auto arg = args.begin();
  for (; arg != args.end() && *arg != "--"; arg += 2) {
    if (*arg != "--cron" && *arg != "--name") throw Failure(Status::usage, "unknown option '" + *arg + "'");
    if (arg + 1 == args.end()) throw Failure(Status::usage, *arg + " needs a value");
    (*arg == "--cron" ? job.cron : job.name) = arg[1];
  }
  if (args.end() - arg < 2) throw Failure(Status::usage, "the command goes after --");
  job.command.assign(arg + 1, args.end());
  store_job(job);
}

// Each line of the input is NAME SCHEDULE COMMAND..., a comment that starts with #, or blank.
void import_jobs() {
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream words(line);
    Job job;
    if (!(words >> job.name) || job.name.front() == '#') continue;
    words >> job.cron;
    for (std::string word; words >> std::quoted(word);) job.command.push_back(word);
    if (job.command.empty()) throw Failure(Status::failed, "job '" + job.name + "' has no command");
    store_job(job);
  }
}

// Asks about each job in turn. Reading from std::cin flushes the question first.
void clear_jobs() {
  for (const auto& job : load_jobs()) {
    std::cout << "remove " << job.name << "? [y/N] ";
    std::string answer;
    if (!std::getline(std::cin, answer)) throw Failure(Status::failed, "no answer");
    if (answer == "y") remove_job(job);
  }
}

void list_jobs() {
  for (const auto& job : load_jobs()) {
    std::cout << job.name << "  " << job.cron << "  " << join(job.command, " ") << '\n';
  }
}

void list_jobs_as_json() {
  Strings objects;
  for (const auto& job : load_jobs()) {
    Strings command;
    for (const auto& word : job.command) command.push_back(quote_json(word));
    objects.push_back(R"({"name":)" + quote_json(job.name) + R"(,"id":)" + quote_json(job.id) +
                      R"(,"cron":)" + quote_json(job.cron) + R"(,"command":[)" + join(command, ",") + "]}");
  }
  std::cout << R"({"jobs":[)" << join(objects, ",") << "]}\n";
}

void show_job(const Job& job) {
  std::cout << "name:    " << job.name << "\nid:      " << job.id << "\ncron:    " << job.cron
            << "\ncommand: " << join(job.command, " ") << '\n';
}

void print_log(const Job& job) {
  std::ifstream file(get_log_path(job));
  for (std::string line; std::getline(file, line);) std::cout << line << '\n';
}

void run_command(const std::string& command, const Strings& args) {
  if (command == "add") return add_from_arguments(args);
  if (command == "import" && args.empty()) return import_jobs();
  if (command == "ls" && args.empty()) return list_jobs();
  if (command == "ls" && args == Strings{"--json"}) return list_jobs_as_json();
  if (command == "show" && args.size() == 1) return show_job(find_job(args[0]));
  if (command == "log" && args.size() == 1) return print_log(find_job(args[0]));
  if (command == "rm" && args.size() == 1) return remove_job(find_job(args[0]));
  if (command == "clear" && args.empty()) return clear_jobs();
  if (command == "daemon" && args.empty()) return run_daemon();
  throw Failure(Status::usage, "unknown command or wrong arguments");
}

}  // namespace

int main(int argc, char** argv) {
  Status status = Status::ok;
  try {
    if (argc < 2) throw Failure(Status::usage, "no command");
    run_command(argv[1], Strings(argv + 2, argv + argc));
  } catch (const std::exception& error) {
    const auto* failure = dynamic_cast<const Failure*>(&error);
    status = failure != nullptr ? failure->status : Status::failed;
    std::cerr << "eon: " << error.what() << '\n' << (status == Status::usage ? usage : "");
  }
  return std::to_underlying(status);
}
