#pragma once

// Sanitizers and valgrind write their reports to files in the script's private directory. No exit status,
// wrapper or redirection can mask a file, and no program output can be mistaken for one.

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/outcome.h"
#include "core/variables.h"
#include "os/content.h"

namespace cliscript::process {

// RealtimeSanitizer, TypeSanitizer up to LLVM 22 and UBSan's minimal runtime write their reports to standard
// error alone. So does any runtime that fails before it has read log_path.
std::optional<Outcome> find_report_in_stderr(const os::Content& stderr_content);

// The logs of one script.
class DefectLogs {
 public:
  // The paths that the user or ctest configured for the logs. Either may be empty.
  struct Destinations {
    std::string sanitizer{};
    std::string valgrind{};
  };

  // `valgrind_command` is the valgrind command line that started the runner, or empty.
  DefectLogs(std::string directory, const std::vector<std::string>& valgrind_command);

  // Must be called before each program starts, since the script may have changed `variables`.
  void configure(Variables& variables, const std::string& current_directory);
  // The command prefix for a program under test; empty without valgrind.
  [[nodiscard]] const std::vector<std::string>& get_valgrind_command() const { return valgrind_command_; }

  // The first new report in the files `names`. Skips an incomplete report unless `all_exited`.
  std::optional<Outcome> find_new_report(std::span<const std::string> names, bool all_exited);
  // A sanitizer that cannot open its log prints only that error, to stderr.
  [[nodiscard]] std::optional<Outcome> find_report_in_output(std::string_view output) const;
  // Memory that is still reachable when a signal terminates a process is not a defect.
  void record_signal();
  [[nodiscard]] const Destinations& get_destinations() const { return destinations_; }
  // An empty member of `destinations` changes nothing.
  void override_destinations(const Destinations& destinations);
  // Copies the logs to their destinations.
  void forward_logs() const;

 private:
  [[nodiscard]] std::vector<std::string> list_log_names() const;

  std::string directory_;
  std::vector<std::string> valgrind_command_;
  Destinations destinations_;
  std::set<std::string> reported_logs_;
  std::map<std::string, std::size_t> size_at_signal_;
};

}  // namespace cliscript::process
