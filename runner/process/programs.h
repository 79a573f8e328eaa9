#pragma once

// Resolves program names to files.

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/platform.h"
#include "core/variables.h"
#include "launcher/records.h"

namespace cliscript::process {

// A program under test. Its path, and the first word of its wrapper, are absolute.
struct Program {
  std::string path;
  std::vector<std::string> wrapper{};  // The user's launcher and the emulator.
};

// The programs under test of a whole run, by name, and their launch requirements.
struct TestedPrograms {
  std::map<std::string, Program> by_name;
  std::map<std::string, std::string> errors_by_ambiguous_name;  // Aliases that several programs share.
  std::vector<std::string> libraries;
  Platform platform;
  std::string runner;  // Path of the runner's binary, which is also the launcher.

  // The name under which `name`, with or without $exe, is a program under test. Null if it is none.
  [[nodiscard]] const std::string* find_name(std::string_view name) const;
};

using launcher::get_program_variable;

// The executable file that the absolute `path` resolves to.
std::optional<std::string> find_executable(const std::string& path, const Variables& variables);
// Searches the PATH in `variables`, unless `name` has a separator. Relative paths start at `directory`.
std::optional<std::string> find_program(const std::string& name, const std::string& directory,
                                        const Variables& variables);
// The runner's own PATH and PATHEXT.
Variables get_runner_search_path();
// A program that gets the user's terminal needs their TERM, unless the script has set one.
void inherit_terminal_type(Variables& variables);

// The programs and stubs of one script.
class Programs {
 public:
  // Creates launchers for the programs under test in `directory`, and prepends it to PATH. `valgrind_command`
  // is empty without valgrind. With `is_argv0_name`, a program without a wrapper gets only its name as
  // argv[0].
  Programs(const TestedPrograms& tested, std::span<const std::string> valgrind_command,
           const std::string& directory, bool is_argv0_name, Variables& variables);

  struct Found {
    os::SpawnOptions launch;  // Only `command` and `argv0` are set.
    std::string tested_name{};
    std::vector<std::string> notes{};  // Shown on failure, in case another file was intended.
  };
  // Resolves `name`, which may be any program. Throws a fatal outcome if it is not found.
  [[nodiscard]] Found find(const std::string& name, const std::string& current_directory,
                           const Variables& variables) const;

  // Returns `command` with the launchers that insert_prefix_launchers() adds.
  [[nodiscard]] std::vector<std::string> monitor_shell_text(std::span<const std::string> command) const;

  void add_stub(const std::string& name, const launcher::StubResponse& response, Variables& variables);
  [[nodiscard]] bool has_stub(const std::string& name) const { return stubs_.contains(name); }
  [[nodiscard]] const std::map<std::string, launcher::StubResponse>& get_stubs() const { return stubs_; }
  [[nodiscard]] const launcher::Launchers& get_launchers() const { return launchers_; }

 private:
  [[nodiscard]] Found find_tested(const std::string& tested_name) const;
  [[nodiscard]] os::SpawnOptions make_spawn_options(const std::string& name, const Program& program,
                                                    std::span<const std::string> valgrind_command) const;

  const TestedPrograms& tested_;
  std::string directory_;
  bool is_argv0_name_;
  launcher::Launchers launchers_;
  std::map<std::string, launcher::ProgramLaunch> launches_;
  std::map<std::string, launcher::StubResponse> stubs_;
};

}  // namespace cliscript::process
