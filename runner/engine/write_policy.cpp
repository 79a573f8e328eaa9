#include "engine/write_policy.h"

#include <algorithm>
#include <iterator>
#include <set>

#include "base/quoting.h"
#include "base/strings.h"
#include "core/outcome.h"
#include "os/confinement.h"
#include "os/file_trees.h"
#include "os/paths.h"
#include "os/system.h"
#include "parse/sanitizer_text.h"

namespace cliscript::engine {
namespace {

// A directory in which a coverage runtime or Wine creates files.
struct ToolDirectory {
  std::string variable;
  std::string path;  // May be empty or relative.
};

std::vector<ToolDirectory> list_tool_directories(const Variables& variables) {
  std::vector<ToolDirectory> directories;
  for (const auto& entry : variables.get_entries()) {
    std::string_view value = entry;
    const std::string name(take_until(value, "="));
    const auto add_directory = [&](std::string_view path) {
      directories.push_back({.variable = name, .path = std::string(path)});
    };
    if (name == "GCOV_PREFIX" || name == "GOCOVERDIR" || name == "WINEPREFIX") add_directory(value);
    // A directory's name may contain a specifier too, such as %p.
    if (name == "LLVM_PROFILE_FILE") add_directory(value.substr(0, value.rfind('/', value.find('%')) + 1));
    if (name.ends_with("SAN_OPTIONS"))
      std::ranges::for_each(parse::find_sanitizer_option(value, "coverage_dir"), add_directory);
  }
  return directories;
}

// Whether the runner may have to write a tool's output to a path that programs cannot write to.
bool may_forward_files(const Settings& settings, const Variables& variables) {
  const auto names_log = [](std::string_view entry) { return entry.contains("log_path"); };
  return !settings.valgrind.empty() || !list_tool_directories(variables).empty() ||
         std::ranges::any_of(variables.get_entries(), names_log);
}

std::string resolve_if_possible(std::string path) {
  try_run([&path] { path = os::find_real_path(path).value_or(path); });
  return path;
}

// Keeps `directory` read-only if it probably contains sources, and returns whether it did. Its files are then
// forwarded.
bool protect_sources(const ToolDirectory& directory, const Script& script, const Workspace& workspace,
                     Variables& variables, CoverageForwarder& coverage) {
  const auto& [variable, path] = directory;
  const std::string real_path = resolve_if_possible(os::make_absolute("/", path));
  const bool contains_script = os::is_within(real_path, resolve_if_possible(script.get_directory()));
  if (!contains_script && !os::is_within(real_path, os::get_current_directory())) return false;
  // The other tools update existing files, which cannot be forwarded.
  if (variable != "LLVM_PROFILE_FILE" && variable != "GOCOVERDIR") {
    if (!contains_script) return false;
    throw_script_error(
        "{0} names {1}, which contains the script; name a separate directory, or pass --writable {1}",
        variable, path);
  }
  const std::string file_pattern = variables.get(variable).value_or(path).substr(path.size());
  // With %m an existing profile has counts that the runtime would have merged.
  const std::string private_directory =
      coverage.add_destination(workspace.get_root(), real_path, file_pattern.contains('%'));
  variables.set(variable, os::join_path(private_directory, file_pattern));
  return true;
}

}  // namespace

WritablePaths prepare_writable_paths(const Settings& settings, const Script& script,
                                     const Workspace& workspace, Variables& variables,
                                     CoverageForwarder& coverage) {
  std::vector<std::string> paths = resolve_writable_directives(script);
  if (settings.is_unconfined || script.get_directives().is_unconfined || !os::is_confinement_supported())
    return std::nullopt;
  std::ranges::copy(os::get_system_writable_paths(), std::back_inserter(paths));
  std::ranges::copy(settings.writable_directories, std::back_inserter(paths));
  std::ranges::copy(settings.build_trees, std::back_inserter(paths));
  // The script's own directories are below this one or /tmp.
  if (const auto directory = os::get_environment_variable("TMPDIR"); directory && !directory->empty())
    paths.push_back(os::make_absolute(os::get_current_directory(), *directory));
  // A program resolves a relative path in its own working directory.
  const auto is_external = [&workspace](const std::string& path) {
    return os::get_root_length(path) > 0 && !os::is_within(workspace.get_root(), path);
  };
  // If a path cannot be created, the tool that needs it reports the error.
  const auto add_directory = [&paths](const std::string& path) {
    paths.push_back(os::make_absolute("/", path));
    try_run([&paths] { os::make_directories(paths.back()); });
  };
  for (const auto& directory : list_tool_directories(variables)) {
    if (!is_external(directory.path)) continue;
    const std::string real_path = resolve_if_possible(os::make_absolute("/", directory.path));
    const bool is_writable = std::ranges::any_of(paths, [&real_path](const std::string& path) {
      return os::is_within(resolve_if_possible(path), real_path);
    });
    if (is_writable || !protect_sources(directory, script, workspace, variables, coverage))
      add_directory(directory.path);
  }
  if (settings.programs.platform.needs_wine() || variables.get("WINEPREFIX")) {
    if (const std::string directory = os::get_wine_server_directory(); !directory.empty())
      add_directory(directory);
  }
  if (const auto file = variables.get("GCOV_ERROR_FILE"); file && is_external(*file)) {
    paths.push_back(*file);
    try_run([&file] { os::create_file(*file, ""); });
  }
  return paths;
}

std::unique_ptr<os::Supervisor> create_supervisor(const Settings& settings,
                                                  const WritablePaths& writable_paths,
                                                  const Variables& variables) {
  if (!writable_paths) return os::Supervisor::create();
  if (!settings.may_confine_runner || may_forward_files(settings, variables))
    return os::create_confined_supervisor(*writable_paths);
  os::confine_this_process(*writable_paths);
  return os::Supervisor::create();
}

std::string resolve_writable_directory(const std::string& base_directory, const std::string& name) {
  if (name.empty()) throw_script_error("the writable directory's name is empty");
  std::string path = os::make_absolute(base_directory, name);
  if (os::get_file_info(path).kind != os::FileKind::directory)
    throw_script_error("{} is not a directory; create it, or make its parent writable", quote(path));
  return path;
}

std::vector<std::string> resolve_writable_directives(const Script& script) {
  std::vector<std::string> paths;
  for (const auto& [name, line] : script.get_directives().writable_directories) {
    Outcome outcome =
        try_run([&] { paths.push_back(resolve_writable_directory(script.get_directory(), name)); });
    if (outcome.has_passed()) continue;
    outcome.diagnostic.trace = {{.file = script.get_name(), .line = line}};
    throw Abort(std::move(outcome));
  }
  return paths;
}

std::vector<std::string> find_build_trees(const process::TestedPrograms& programs) {
  std::set<std::string> trees;
  for (const auto& [name, program] : programs.by_name) {
    if (program.path.empty()) continue;
    // A program may be a link into its build tree.
    std::string path = os::resolve_symlinks(program.path);
    for (std::string parent; (parent = os::get_parent_path(path)) != path; path = parent) {
      if (os::get_link_info(os::join_path(parent, "CMakeCache.txt")).kind == os::FileKind::missing) continue;
      trees.insert(parent);
      break;
    }
  }
  return {trees.begin(), trees.end()};
}

bool has_own_write_policy(const Script& script) {
  return script.get_directives().is_unconfined || !script.get_directives().writable_directories.empty();
}

bool declares_external_writes(const Settings& settings, const Script& script) {
  return settings.is_unconfined || !settings.writable_directories.empty() || has_own_write_policy(script);
}

bool is_modifiable(const WritablePaths& writable_paths, const std::string& path) {
  if (!writable_paths) return true;
  const std::string target = os::resolve_symlinks(path);
  const std::string parent = os::resolve_symlinks(os::get_parent_path(path));
  return std::ranges::any_of(*writable_paths, [&](const std::string& writable_path) {
    const std::string writable = resolve_if_possible(writable_path);
    return os::is_within(writable, parent) || os::is_within(writable, target) ||
           os::is_within(target, writable);
  });
}

}  // namespace cliscript::engine
