#include "engine/scope.h"

#include <algorithm>
#include <array>
#include <format>
#include <utility>

#include "base/strings.h"
#include "os/paths.h"
#include "process/programs.h"

namespace cliscript::engine {
namespace {

bool is_inherited(const std::string& name) {
  return os::normalize_case(name) == os::normalize_case("PATH") || name.ends_with("SAN_OPTIONS") ||
         name.ends_with("SAN_SYMBOLIZER_PATH") || name == "GCOV_PREFIX_STRIP" ||
         name == "GCOV_EXIT_AT_ERROR" || name.starts_with("CTEST_RESOURCE_GROUP_");
}

// A relative path in these variables would put the coverage data into the work directory, which is removed.
bool names_coverage_output(const std::string& name) {
  return name == "LLVM_PROFILE_FILE" || name == "GCOV_PREFIX" || name == "GCOV_ERROR_FILE" ||
         name == "GOCOVERDIR";
}

// A relative entry of the loader's search path would resolve in the work directory. The loader itself expands
// an entry such as $ORIGIN or @loader_path.
std::string make_library_path_absolute(std::string_view search_path) {
  std::vector<std::string> entries = split(std::format("{}:", search_path), ':');
  for (auto& entry : entries) {
    if (entry.find_first_of("/$@") != 0 && !entry.empty())
      entry = os::make_absolute(os::get_current_directory(), entry);
  }
  return join(entries, ":");
}

std::string expand_directories(std::string_view value, const Workspace& workspace) {
  std::string result;
  for (std::size_t offset = 0; (offset = value.find('$')) != std::string_view::npos;) {
    result += value.substr(0, offset);
    const auto reference = parse::read_reference(value.substr(offset));
    const std::string_view source = reference ? reference->source : "$";
    if (source == "$WORK" || source == "${WORK}") {
      result += workspace.get_work_directory();
    } else {
      result += source == "$HOME" || source == "${HOME}" ? workspace.get_home_directory() : source;
    }
    value.remove_prefix(offset + source.size());
  }
  return result += value;
}

}  // namespace

bool is_initial_variable(const std::string& name) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"WORK", "PWD", "HOME", "TMPDIR", "TZ", "GIT_CEILING_DIRECTORIES",
                                       "SCRIPT_DIR", "SUITE_DIR", "devnull", "exe"});
  const auto is_same_name = [key = os::normalize_case(name)](std::string_view other) {
    return os::normalize_case(other) == key;
  };
  return is_inherited(name) || names_coverage_output(name) || std::ranges::any_of(kNames, is_same_name) ||
         std::ranges::any_of(os::get_system_variables("", ""), is_same_name,
                             &os::Environment::value_type::first);
}

Scope make_initial_scope(const Settings& settings, const Workspace& workspace,
                         const std::string& script_directory) {
  Variables variables(settings.dialect.unset_is_empty);
  for (const auto& [name, value] : os::get_environment()) {
    if (is_inherited(name)) variables.set(name, value);
    if (names_coverage_output(name) && !value.empty())
      variables.set(name, os::make_absolute(os::get_current_directory(), value));
  }
  for (const auto& [name, value] :
       os::get_system_variables(workspace.get_home_directory(), workspace.get_temp_directory()))
    variables.set(name, name.ends_with("LIBRARY_PATH") ? make_library_path_absolute(value) : value);
  variables.set("WORK", workspace.get_work_directory());
  variables.set("PWD", workspace.get_work_directory());
  variables.set("HOME", workspace.get_home_directory());
  variables.set("TMPDIR", workspace.get_temp_directory());
  variables.set("TZ", "UTC");
  variables.set("GIT_CEILING_DIRECTORIES", workspace.get_root());
  variables.set("SCRIPT_DIR", script_directory);
  variables.set("devnull", os::get_null_device());
  variables.set("exe", settings.programs.platform.is_windows() ? ".exe" : "");
  for (const auto& [name, program] : settings.programs.by_name)
    variables.set(process::get_program_variable(name), program.path);
  for (const auto& [name, value] : settings.passed) variables.set(name, value);
  for (const auto& [name, value] : settings.assigned)
    variables.set(name, expand_directories(value, workspace));
  for (const auto& [name, value, varies] : settings.suite.variables)
    value ? variables.set(name, *value) : variables.unset(name);
  return {.variables = std::move(variables),
          .directory = workspace.get_work_directory(),
          .conditions = {settings.suite.conditions.begin(), settings.suite.conditions.end()}};
}

}  // namespace cliscript::engine
