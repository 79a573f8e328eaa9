// Wraps a program under test: `injector --site=SITE ARG...` runs $MUTATION_PROGRAM_<argv[0]'s name>, relays
// its output and status, and records both in $MUTATION_DIRECTORY/SITE.OCCURRENCE/. If the file `plan` in
// $MUTATION_DIRECTORY names this invocation, it injects that fault and creates the file `injected`.

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <format>
#include <fstream>
#include <iostream>
#include <iterator>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>
#include <vector>

extern "C" char** environ;  // NOLINT: POSIX leaves this declaration to the program.

namespace {

namespace fs = std::filesystem;

constexpr int kErrorStatus = 98;
constexpr std::string_view kSiteOption = "--site=";
constexpr std::array kForwardedSignals{SIGHUP, SIGINT, SIGTERM};
// Well below the time for which the runner waits for an output pipe to close.
constexpr std::chrono::milliseconds kLateOutputDelay{20};

volatile std::sig_atomic_t child_id = 0;

// `Injection` in faults.py describes the fields.
struct Plan {
  int descriptor = 0;
  std::size_t offset = 0;
  std::size_t length = 0;
  std::string replacement;
  std::string action = "none";
  int number = 0;
  fs::path path;
  std::string content;
  fs::path marker_path;
};

struct Stream {
  int source = -1;
  int descriptor = 0;
  std::size_t offset = 0;
};

template <typename Result>
Result check_result(Result result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

std::string get_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (value == nullptr) throw std::runtime_error(std::format("{} is not set", name));
  return value;
}

std::string read_file(const fs::path& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

void write_file(const fs::path& path, std::string_view bytes, std::ios::openmode mode = std::ios::app) {
  if (!(std::ofstream(path, mode) << bytes << std::flush)) {
    throw std::runtime_error(std::format("cannot write {}", path.string()));
  }
}

void write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    bytes.remove_prefix(check_result(write(descriptor, bytes.data(), bytes.size()), "write"));
  }
}

fs::path create_record(const fs::path& directory, std::string_view site) {
  for (int occurrence = 0;; ++occurrence) {
    fs::path record = directory / std::format("{}.{}", site, occurrence);
    if (!fs::create_directory(record)) continue;
    std::string variables;
    for (char* const* entry = environ; *entry != nullptr; ++entry) variables.append(*entry).push_back('\0');
    write_file(record / "environment", variables);
    return record;
  }
}

Plan load_plan(const fs::path& directory, const fs::path& record) {
  std::ifstream file(directory / "plan");
  std::string invocation;
  if (!(file >> invocation) || invocation != record.filename()) return {};
  Plan plan{.replacement = read_file(directory / "replacement"),
            .content = read_file(directory / "content"),
            .marker_path = directory / "injected"};
  if (!(file >> plan.descriptor >> plan.offset >> plan.length >> plan.action >> plan.number >> plan.path)) {
    throw std::runtime_error("cannot parse the plan");
  }
  return plan;
}

// One pipe serves both streams if they have one destination, which keeps the order of writes.
bool has_merged_streams() {
  struct stat output{};
  struct stat errors{};
  check_result(fstat(STDOUT_FILENO, &output), "fstat");
  check_result(fstat(STDERR_FILENO, &errors), "fstat");
  return output.st_dev == errors.st_dev && output.st_ino == errors.st_ino;
}

std::vector<Stream> start_program(const std::string& program, char** arguments) {
  std::vector<Stream> streams{{.descriptor = STDOUT_FILENO}};
  if (!has_merged_streams()) streams.push_back({.descriptor = STDERR_FILENO});
  std::vector<int> write_ends;
  for (auto& stream : streams) {
    std::array<int, 2> ends{};
    check_result(pipe(ends.data()), "pipe");
    for (const int end : ends) check_result(fcntl(end, F_SETFD, FD_CLOEXEC), "fcntl");
    stream.source = ends[0];
    write_ends.push_back(ends[1]);
  }
  // The signals stay blocked until their handler knows the child's id.
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : kForwardedSignals) sigaddset(&signals, number);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  child_id = check_result(fork(), "fork");
  if (child_id == 0) {
    sigprocmask(SIG_UNBLOCK, &signals, nullptr);
    dup2(write_ends.front(), STDOUT_FILENO);
    dup2(write_ends.back(), STDERR_FILENO);
    check_result(execv(program.c_str(), arguments), "execv");
  }
  for (const int number : kForwardedSignals) {
    static_cast<void>(std::signal(number, [](int received) { kill(child_id, received); }));
  }
  sigprocmask(SIG_UNBLOCK, &signals, nullptr);
  for (const int end : write_ends) close(end);
  return streams;
}

// Applies the plan's splice to the next `chunk` of `stream`. An empty chunk is the end of the stream.
std::string splice_chunk(const Plan& plan, const Stream& stream, std::string chunk) {
  if (plan.descriptor != stream.descriptor) return chunk;
  const std::size_t end = stream.offset + chunk.size();
  const bool has_start =
      chunk.empty() ? plan.offset == end : plan.offset >= stream.offset && plan.offset < end;
  const std::size_t first = std::clamp(plan.offset, stream.offset, end);
  const std::size_t last = std::clamp(plan.offset + plan.length, stream.offset, end);
  if (has_start && plan.action == "none") write_file(plan.marker_path, "");
  return chunk.replace(first - stream.offset, last - first, has_start ? plan.replacement : "");
}

void relay_output(std::vector<Stream> streams, const Plan& plan, const fs::path& record) {
  while (!streams.empty()) {
    std::vector<pollfd> requests;
    requests.reserve(streams.size());
    for (const auto& stream : streams) requests.push_back({.fd = stream.source, .events = POLLIN});
    if (poll(requests.data(), requests.size(), -1) < 0) continue;
    const auto ready = std::ranges::find_if(requests, &pollfd::revents);
    const auto stream = streams.begin() + (ready - requests.begin());
    std::string chunk(4096, '\0');
    chunk.resize(check_result(read(stream->source, chunk.data(), chunk.size()), "read"));
    write_file(record / std::to_string(stream->descriptor), chunk);
    write_all(stream->descriptor, splice_chunk(plan, *stream, chunk));
    stream->offset += chunk.size();
    if (chunk.empty()) streams.erase(stream);
  }
}

void raise_fatal_signal(int number) {
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  static_cast<void>(std::signal(number, SIG_DFL));
  static_cast<void>(std::raise(number));
}

// Writes to the file that the runtime would: the value of `log_path`, a dot and the process id.
void write_sanitizer_report(const std::string& report) {
  constexpr std::string_view kOption = "log_path=\"";
  const std::string options = get_variable("ASAN_OPTIONS");
  const std::string value = options.substr(options.rfind(kOption)).substr(kOption.size());
  write_file(std::format("{}.{}", value.substr(0, value.find('"')), getpid()), report);
}

void write_late_output(int descriptor, const std::string& content) {
  if (check_result(fork(), "fork") > 0) return;
  std::this_thread::sleep_for(kLateOutputDelay);
  write_all(descriptor, content);
  std::_Exit(0);
}

void disable_echo() {
  termios settings{};
  check_result(tcgetattr(STDOUT_FILENO, &settings), "tcgetattr");
  settings.c_lflag &= ~static_cast<tcflag_t>(ECHO);
  check_result(tcsetattr(STDOUT_FILENO, TCSANOW, &settings), "tcsetattr");
}

// Runs the plan's action, and returns the status to exit with. A failed action ends the injector with
// kErrorStatus.
int run_action(const Plan& plan, int status) {
  if (plan.action == "none") return status;
  const fs::path sibling = plan.path.string() + ".injected";
  if (plan.action == "report") write_sanitizer_report(plan.content);
  if (plan.action == "write-late") write_late_output(plan.number, plan.content);
  if (plan.action == "disable-echo") disable_echo();
  if (plan.action == "overwrite") write_file(plan.path, plan.content, std::ios::trunc);
  if (plan.action == "append") write_file(plan.path, plan.content);
  if (plan.action == "link") fs::create_hard_link(plan.path, sibling);
  if (plan.action == "toggle-mode") {
    fs::permissions(plan.path, fs::status(plan.path).permissions() ^ static_cast<fs::perms>(plan.number));
  }
  if (plan.action == "replace-by-symlink") {
    fs::rename(plan.path, sibling);
    fs::create_symlink(sibling.filename(), plan.path);
  }
  write_file(plan.marker_path, "");
  if (plan.action == "raise") raise_fatal_signal(plan.number);
  return plan.action == "exit" ? plan.number : status;
}

int run_wrapped(int argc, char** argv) {
  const std::string program = get_variable("MUTATION_PROGRAM_" + fs::path(argv[0]).filename().string());
  const std::string_view option = argc > 1 ? argv[1] : "";
  if (!option.starts_with(kSiteOption)) return check_result(execv(program.c_str(), argv), "execv");
  const fs::path directory = get_variable("MUTATION_DIRECTORY");
  const fs::path record = create_record(directory, option.substr(kSiteOption.size()));
  const Plan plan = load_plan(directory, record);
  argv[1] = argv[0];
  relay_output(start_program(program, argv + 1), plan, record);
  int status = 0;
  check_result(waitpid(child_id, &status, 0), "waitpid");
  if (WIFSIGNALED(status)) raise_fatal_signal(WTERMSIG(status));
  write_file(record / "status", std::to_string(WEXITSTATUS(status)));
  return run_action(plan, WEXITSTATUS(status));
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run_wrapped(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "injector: " << error.what() << '\n';
    return kErrorStatus;
  }
}
