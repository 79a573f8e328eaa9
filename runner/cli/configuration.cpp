#include "cli/configuration.h"

#include <algorithm>
#include <array>
#include <utility>

#include <format>
#include <map>
#include <ranges>
#include "base/quoting.h"
#include "base/strings.h"
#include "cli/rerun.h"
#include "commands/table.h"
#include "engine/globs.h"
#include "engine/scope.h"
#include "engine/write_policy.h"
#include "os/detached.h"
#include "os/file_trees.h"
#include "os/paths.h"
#include "os/programs.h"
#include "process/programs.h"

namespace cliscript::cli {
namespace {

using engine::Settings;

// Calls `apply` with each value of the option `name`, and prefixes any error message with that name.
void for_each_value(const Options& options, const std::string& name,
                    const std::function<void(const std::string&)>& apply) {
  for (const auto& value : options.get_all(name)) {
    Outcome outcome = try_run([&] { apply(value); });
    if (outcome.has_passed()) continue;
    outcome.kind = Outcome::Kind::script_error;
    outcome.diagnostic.reason.insert(0, std::format("--{}: ", name));
    throw Abort(std::move(outcome));
  }
}

struct Assignment {
  explicit Assignment(const std::string& text) : name(text.substr(0, text.find('='))) {
    if (name.empty()) throw_script_error("{} does not start with a name", quote(text));
    if (name.size() < text.size()) value = text.substr(name.size() + 1);
  }
  std::string name;
  std::optional<std::string> value;
};

std::vector<std::string> split_cmake_list(std::string_view list) {
  std::vector<std::string> items(1);
  while (!list.empty()) {
    if (take_prefix(list, "\\;")) {
      items.back() += ';';
    } else if (take_prefix(list, ";")) {
      items.emplace_back();
    } else {
      items.back() += list.front();
      list.remove_prefix(1);
    }
  }
  std::erase(items, "");
  return items;
}

// The items of a CMake list that have the form NAME=VALUE.
std::vector<Assignment> parse_assignments(std::string_view list) {
  std::vector<Assignment> assignments;
  for (const auto& item : split_cmake_list(list)) {
    if (const std::size_t equals = item.find('='); equals != std::string::npos && equals > 0)
      assignments.emplace_back(item);
  }
  return assignments;
}

bool runs_nothing(const Options& options) {
  return options.has("check") || options.has("list") || options.has("lsp") || options.has("migrate");
}

std::string resolve_from_current_directory(const std::string& path) {
  return os::make_absolute(os::get_current_directory(), path);
}

void require_plain_name(const std::string& name) {
  if (os::has_separator(name) || name == "." || name == "..")
    throw_script_error("a program's name cannot be a path; write NAME={}", name);
}

void add_program(Settings& settings, const Assignment& program) {
  require_plain_name(program.name);
  const std::string variable = process::get_program_variable(program.name);
  const std::string given =
      program.value ? *program.value : os::get_environment_variable(variable).value_or("");
  if (given.empty())
    throw_script_error("{} has no path: set {}, or write {}=PATH", program.name, variable, program.name);
  const std::string path = resolve_from_current_directory(given);
  const auto found = process::find_executable(path, process::get_runner_search_path());
  if (!found && os::get_file_info(path).kind == os::FileKind::missing) {
    throw_script_error("{} is not built: {} does not exist; build it first", program.name, path);
  }
  if (!found) throw_script_error("{} is not an executable file: {}", program.name, path);
  settings.programs.by_name[program.name] = {.path = *found};
  // The variable belongs to the first program whose own name maps to it, and not to an alias or to --env
  // NAME.
  const auto shares_variable = [&](const auto& entry) {
    return process::get_program_variable(entry.first) == variable;
  };
  if (!program.value || std::ranges::count_if(settings.programs.by_name, shares_variable) == 1)
    settings.passed.emplace_back(variable, *found);
}

// Splits NAME=VALUE, and gives the program of that name with the value.
std::pair<process::Program&, std::string> parse_program_assignment(Settings& settings,
                                                                   const std::string& given) {
  const Assignment assignment(given);
  const auto program = settings.programs.by_name.find(assignment.name);
  if (program == settings.programs.by_name.end())
    throw_script_error("there is no --program named {}", quote(assignment.name));
  return {program->second, assignment.value.value_or("")};
}

// A program's own name wins over an alias, and an empty alias is none. An alias of two files runs neither.
void add_aliases(const Options& options, Settings& settings) {
  using NamesByPath = std::map<std::string, std::string>;
  std::map<std::string, NamesByPath> programs_by_alias;
  for_each_value(options, "alias", [&](const std::string& value) {
    const auto [program, alias] = parse_program_assignment(settings, value);
    if (alias.empty()) return;
    require_plain_name(alias);
    if (settings.programs.by_name.try_emplace(alias, program).second || programs_by_alias.contains(alias))
      programs_by_alias[alias].try_emplace(program.path, Assignment(value).name);
  });
  for (const auto& [alias, programs] : programs_by_alias) {
    if (programs.size() == 1) continue;
    const auto names = programs | std::views::values;
    settings.programs.by_name.erase(alias);
    settings.programs.errors_by_ambiguous_name[alias] =
        std::format("the program name {} is ambiguous: write {}", quote(alias),
                    join(std::vector<std::string>(names.begin(), names.end()), " or "));
  }
}

void add_programs(const Options& options, Settings& settings) {
  if (runs_nothing(options)) {
    for_each_value(options, "program",
                   [&](const std::string& value) { settings.programs.by_name[Assignment(value).name] = {}; });
    add_aliases(options, settings);
    return;
  }
  for_each_value(options, "program",
                 [&](const std::string& value) { add_program(settings, Assignment(value)); });
  for (auto& [name, program] : settings.programs.by_name) program.wrapper = options.get_all("launcher");
  for_each_value(options, "wrap", [&](const std::string& value) {
    const auto [program, list] = parse_program_assignment(settings, value);
    for (auto& word : split_cmake_list(list)) program.wrapper.push_back(std::move(word));
  });
  for (auto& [name, program] : settings.programs.by_name) {
    if (program.wrapper.empty()) continue;
    auto path = process::find_program(program.wrapper.front(), os::get_current_directory(),
                                      process::get_runner_search_path());
    // As for add_test(), it may also lie in the directory where the test runs.
    if (!path)
      path = process::find_executable(resolve_from_current_directory(program.wrapper.front()),
                                      process::get_runner_search_path());
    if (!path)
      throw_script_error("the launcher {} of {} was not found", quote(program.wrapper.front()), name);
    program.wrapper.front() = *path;
  }
  add_aliases(options, settings);
  for_each_value(options, "dll", [&](const std::string& list) {
    for (const auto& library : split_cmake_list(list))
      settings.programs.libraries.push_back(resolve_from_current_directory(library));
  });
}

void configure_confinement(const Options& options, Settings& settings) {
  settings.is_unconfined = options.has("unconfined");
  if (runs_nothing(options)) return;
  for_each_value(options, "writable", [&](const std::string& name) {
    settings.writable_directories.push_back(
        engine::resolve_writable_directory(os::get_current_directory(), name));
  });
  const auto build_tree = options.get_last("build-tree");
  settings.build_trees = build_tree ? std::vector{resolve_from_current_directory(*build_tree)}
                                    : engine::find_build_trees(settings.programs);
}

void configure_suite(const Options& options, Settings& settings) {
  const auto read_path = [&options](const std::string& name, std::string& destination) {
    for_each_value(options, name, [&](const std::string& path) {
      if (!os::supports_detached_processes() && !runs_nothing(options))
        throw_script_error("it is not supported on Windows; use --setup and --teardown");
      if (options.has("record")) throw_script_error("it cannot be combined with --record; use --setup");
      if (os::get_file_info(path).kind != os::FileKind::regular)
        throw_script_error("{} is not a regular file", quote(path));
      destination = path;
    });
  };
  read_path("suite-setup", settings.suite.setup_path);
  read_path("suite-teardown", settings.suite.teardown_path);
}

void add_command_files(Settings& settings, const std::string& directory) {
  constexpr std::string_view kSuffix = ".txtar";
  settings.command_directories.push_back(directory);
  for (const auto& [file, kind] : os::list_directory(directory)) {
    if (!file.ends_with(kSuffix) || kind == os::FileKind::directory) continue;
    const std::string name = file.substr(0, file.size() - kSuffix.size());
    if (const auto* built_in = engine::find_command(settings.commands, name);
        built_in != nullptr && built_in->in_testscript) {
      throw_script_error("{} could never be called: {} is one of testscript's own commands",
                         os::join_path(directory, file), name);
    }
    settings.command_files[name] = os::join_path(directory, file);
  }
}

// A value from outside may be a secret. One that the test's own properties spell out is none.
void pass_through(Settings& settings, const Assignment& variable) {
  const auto value = os::get_environment_variable(variable.name);
  if (!value) return;
  std::erase_if(settings.assigned, [&variable](const auto& entry) { return entry.first == variable.name; });
  settings.passed.emplace_back(variable.name, *value);
  if (value != variable.value) settings.secrets.add(variable.name, *value);
}

// The runner's variables that a pattern such as --env 'OMPI_*' matches, except those that isolate a script.
os::Environment find_matching_variables(const Options& options) {
  os::Environment variables;
  for (const auto& pattern : options.get_all("env")) {
    if (pattern.contains('=') || !pattern.contains('*')) continue;
    std::string glob = os::normalize_case(pattern);
    std::ranges::replace(glob, '*', engine::kAnyText);
    for (const auto& [name, value] : os::get_environment()) {
      if (!name.empty() && engine::match_glob(glob, os::normalize_case(name)) &&
          !engine::is_initial_variable(name))
        variables.emplace_back(name, value);
    }
  }
  return variables;
}

// A pattern replaces no variable that another option or a program defines, so this must follow those.
void add_matching_variables(const Options& options, Settings& settings) {
  for (const auto& variable : find_matching_variables(options)) {
    const auto has_name = [key = os::normalize_case(variable.first)](const auto& entry) {
      return os::normalize_case(entry.first) == key;
    };
    const auto is_program_variable = [&variable](const auto& program) {
      return process::get_program_variable(program.first) == variable.first;
    };
    if (std::ranges::none_of(settings.passed, has_name) &&
        std::ranges::none_of(settings.assigned, has_name) &&
        std::ranges::none_of(settings.programs.by_name, is_program_variable))
      pass_through(settings, Assignment(variable.first));
  }
}

void add_variables(const Options& options, Settings& settings) {
  for_each_value(options, "test-env", [&](const std::string& list) {
    for (const auto& variable : parse_assignments(list)) pass_through(settings, variable);
  });
  for_each_value(options, "env", [&](const std::string& value) {
    const Assignment variable(value);
    if (variable.value) settings.assigned.emplace_back(variable.name, *variable.value);
    if (!variable.value) pass_through(settings, variable);
  });
}

// Outside ctest, the variables that it set are not there, so the rerun line sets them.
void add_test_variables(std::string_view list, const Settings& settings, std::vector<std::string>& words) {
  for (const auto& variable : parse_assignments(list)) {
    const auto value = os::get_environment_variable(variable.name);
    if (value)
      words.push_back(std::format(
          "--env {}", os::quote_for_system_shell(variable.name +
                                                 (settings.secrets.find_in(*value) ? "" : "=" + *value))));
  }
}

// The variables of --test-env and --env. `property_variables` take precedence over the process's environment.
Variables read_call_variables(const Options& options, const Variables& property_variables = Variables()) {
  Variables variables;
  for (const auto& [name, value] : find_matching_variables(options)) variables.set(name, value);
  const auto inherit_variable = [&](const std::string& name) {
    const auto value =
        property_variables.get(name).or_else([&] { return os::get_environment_variable(name); });
    if (value) variables.set(name, *value);
  };
  for_each_value(options, "test-env", [&](const std::string& list) {
    for (const auto& variable : parse_assignments(list)) inherit_variable(variable.name);
  });
  for_each_value(options, "env", [&](const std::string& text) {
    const Assignment variable(text);
    if (variable.value) {
      variables.set(variable.name, *variable.value);
    } else {
      inherit_variable(variable.name);
    }
  });
  return variables;
}

}  // namespace

Variables predict_call_variables(const Options& options) {
  // Of ENVIRONMENT_MODIFICATION, only `set` is applied. --glob-hash detects the effect of these operations.
  constexpr auto kIgnoredOperations = std::to_array<std::string_view>(
      {"reset:", "unset:", "string_append:", "string_prepend:", "path_list_append:", "path_list_prepend:",
       "cmake_list_append:", "cmake_list_prepend:"});
  Variables property_variables;
  for_each_value(options, "test-env", [&](const std::string& list) {
    for (const auto& variable : parse_assignments(list)) {
      const std::string value = variable.value.value_or("");
      if (std::ranges::contains(kIgnoredOperations, value.substr(0, value.find(':') + 1))) continue;
      std::string_view operand = value;
      take_prefix(operand, "set:");
      property_variables.set(variable.name, std::string(operand));
    }
  });
  return read_call_variables(options, property_variables);
}

Configuration make_configuration(const Options& options) {
  Configuration configuration;
  // The arguments precede the environment's entries.
  const auto is_update = [](const Options::Given& given) {
    return given.name == "update" || given.name == "review";
  };
  if (const auto given = std::ranges::find_if(options.given, is_update); given != options.given.end()) {
    configuration.update.emplace().is_change_a_failure =
        given->is_from_environment && os::get_environment_variable("CI") == "true";
    configuration.find_test_name = [options](const report::TestName& test) {
      return find_ctest_name(options, test).value_or(test.format());
    };
  }
  debug::Options& debug = configuration.debug;
  Settings& settings = configuration.settings;
  settings.commands = commands::get_command_table();
  settings.programs.platform = Platform::get_host();
  settings.programs.runner = os::get_invocation_path(options.self);
  settings.require_exec = options.has("require-exec");
  settings.is_updating = configuration.update.has_value();
  settings.keep_going = options.has("continue");
  settings.keep_directory = options.has("keep");

  debug.opens_shell = options.has("shell");
  settings.verbose = options.has("verbose");
  settings.short_run = options.has("short");
  for_each_value(options, "platform", [&](std::string_view value) {
    const std::string_view system = take_until(value, "/");
    settings.programs.platform = Platform::from_names(system, value);
  });
  add_variables(options, settings);
  settings.call_variables = read_call_variables(options);
  for_each_value(options, "debug", [&](const std::string& line) {
    debug.line = parse::parse_integer(line, "a line's number", 0, engine::kAny);
  });
  debug.debugger = options.get_last("debugger");
  if (debug.debugger && !debug.line) debug.line = 0;
  debug.takes_stacks = !options.has("no-stack");
  for_each_value(options, "cond", [&](const std::string& value) {
    const Assignment condition(value);
    settings.conditions[condition.name] =
        parse::parse_integer(condition.value.value_or("1"), "0 or 1", 0, 1) == 1;
  });
  for_each_value(options, "dialect", [&](const std::string& value) {
    const auto dialect = Dialect::find_by_name(value);
    if (!dialect) throw_script_error("{} is neither testscript nor go", quote(value));
    settings.dialect = *dialect;
  });
  for_each_value(options, "timeout",
                 [&](const std::string& value) { settings.timeout = parse::parse_timeout(value); });
  for_each_value(options, "max-output",
                 [&](const std::string& value) { settings.max_output = parse::parse_size(value); });
  for_each_value(options, "setup",
                 [&](const std::string& path) { settings.setup = engine::Script::load(path); });
  for_each_value(options, "teardown",
                 [&](const std::string& path) { settings.teardown = engine::Script::load(path); });
  for_each_value(options, "commands",
                 [&](const std::string& directory) { add_command_files(settings, directory); });
  configure_suite(options, settings);
  add_programs(options, settings);
  add_matching_variables(options, settings);
  configure_confinement(options, settings);
  return configuration;
}

std::string format_rerun_command(const Options& options, const Settings& settings) {
  constexpr auto kOmitted =
      std::to_array<std::string_view>({"skip-code", "jobs", "dashboard", "attachments", "color", "options",
                                       "case", "glob-hash", "suite-entry", "suite-variable", "debug"});
  std::vector<std::string> words{os::quote_for_system_shell(options.self)};
  for (const auto& [name, value, is_from_environment] : options.given) {
    if (std::ranges::contains(kOmitted, name)) continue;
    std::string shown = value.value_or("");
    if (name == "test-env") {
      add_test_variables(shown, settings, words);
      continue;
    }
    if (name == "env" || name == "launcher" || name == "wrap") shown = settings.secrets.redact(shown);
    if (const auto program = settings.programs.by_name.find(shown);
        name == "program" && program != settings.programs.by_name.end()) {
      shown += "=" + program->second.path;
    }
    if ((name == "wrap" || name == "dll") && split_cmake_list(shown.substr(shown.find('=') + 1)).empty())
      continue;
    // The runner alone finds the same directory.
    if (name == "build-tree" && engine::find_build_trees(settings.programs) == settings.build_trees) continue;
    // A target's other names are often empty, or its own name again.
    if (name == "alias" && (shown.ends_with('=') || Assignment(shown).value == Assignment(shown).name))
      continue;
    const std::string word = "--" + name + (value ? " " + os::quote_for_system_shell(shown) : "");
    if (name != "alias" || !std::ranges::contains(words, word)) words.push_back(word);
  }
  return join(words, " ");
}

bool is_coloured(const Options& options) {
  const bool supports_colour = os::is_stdout_terminal() &&
                               os::get_environment_variable("NO_COLOR").value_or("").empty() &&
                               os::get_environment_variable("TERM") != "dumb";
  bool is_enabled = supports_colour;
  for_each_value(options, "color", [&](const std::string& when) {
    if (when != "auto" && when != "always" && when != "never")
      throw_script_error("{} is not auto, always or never", quote(when));
    is_enabled = when == "always" || (when == "auto" && supports_colour);
  });
  return is_enabled;
}

report::ReportOptions make_report_options(const Options& options, const Configuration& configuration) {
  const Settings& settings = configuration.settings;
  report::ReportOptions format;
  format.verbose = settings.verbose;
  format.updating = configuration.update.has_value();
  format.debugging = configuration.debug.line.has_value();
  format.secrets = settings.secrets;
  format.coloured = is_coloured(options);
  if (options.has("dashboard") ||
      !os::get_environment_variable("DASHBOARD_TEST_FROM_CTEST").value_or("").empty()) {
    format.attachments =
        resolve_from_current_directory(options.get_last("attachments").value_or("cliscript-attachments"));
  }
  if (!options.has("record")) format.rerun = format_rerun_command(options, settings);
  format.format_build_rerun = [&options, &settings](const report::TestName& test) {
    return find_rerun_command(options, settings, test);
  };
  return format;
}

unsigned get_job_count(const Options& options) {
  std::size_t count = 0;
  for_each_value(options, "jobs", [&](const std::string& value) {
    count = parse::parse_integer(value, "a number from 1 to 1024", 1, 1024);
  });
  // A shell or a debugger needs the terminal to itself.
  return options.has("shell") || options.has("debug") || options.has("debugger")
             ? 1
             : static_cast<unsigned>(count);
}

int get_skip_code(const Options& options) {
  std::size_t code = 0;
  for_each_value(options, "skip-code", [&](const std::string& value) {
    code = parse::parse_integer(value, "an exit status from 0 to 255", 0, 255);
  });
  return static_cast<int>(code);
}

}  // namespace cliscript::cli
