#pragma once

// A suite consists of three kinds of process. The host (host.h) runs the setup, keeps its jobs, and runs the
// teardown. The watchdog (watchdog.h) is the host's parent, and ends it when the suite's owner has ended.
// Clients (suite.h) are the runners that start, use or stop the suite. All communicate through the files of
// one private directory, which the watchdog and the host keep locked.

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "core/events.h"
#include "engine/suite_settings.h"
#include "os/lock.h"

namespace cliscript::suite {

// How often the host and the watchdog look for requests.
constexpr std::chrono::milliseconds kRequestPollInterval{10};
// How often a client looks for an answer.
constexpr std::chrono::milliseconds kAnswerPollInterval{2};

enum class Phase { setup, teardown };

enum class Request {
  teardown,   // The host runs the teardown. The data is the destinations of defect logs.
  interrupt,  // The watchdog ends the host.
  release,    // The watchdog ends the host, removes the directory, and exits.
};

struct PhaseResult {
  Verdict verdict = Verdict::failed;
  std::string data{};  // The encoded scope of a setup that passed, or the reason for a skip.
};

class Rendezvous {
 public:
  explicit Rendezvous(std::string directory) : directory_(std::move(directory)) {}
  // Returns a path that no other suite has. Creates nothing.
  static std::string make_unique_path();
  // Whether the path has the form that make_unique_path() gives. No other directory may be removed.
  [[nodiscard]] bool has_valid_path() const;

  // Creates the directory, which must not exist, and returns its lock.
  [[nodiscard]] os::Lock create() const;
  [[nodiscard]] bool exists() const;
  // Returns the lock if the directory exists, but its watchdog and host have ended.
  [[nodiscard]] os::Lock try_lock() const;
  void remove() const;

  // The file for a phase's live log and report.
  [[nodiscard]] std::string get_log_path(Phase phase) const;
  // The log must be complete by then.
  void write_result(Phase phase, const PhaseResult& result) const;
  [[nodiscard]] std::optional<PhaseResult> read_result(Phase phase) const;

  // A request stays until the directory is removed. Does nothing if that has happened.
  void send_request(Request request, std::string_view data = {}) const;
  // Returns the request's data.
  [[nodiscard]] std::optional<std::string> find_request(Request request) const;

  // Returns the host's answer, or nullopt if it gives none in time.
  [[nodiscard]] std::optional<engine::SuiteStatus> query_status() const;
  // Calls `get_status` only if a client is waiting in query_status().
  void answer_status_queries(const std::function<engine::SuiteStatus()>& get_status) const;

 private:
  [[nodiscard]] std::string get_path(std::string_view name) const;
  [[nodiscard]] std::optional<std::string> read_message(std::string_view name) const;
  void write_message(std::string_view name, std::string_view content) const;

  std::string directory_;
};

}  // namespace cliscript::suite
