#pragma once

// Records: the runner's instructions to a launcher, in a file beside the launcher's link.

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "os/process.h"

namespace cliscript::launcher {

struct StubResponse {
  int status = 0;
  std::string out{};
  std::string err{};
  std::string input_path{};  // Unless empty, the stub appends its standard input to this file.

  [[nodiscard]] std::string encode() const;
  static StubResponse decode(std::string_view encoded);
};

struct ProgramLaunch {
  os::SpawnOptions options{};   // Only `command` and `argv0` are used. A prefix launcher has neither.
  bool monitors_ranks = false;  // The wrapper in `options.command` must start a launcher for each MPI rank.
};

struct Record {
  std::string launcher_path;
  std::string directory{};  // The script's private directory.
  os::ProcessId runner_id = 0;
  std::string name{};
  std::variant<ProgramLaunch, StubResponse> action{};
};

// The variable that has the path of the program `name`: "my-tool" gives "MY_TOOL_EXE".
std::string get_program_variable(std::string_view name);

// Follows symbolic links from `path`, since a script may link to a launcher.
std::optional<Record> find_record(std::string path);
std::string get_call_log_path(const std::string& launcher_path);

// Creates the launchers in one script's private directory. Adding a name again replaces its record.
class Launchers {
 public:
  Launchers(std::string directory, std::string runner_path)
      : directory_(std::move(directory)), runner_path_(std::move(runner_path)) {}

  void add_program(const std::string& name, const ProgramLaunch& launch) const;
  void add_stub(const std::string& name, const StubResponse& response) const;
  // Returns the path of a launcher that runs the command in its arguments, and reports it as the program
  // `name`.
  [[nodiscard]] std::string add_prefix_launcher(const std::string& name) const;
  [[nodiscard]] std::string get_path(const std::string& name) const;
  // One line per call of the stub, with the arguments quoted as in a script.
  [[nodiscard]] os::SharedBytes read_stub_calls(const std::string& name) const;

 private:
  void write_record(const std::string& launcher_path, const std::string& name, std::string_view action) const;

  std::string directory_;
  std::string runner_path_;
};

}  // namespace cliscript::launcher
