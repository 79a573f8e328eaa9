#include "cli/ctest_client.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <format>
#include <nlohmann/json.hpp>
#include <set>
#include <string_view>
#include <utility>

#include "base/numbers.h"
#include "base/strings.h"
#include "cli/ctest_listing.h"
#include "core/outcome.h"
#include "os/file_trees.h"
#include "os/paths.h"
#include "os/system.h"
#include "os/workers.h"

namespace cliscript::cli {
namespace {

// The outermost directories that have a CTestTestfile.cmake. The top has none if only subdirectories call
// enable_testing().
std::set<std::string> find_test_roots(const BuildDirectory& build) {
  const auto has_tests = [](const std::string& directory) {
    return os::get_file_info(os::join_path(directory, "CTestTestfile.cmake")).kind != os::FileKind::missing;
  };
  if (has_tests(build.path)) return {build.path};
  const std::string real_path = os::find_real_path(build.path).value_or(build.path);
  std::set<std::string> roots;
  for (const auto& call : build.manifest.calls) {
    std::string root;
    // The call's files are in CliScriptTests.dir/NUMBER.
    const std::string call_directory = os::get_parent_path(os::get_parent_path(call.directory));
    for (std::string directory = os::find_real_path(call_directory).value_or(real_path);
         directory != real_path && os::is_within(real_path, directory);
         directory = os::get_parent_path(directory)) {
      if (has_tests(directory)) root = directory;
    }
    if (!root.empty()) roots.insert(root);
  }
  if (roots.empty())
    throw_script_error("--build-dir: ctest has no tests in {}; call enable_testing()", build.path);
  return roots;
}

CTestEntry parse_entry(const nlohmann::json& test) {
  using Strings = std::vector<std::string>;
  nlohmann::json values = nlohmann::json::object();
  for (const auto& property : test.value("properties", nlohmann::json::array()))
    values.emplace(property.at("name").get<std::string>(), property.at("value"));
  CTestEntry entry{
      .name = test.at("name").get<std::string>(),
      .command = test.value("command", Strings()),
      .properties = {.runs_alone = values.contains("RUN_SERIAL") || values.contains("RESOURCE_LOCK"),
                     .will_fail = values.value("WILL_FAIL", false),
                     .required_files = values.value("REQUIRED_FILES", Strings())},
      .context = {.working_directory = values.value("WORKING_DIRECTORY", "."),
                  .environment = values.value("ENVIRONMENT", Strings()),
                  .modifications = values.value("ENVIRONMENT_MODIFICATION", Strings())},
      .is_disabled = values.value("DISABLED", false),
      .dependencies = values.value("DEPENDS", Strings()),
      .required_fixtures = values.value("FIXTURES_REQUIRED", Strings()),
      .setup_fixtures = values.value("FIXTURES_SETUP", Strings()),
      .cleanup_fixtures = values.value("FIXTURES_CLEANUP", Strings())};
  if (const std::chrono::duration<double> timeout(values.value("TIMEOUT", 0.0));
      timeout.count() > 0 && timeout < std::chrono::years(1))
    entry.properties.timeout = std::chrono::duration_cast<parse::Duration>(timeout);
  for (const char* name : {"PASS_REGULAR_EXPRESSION", "FAIL_REGULAR_EXPRESSION", "SKIP_REGULAR_EXPRESSION",
                           "TIMEOUT_AFTER_MATCH", "RESOURCE_GROUPS"}) {
    if (values.contains(name)) entry.properties.unsupported_name = name;
  }
  // Settings.cmake passes this value to --skip-code.
  constexpr int kSkipCode = 77;
  if (values.value("SKIP_RETURN_CODE", 0) != kSkipCode)
    entry.properties.unsupported_name = "SKIP_RETURN_CODE";
  return entry;
}

// Returns the program's output, or its error output if it fails.
std::string capture_output(const os::SpawnOptions& options) {
  const auto supervisor = os::Supervisor::create();
  const auto pipeline = supervisor->start({.stages = {options}, .max_output = std::uint64_t{1} << 32U});
  while (!pipeline->has_exited) {
    if (os::get_interrupt_count() > 0) throw_fatal("interrupted");
    supervisor->process_events(os::Clock::now() + std::chrono::seconds(1));
  }
  const os::Process& process = pipeline->processes.front();
  const bool has_passed = process.exit && process.exit->status == 0 && process.exit->signal.empty();
  return std::string(has_passed ? pipeline->out->view() : process.err->view());
}

// Throws a script error with ctest's `output`. If that names a script's line, the error has that location.
[[noreturn]] void throw_listing_error(std::string_view output) {
  Outcome failure = Outcome::create(Outcome::Kind::script_error, "--build-dir: ctest cannot list the tests:");
  Diagnostic& diagnostic = failure.diagnostic;
  while (!output.empty() && !output.starts_with("Call Stack")) {
    const std::string_view line = trim(take_line(output));
    // The thrown error gets its own annotation.
    if (line.empty() || line.starts_with("::error")) continue;
    diagnostic.notes.emplace_back(line);
    std::string_view reason = line;
    if (!take_prefix(reason, "add_cli_script_tests: ")) continue;
    const std::string_view location = take_until(reason, ": ");
    const std::size_t colon = location.rfind(':');
    const auto line_number = to_integer<std::size_t>(location.substr(colon + 1));
    if (colon == std::string_view::npos || !line_number) continue;
    diagnostic = {.trace = {{std::string(location.substr(0, colon)), *line_number}},
                  .reason = std::string(reason)};
  }
  throw Abort(std::move(failure));
}

}  // namespace

CTestClient::CTestClient(const BuildDirectory& build, Listing listing)
    : workspace_("ctest"), command_{build.find_ctest(), "--build-config", build.config} {
  std::string test_code = std::format("set_property(GLOBAL PROPERTY _CLISCRIPT_NESTED_MODE {})\n",
                                      listing == Listing::current ? "current" : "configured");
  std::string custom_code;
  for (const auto& root : find_test_roots(build)) {
    const std::string directory = replace_all(root, std::string(1, os::get_path_separator()), "/");
    test_code += format_cmake_call("subdirs", {directory});
    custom_code += format_cmake_call("include", {directory + "/CTestCustom.cmake", "OPTIONAL"});
  }
  custom_code += "unset(CTEST_CUSTOM_PRE_TEST)\nunset(CTEST_CUSTOM_POST_TEST)\n";
  os::write_file(os::join_path(workspace_.get_work_directory(), "CTestTestfile.cmake"), test_code);
  os::write_file(os::join_path(workspace_.get_work_directory(), "CTestCustom.cmake"), custom_code);
}

os::SpawnOptions CTestClient::make_spawn_options(const std::vector<std::string>& arguments) const {
  os::SpawnOptions options{.command = command_, .directory = workspace_.get_work_directory()};
  options.command.insert(options.command.end(), arguments.begin(), arguments.end());
  for (const auto& [name, value] : os::get_environment())
    options.environment.push_back(std::format("{}={}", name, value));
  return options;
}

std::vector<CTestEntry> CTestClient::list_entries(const std::vector<std::string>& filters) const {
  os::SpawnOptions options = make_spawn_options(filters);
  options.command.emplace_back("--show-only=json-v1");
  std::string output = "interrupted";
  // A Supervisor makes its process adopt all later orphans, the daemons of run_entry() included.
  os::run_in_parallel(
      1, 1,
      [&options](std::size_t /*index*/) {
        std::string text;
        const Outcome outcome = try_run([&] { text = capture_output(options); });
        return outcome.has_passed() ? text : outcome.diagnostic.reason;
      },
      [&output](std::size_t /*index*/, std::string text) { output = std::move(text); });

  // A project's TEST_INCLUDE_FILES may print before the listing, and so does an invalid pattern.
  const std::size_t start = output.starts_with('{') ? 0 : std::min(output.find("\n{"), output.size());
  const auto listing = nlohmann::json::parse(output.substr(start), nullptr, false);
  if (output.substr(0, start).contains("RegularExpression::compile") || !listing.contains("tests"))
    throw_listing_error(std::string_view(output).substr(0, start));
  std::vector<CTestEntry> entries;
  for (const auto& test : listing.at("tests")) entries.push_back(parse_entry(test));
  return entries;
}

CTestClient::RunResult CTestClient::run_entry(const std::string& name) const {
  const std::string report_path = os::join_path(workspace_.get_work_directory(), "report.xml");
  os::write_file(report_path, "");
  os::run_interactively(make_spawn_options({"--quiet", "--fixture-exclude-any", ".*", "--output-junit",
                                            report_path, "--tests-regex", format_name_pattern(name)}));
  const os::Bytes report = os::read_file(report_path);
  const std::string_view header = report.view().substr(0, report.view().find("<system-out>"));
  if (header.contains(" status=\"run\"")) return {.verdict = Verdict::passed, .output = {}};
  if (header.contains("<skipped message=\"SKIP_")) return {.verdict = Verdict::skipped, .output = {}};
  const std::string log_path =
      os::join_path(workspace_.get_work_directory(), "Testing/Temporary/LastTest.log");
  const bool has_log = os::get_file_info(log_path).kind == os::FileKind::regular;
  return {.verdict = Verdict::failed, .output = has_log ? std::string(os::read_file(log_path).view()) : ""};
}

std::string format_name_pattern(const std::string& name) {
  std::string pattern = "^";
  for (const char c : name) {
    if (std::string_view("\\^$.[]*+?()|").contains(c)) pattern += '\\';
    pattern += c;
  }
  return pattern + '$';
}

}  // namespace cliscript::cli
