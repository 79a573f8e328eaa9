#include "cli/test_properties.h"

#include <algorithm>
#include <format>
#include <map>
#include <string_view>

#include "base/quoting.h"
#include "base/strings.h"
#include "core/outcome.h"
#include "os/files.h"
#include "os/process.h"
#include "os/system.h"

namespace cliscript::cli {
namespace {

using VariableChanges = std::map<std::string, std::optional<std::string>>;  // Nullopt unsets a variable.

std::optional<std::string> find_changed_value(const VariableChanges& changes, const std::string& name) {
  const auto change = changes.find(name);
  return change == changes.end() ? os::get_environment_variable(name) : change->second;
}

// Applies `operation`, which has the form KIND_append or KIND_prepend, to `value`.
std::string extend_value(const std::string& value, std::string_view operation, std::string_view operand) {
  const std::map<std::string_view, std::string> separators_by_kind{
      {"string", ""}, {"path_list", std::string(1, os::get_list_separator())}, {"cmake_list", ";"}};
  for (const auto& [kind, kind_separator] : separators_by_kind) {
    const std::string separator = value.empty() ? "" : kind_separator;
    if (operation == std::format("{}_append", kind)) return std::format("{}{}{}", value, separator, operand);
    if (operation == std::format("{}_prepend", kind)) return std::format("{}{}{}", operand, separator, value);
  }
  throw_script_error("ENVIRONMENT_MODIFICATION has the unknown operation {}", quote(operation));
}

VariableChanges compute_variable_changes(const TestContext& context) {
  VariableChanges assignments;
  for (std::string_view entry : context.environment) {
    const bool has_value = entry.contains('=');
    const std::string name(take_until(entry, "="));
    if (!name.empty()) assignments[name] = has_value ? std::optional<std::string>(entry) : std::nullopt;
  }
  VariableChanges changes = assignments;
  for (std::string_view operand : context.modifications) {
    const std::string name(take_until(operand, "="));
    if (!operand.contains(':'))
      throw_script_error("ENVIRONMENT_MODIFICATION of {} does not have the form NAME=OPERATION:VALUE", name);
    const std::string_view operation = take_until(operand, ":");
    std::optional<std::string> value;
    if (operation == "set") {
      value = operand;
    } else if (operation == "reset") {
      value = find_changed_value(assignments, name);
    } else if (operation != "unset") {
      value = extend_value(find_changed_value(changes, name).value_or(""), operation, operand);
    }
    changes[name] = value;
  }
  return changes;
}

Result run_expecting_failure(const Configuration& configuration,
                             const std::function<Result(const Configuration&, Observer&)>& run) {
  Observer null_log;
  Result result{.verdict = Verdict::failed};
  try_run([&] { result = run(configuration, null_log); });
  if (os::get_interrupt_count() > 0) throw_fatal("interrupted");
  if (result.verdict == Verdict::passed) throw_fatal("the script passed, but its test has WILL_FAIL");
  if (result.verdict == Verdict::skipped) return result;
  return {.detail = "failed, as WILL_FAIL expects", .elapsed = result.elapsed};
}

}  // namespace

Result run_with_properties(const TestProperties& properties, const Configuration& configuration,
                           Observer& log, const std::function<Result(const Configuration&, Observer&)>& run) {
  for (const auto& path : properties.required_files) {
    if (os::get_file_info(path).kind == os::FileKind::missing)
      throw_fatal("not run: {}, which is in the test's REQUIRED_FILES, does not exist", path);
  }
  Configuration modified = configuration;
  modified.settings.timeout =
      std::min(modified.settings.timeout, properties.timeout.value_or(parse::Duration::max()));
  if (properties.will_fail) {
    modified.update.reset();
    modified.settings.is_updating = false;
  }
  const Result result = properties.will_fail ? run_expecting_failure(modified, run) : run(modified, log);
  if (!properties.unsupported_name.empty()) {
    throw_script_error("the script {}, but only ctest can apply the test's {}; run ctest for its verdict",
                       result.verdict >= Verdict::failed ? "failed" : "did not fail",
                       properties.unsupported_name);
  }
  return result;
}

void run_in_context(const TestContext& context, const std::function<void()>& action) {
  const std::string saved_directory = os::get_current_directory();
  VariableChanges saved_variables;
  const Outcome outcome = try_run([&] {
    for (const auto& [name, value] : compute_variable_changes(context)) {
      saved_variables.emplace(name, os::get_environment_variable(name));
      os::set_environment_variable(name, value);
    }
    os::set_current_directory(context.working_directory);
    action();
  });
  for (const auto& [name, value] : saved_variables) os::set_environment_variable(name, value);
  os::set_current_directory(saved_directory);
  if (!outcome.has_passed()) throw Abort(outcome);
}

}  // namespace cliscript::cli
