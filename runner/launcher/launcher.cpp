#include "launcher/launcher.h"

#include <exception>
#include <format>
#include <map>
#include <ranges>
#include <span>
#include <stdexcept>

#include "base/strings.h"
#include "launcher/interception.h"
#include "launcher/launch_key.h"
#include "launcher/records.h"
#include "launcher/reports.h"
#include "launcher/sanitizer_options.h"
#include "os/file_trees.h"
#include "os/paths.h"
#include "os/programs.h"
#include "os/system.h"
#include "parse/words.h"

namespace cliscript::launcher {
namespace {

using Arguments = std::span<const std::string>;

// First argument of a launcher that the program's wrapper started.
constexpr std::string_view kInsideWrapperFlag = "--cliscript-inside-wrapper";
constexpr int kCannotStartStatus = 126;

// A failure to write a report must not change the exit status that the launcher's parent receives.
void ignore_errors(const auto& action) {
  try {
    action();
  } catch (const std::exception&) {
    return;
  }
}

int run_stub(const Record& record, const StubResponse& response, Arguments arguments) {
  std::vector<std::string> words;
  // A script word cannot contain a newline, and the call log has one line per call.
  for (const auto& argument : arguments)
    words.push_back(parse::quote_word(replace_all(argument, "\n", "\\n")));
  os::append_file(get_call_log_path(record.launcher_path), join(words, " ") + "\n");
  if (!response.input_path.empty())
    os::copy_all(os::open_stream("-"), os::open_for_writing(response.input_path, true));
  os::write_output(response.out);
  os::write_error(response.err);
  os::hand_off_input(get_handoff_socket_path(record.directory));
  return response.status;
}

// The NAME=VALUE entries of this process's environment, with `overrides` applied.
std::vector<std::string> make_environment(const SanitizerOptions& overrides) {
  std::map<std::string, std::string> entries;
  const auto add_variables = [&entries](const auto& variables) {
    for (const auto& [name, value] : variables) {
      if (!name.empty()) entries[os::normalize_case(name)] = std::format("{}={}", name, value);
    }
  };
  add_variables(os::get_environment());
  add_variables(overrides.variables);
  return entries | std::views::values | std::ranges::to<std::vector>();
}

// Whether the parent chose an argv[0] other than the launcher's name, as `exec -a` does.
bool is_custom_argv0(const Record& record, const std::string& argv0) {
  const std::string name = os::normalize_case(os::get_base_name(argv0));
  return name != os::normalize_case(os::get_base_name(record.launcher_path)) &&
         name != os::normalize_case(record.name);
}

int run_program(const Record& record, const ProgramLaunch& program, const std::string& argv0,
                Arguments arguments) {
  if (os::is_only_process_under_valgrind())
    throw std::runtime_error(
        std::format("valgrind would check only its launcher; write ${} instead of the name",
                    get_program_variable(record.name)));
  os::SpawnOptions options = program.options;
  if (options.command.empty()) {
    if (arguments.empty()) throw std::runtime_error("the variable with its path is empty");
    // The script may have set the variable to a name that is found on PATH.
    const bool is_path = os::has_separator(arguments.front());
    options.command = {is_path ? arguments.front() : "/usr/bin/env"};
    arguments = arguments.subspan(is_path ? 1 : 0);
  }
  const bool is_inside_wrapper = !arguments.empty() && arguments.front() == kInsideWrapperFlag;
  if (is_inside_wrapper) {
    arguments = arguments.subspan(1);
    options = {.command = {options.command.back()}};
  }
  const bool is_wrapped = options.command.size() > 1;
  const std::string key = make_exact_key(record.name, arguments, record.directory);
  const std::size_t program_index = options.command.size() - 1;
  if (!is_wrapped && is_custom_argv0(record, argv0)) options.argv0 = argv0;
  options.command.insert(options.command.end(), arguments.begin(), arguments.end());
  const SanitizerOptions sanitizers = make_sanitizer_options(
      os::get_environment_variable, record.directory, os::find_real_path(".").value_or(record.directory));
  options.environment = make_environment(sanitizers);
  // A wrapper may fork, and the debugger must attach to the program itself, so the wrapper starts a second
  // launcher.
  const bool defers_interception = is_wrapped && is_watched_for_crash(record.directory, key);
  if (!defers_interception) exec_if_intercepted(record.directory, record.runner_id, key, options);
  if (defers_interception || (is_wrapped && program.monitors_ranks)) {
    options.command[program_index] = kInsideWrapperFlag;
    options.command.insert(std::next(options.command.begin(), static_cast<std::ptrdiff_t>(program_index)),
                           record.launcher_path);
  }

  const Launch launch{.program = record.name,
                      .key = key,
                      .group = os::get_process_group_id(),
                      .is_wrapped = is_wrapped,
                      .is_inside_wrapper = is_inside_wrapper};
  // A log for the parent must be copied before the parent sees the exit, which requires the proxy.
  if (!sanitizers.user_log_path &&
      os::hand_off_process(get_handoff_socket_path(record.directory), encode_launch(launch))) {
    os::allow_debugger(record.runner_id);
    os::replace_process(options);
  }
  const os::ProxyResult result = os::run_as_proxy(options, record.runner_id);
  ignore_errors([&] {
    if (const auto report = make_report(launch, result.exit)) write_report(record.directory, *report);
    if (sanitizers.user_log_path)
      forward_sanitizer_log(record.directory, std::to_string(result.id), *sanitizers.user_log_path);
  });
  return os::propagate_exit_status(result);
}

}  // namespace

std::optional<int> run_if_launcher(const std::vector<std::string>& arguments) {
  const auto record = find_record(os::get_invocation_path(arguments.front()));
  if (!record) return std::nullopt;
  const Arguments program_arguments = std::span(arguments).subspan(1);
  try {
    if (const auto* response = std::get_if<StubResponse>(&record->action))
      return run_stub(*record, *response, program_arguments);
    return run_program(*record, std::get<ProgramLaunch>(record->action), arguments.front(),
                       program_arguments);
  } catch (const std::exception& error) {
    os::write_error(std::format("{}: {}\n", record->name, error.what()));
    ignore_errors([&] {
      write_report(record->directory,
                   {.launch = {.program = record->name, .group = os::get_process_group_id()},
                    .exit = {.description = error.what(), .never_started = true}});
    });
    return kCannotStartStatus;
  }
}

}  // namespace cliscript::launcher
