#include "process/programs.h"

#include <format>

#include "base/quoting.h"
#include "base/strings.h"
#include "core/outcome.h"
#include "os/file_trees.h"
#include "os/paths.h"
#include "os/programs.h"
#include "os/system.h"
#include "process/indirect_launch.h"
#include "text/similar.h"

namespace cliscript::process {
namespace {

constexpr int kCommandNotFoundStatus = 127;

// Sets `non_executable_path` to the first file called `name` that is not executable.
std::optional<std::string> search_path(const std::string& name, const std::string& directory,
                                       const Variables& variables, std::string& non_executable_path) {
  if (os::has_separator(name)) return find_executable(os::make_absolute(directory, name), variables);
  const std::string path = variables.get("PATH").value_or("");
  const std::string work_directory = variables.get("WORK").value_or(directory);
  for (std::string_view rest = path; !rest.empty();) {
    const std::string_view entry = take_until(rest, std::string{os::get_list_separator()});
    if (entry.empty()) continue;
    const std::string candidate = os::join_path(os::make_absolute(directory, entry), name);
    if (auto found = find_executable(candidate, variables)) return found;
    // Only the script's own files are likely to be intended, and each stat call slows every exec.
    const bool is_script_file =
        !work_directory.empty() && candidate.starts_with(os::get_parent_path(work_directory));
    if (is_script_file && non_executable_path.empty() &&
        os::get_file_info(candidate).kind == os::FileKind::regular)
      non_executable_path = candidate;
  }
  return std::nullopt;
}

// "tool" matches tool, tool.exe and tool.sh.
bool matches_file_name(const std::string& name, const std::string& path) {
  const std::string file_name = os::normalize_case(os::get_base_name(path));
  return os::normalize_case(name) == file_name ||
         os::normalize_case(name) == file_name.substr(0, file_name.rfind('.'));
}

}  // namespace

const std::string* TestedPrograms::find_name(std::string_view name) const {
  const std::string normalized_name = os::normalize_case(name);
  for (const auto& [tested_name, program] : by_name) {
    if (normalized_name == os::normalize_case(tested_name)) return &tested_name;
    if (platform.is_windows() && normalized_name == os::normalize_case(tested_name + ".exe"))
      return &tested_name;
  }
  return nullptr;
}

std::optional<std::string> find_executable(const std::string& path, const Variables& variables) {
  return os::find_executable(path, variables.get("PATHEXT").value_or(""));
}

std::optional<std::string> find_program(const std::string& name, const std::string& directory,
                                        const Variables& variables) {
  std::string non_executable_path;
  return search_path(name, directory, variables, non_executable_path);
}

Variables get_runner_search_path() {
  Variables variables;
  for (const char* name : {"PATH", "PATHEXT"})
    variables.set(name, os::get_environment_variable(name).value_or(""));
  return variables;
}

void inherit_terminal_type(Variables& variables) {
  if (const auto term = os::get_environment_variable("TERM"); term && !variables.get("TERM"))
    variables.set("TERM", *term);
}

Programs::Programs(const TestedPrograms& tested, std::span<const std::string> valgrind_command,
                   const std::string& directory, bool is_argv0_name, Variables& variables)
    : tested_(tested),
      directory_(directory),
      is_argv0_name_(is_argv0_name),
      launchers_(directory, tested.runner) {
  if (tested.by_name.empty()) return;
  const bool needs_wine = tested.platform.needs_wine();
  for (const auto& [name, program] : tested.by_name) {
    const bool monitors_ranks = valgrind_command.empty() && needs_launcher_per_rank(program.wrapper) &&
                                tested.platform == Platform::get_host();
    const auto& launch = launches_[name] = {.options = make_spawn_options(name, program, valgrind_command),
                                            .monitors_ranks = monitors_ranks};
    launchers_.add_program(name, launch);
    // A Windows program finds only files that end in .exe, and cannot wait for our launcher.
    if (needs_wine && !name.ends_with(".exe") && !tested.by_name.contains(name + ".exe"))
      os::make_link(os::join_path(directory, name + ".exe"), program.path);
  }
  // Without a launcher, a program that starts an ambiguous name could find an installed copy.
  for (const auto& [name, error] : tested.errors_by_ambiguous_name) {
    if (tested.find_name(name) == nullptr)
      launchers_.add_stub(name,
                          {.status = kCommandNotFoundStatus, .err = std::format("cliscript: {}\n", error)});
  }
  for (const auto& library : tested.libraries)
    os::copy_file(library, os::join_path(directory, os::get_base_name(library)));
  variables.prepend("PATH", directory, os::get_list_separator());
  if (!needs_wine) return;
  variables.prepend("WINEPATH", directory, ';');
  // Under Wine's debugger a crash can open a dialog, or end with status 0.
  variables.prepend("WINEDLLOVERRIDES", "winedbg.exe=d", ';');
}

os::SpawnOptions Programs::make_spawn_options(const std::string& name, const Program& program,
                                              std::span<const std::string> valgrind_command) const {
  const std::string suffix = tested_.platform.is_windows() && !name.ends_with(".exe") ? ".exe" : "";
  os::SpawnOptions launch = matches_file_name(name, program.path)
                                ? os::SpawnOptions{.command = {program.path}}
                                : os::prepare_renamed_launch(program.path, name + suffix,
                                                             os::join_path(directory_, "script.names"));
  std::vector<std::string> command_prefix = program.wrapper;
  // valgrind directly precedes the program, or it would check the user's launcher. It cannot run inside an
  // emulator.
  const bool is_native = valgrind_command.empty() || tested_.platform == Platform::get_host();
  command_prefix.insert(is_native ? command_prefix.end() : command_prefix.begin(), valgrind_command.begin(),
                        valgrind_command.end());
  if (is_argv0_name_) launch.argv0 = name;
  if (!command_prefix.empty()) launch.argv0.clear();
  launch.command.insert(launch.command.begin(), command_prefix.begin(), command_prefix.end());
  return launch;
}

Programs::Found Programs::find_tested(const std::string& tested_name) const {
  const launcher::ProgramLaunch& launch = launches_.at(tested_name);
  return {.launch = launch.monitors_ranks ? os::SpawnOptions{.command = {launchers_.get_path(tested_name)}}
                                          : launch.options,
          .tested_name = tested_name};
}

Programs::Found Programs::find(const std::string& name, const std::string& current_directory,
                               const Variables& variables) const {
  if (has_stub(name)) return {.launch = {.command = {launchers_.get_path(name)}}};
  if (const std::string* tested_name = tested_.find_name(name)) return find_tested(*tested_name);
  for (const auto& [ambiguous_name, error] : tested_.errors_by_ambiguous_name) {
    if (os::normalize_case(name) == os::normalize_case(ambiguous_name)) throw_script_error("{}", error);
  }
  std::vector<std::string> names;
  std::optional<Found> by_path;
  for (const auto& [tested_name, program] : tested_.by_name) {
    names.push_back(tested_name);
    if (program.path != name || (by_path && !matches_file_name(tested_name, name))) continue;
    by_path = find_tested(tested_name);
    // A path refers to the file itself, regardless of the names registered for it.
    by_path->launch.argv0.clear();
    if (!launches_.at(tested_name).monitors_ranks) by_path->launch.command.back() = name;
  }
  if (by_path) return *std::move(by_path);
  std::string non_executable_path;
  const auto path = search_path(name, current_directory, variables, non_executable_path);
  const std::string hint =
      std::format("hint: {} was skipped, since it is not executable; try chmod 755", non_executable_path);
  if (path) {
    Found found{.launch = {.command = {*path}}};
    if (!os::has_separator(name) && (!names.empty() || !non_executable_path.empty()))
      found.notes.push_back(std::format("{} is {}, not a program under test", name, *path));
    if (!non_executable_path.empty()) found.notes.push_back(hint);
    return found;
  }
  const bool file_exists =
      os::get_file_info(os::make_absolute(current_directory, name)).kind == os::FileKind::regular;
  if (os::has_separator(name) && file_exists)
    throw_fatal("cannot start {0}: it is not executable; try chmod 755 {0}", name);
  if (os::has_separator(name)) throw_fatal("cannot start {}: no such file", name);
  Outcome outcome = Outcome::fatal(
      std::format("the program {} was not found on PATH{}", quote(name),
                  file_exists ? std::format("; write ./{} for the file in the current directory", name)
                              : text::format_suggestion(name, names)));
  if (!non_executable_path.empty()) outcome.diagnostic.notes.push_back(hint);
  throw Abort(std::move(outcome));
}

std::vector<std::string> Programs::monitor_shell_text(std::span<const std::string> command) const {
  if (has_stub(command.front())) return {command.begin(), command.end()};
  return insert_prefix_launchers(
      command, tested_, [this](const std::string& name) { return launchers_.add_prefix_launcher(name); });
}

void Programs::add_stub(const std::string& name, const launcher::StubResponse& response,
                        Variables& variables) {
  if (name.empty() || name.starts_with('.') || os::has_separator(name))
    throw_script_error("{} cannot be a stub's name, which is a program's and not a path", quote(name));
  launchers_.add_stub(name, response);
  stubs_[name] = response;
  variables.prepend("PATH", directory_, os::get_list_separator());
}

}  // namespace cliscript::process
