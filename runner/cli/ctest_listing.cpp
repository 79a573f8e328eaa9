#include "cli/ctest_listing.h"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <format>
#include <initializer_list>
#include <optional>
#include <ranges>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/strings.h"
#include "cli/configuration.h"
#include "cli/discovery.h"
#include "cli/manifest.h"
#include "cli/options.h"
#include "core/outcome.h"
#include "engine/cases.h"
#include "engine/script.h"
#include "os/file_trees.h"
#include "os/system.h"
#include "parse/directives.h"
#include "parse/quantities.h"
#include "report/github.h"
#include "report/summary.h"

namespace cliscript::cli {
namespace {

// The number of tests that have each name, in the whole project.
using TestNameCounts = std::unordered_map<std::string, std::size_t>;

// Returns a space and then one CMake argument, whose value is exactly `value`.
std::string format_cmake_argument(std::string_view value) {
  std::string code = " \"";
  for (const char c : value) {
    if (c == '\\' || c == '"' || c == '$' || c == '@') code += '\\';
    // CMake would drop a carriage return before a line break.
    code += c == '\r' ? std::string_view("\\r") : std::string_view(&c, 1);
  }
  return code + '"';
}

// Repeats `property` for each item, since ctest appends them. In one list, a `[` would join the later items.
std::string format_list_property(std::string_view property, const std::vector<std::string>& items) {
  std::string code;
  for (const auto& item : items)
    code += std::format(" {}{}", property, format_cmake_argument(replace_all(item, ";", "\\;")));
  return code;
}

struct FoundScript {
  std::string test;
  std::string path;
};

constexpr std::string_view kScriptRemedy = "correct that script, or add it to EXCLUDE";

// Generates the code for one call.
class CallListing {
 public:
  CallListing(const ManifestCall& call, TestNameCounts& name_counts)
      : call_(call), name_counts_(name_counts) {
    record_failure("EXTRA_ARGS", "correct the arguments", [this] { add_tests(); });
  }

  // Is empty if ctest can use the configured tests as they are.
  [[nodiscard]] std::string format_code() const {
    if (before_code_.empty() && after_code_.empty() && errors_.empty()) return "";
    const std::string before_code =
        errors_.empty() ? before_code_ : format_cmake_call("_cliscript_fail", {join(errors_, "\n")});
    return format_cmake_call("_cliscript_store_listing", {call_.directory, before_code, after_code_});
  }

 private:
  // Runs `action`, and records its failure as an error about `keyword` that ends with `remedy`.
  template <typename Action>
  void record_failure(std::string_view keyword, std::string_view remedy, const Action& action) {
    Outcome outcome = try_run(action);
    if (outcome.has_passed()) return;
    const Diagnostic& diagnostic = outcome.explain();
    const std::string cause = diagnostic.trace.empty()
                                  ? report::escape_workflow_commands(diagnostic.reason + '\n')
                                  : report::format_error(diagnostic);
    errors_.push_back(std::format("{}  ctest cannot list the tests of {}: {}", cause, keyword, remedy));
  }

  void add_tests() {
    const Options options = read_options({"cliscript", "--options", call_.options_path});
    is_update_ = options.has("update");
    variables_ = predict_call_variables(options);
    if (const auto timeout = options.get_last("timeout")) timeout_ = parse::parse_timeout(*timeout);
    add_suite_entries(options);

    const std::vector<FoundScript> found_scripts = search_directories(options);
    // A rejected entry may be a configured script too, and must not be reported twice.
    if (!errors_.empty()) return;
    std::unordered_set<std::string_view> existing_scripts;
    for (const auto& script : found_scripts) existing_scripts.insert(script.path);
    const std::unordered_set<std::string_view> explicit_scripts(call_.explicit_scripts.begin(),
                                                                call_.explicit_scripts.end());

    // The configured tests, each with its script. That is empty if the script was removed.
    std::unordered_map<std::string_view, std::string_view> scripts_by_test;
    for (const auto& [test, path] : std::views::zip(call_.configured_tests, call_.configured_scripts)) {
      const bool is_explicit = explicit_scripts.contains(path);
      record_failure(is_explicit ? "SCRIPTS" : "DIRECTORY", kScriptRemedy, [&] {
        scripts_by_test[test] = path;
        if (name_counts_[test] > 1) reject_duplicate_name(path, test);
        // The test of a removed script fails when it runs, until the next build drops it.
        const bool is_removed = !is_explicit && !existing_scripts.contains(path) &&
                                os::get_link_info(path).kind == os::FileKind::missing;
        if (is_removed) {
          scripts_by_test[test] = {};
        } else {
          apply_directives(test, path);
        }
      });
    }

    for (const auto& [test, path] : found_scripts) {
      const auto configured = scripts_by_test.find(test);
      const bool is_configured = configured != scripts_by_test.end();
      if (is_configured && configured->second == path) continue;
      record_failure("DIRECTORY", kScriptRemedy, [&] {
        // If the script has replaced a removed one, the failing test of that one gets its labels.
        if (!is_configured || !configured->second.empty()) {
          reserve_name(path, test);
          after_code_ += format_cmake_call("_cliscript_add_test", {test, path});
        }
        apply_directives(test, path);
      });
    }
  }

  void add_suite_entries(const Options& options) {
    for (const std::string entry : {"suite-setup", "suite-teardown"}) {
      const auto path = options.get_last(entry);
      const std::string test = call_.test_prefix + entry + call_.test_suffix;
      // A script from EXTRA_ARGS has no entry.
      if (!path || !options.has("suite-variable")) continue;
      record_failure("SUITE_SETUP and SUITE_TEARDOWN", "correct that script", [&] {
        if (name_counts_[test] > 1) reject_duplicate_name(*path, test);
        apply_directives(test, *path);
      });
    }
  }

  std::vector<FoundScript> search_directories(const Options& options) {
    std::vector<FoundScript> scripts;
    record_failure("DIRECTORY", "correct that path, or add it to EXCLUDE", [&] {
      const SupportFiles support_files(options, call_.search_directories);
      for (const auto& directory : call_.search_directories) {
        const ExclusionFilter is_excluded = make_exclusion_filter(call_, directory);
        for (const auto& name : find_script_names(directory, support_files, is_excluded))
          scripts.push_back(
              {.test = call_.format_test_name(name), .path = std::format("{}/{}", directory, name)});
      }
    });
    return scripts;
  }

  // ctest applies properties by name, so two tests of one name would get each other's.
  [[noreturn]] static void reject_duplicate_name(const std::string& path, const std::string& test) {
    throw_script_error(
        "{}: another script, case or add_test() has the same test name \"{}\"; rename one, or change "
        "TEST_PREFIX",
        path, test);
  }

  void reserve_name(const std::string& path, const std::string& test) {
    if (++name_counts_[test] > 1) reject_duplicate_name(path, test);
  }

  void apply_directives(const std::string& test, const std::string& path) {
    // Outside an update, the configured TIMEOUT is already right.
    if (timeout_ && is_update_) set_properties(test, format_timeout_property(*timeout_));
    // open_file() rejects a FIFO, which could block ctest forever.
    const os::Bytes content = os::read_all(os::open_file(path), engine::Script::kMaxSize);
    // Most scripts have no directive, and parsing them would delay each start of ctest.
    if (!parse::may_have_directives(content.view())) return;
    const engine::Script script(path, std::string(content.view()));
    const parse::Directives& directives = script.get_directives();
    std::string properties = format_list_property("LABELS", directives.labels) +
                             format_list_property("RESOURCE_LOCK", directives.locks) +
                             format_list_property("FIXTURES_REQUIRED", directives.fixtures);
    if (directives.processor_count) properties += std::format(" PROCESSORS {}", *directives.processor_count);
    if (directives.serial) properties += " RUN_SERIAL TRUE";
    if (directives.timeout) properties += format_timeout_property(*directives.timeout);
    if (!properties.empty()) set_properties(test, properties);
    if (!directives.axes.empty()) declare_table(test, script);
  }

  void set_properties(const std::string& test, const std::string& properties) {
    after_code_ +=
        std::format("set_tests_properties({} PROPERTIES{})\n", format_cmake_argument(test), properties);
  }

  // ctest's timeout leaves the runner time for the teardown and its report. An update runs a script up to
  // three times, each with the whole `timeout`, and must not be killed in between.
  [[nodiscard]] std::string format_timeout_property(parse::Duration timeout) const {
    const auto run_timeout = std::chrono::ceil<std::chrono::seconds>(timeout) + std::chrono::seconds(10);
    return std::format(" TIMEOUT {}", run_timeout.count() * (is_update_ ? 3 : 1));
  }

  void declare_table(const std::string& test, const engine::Script& script) {
    const std::string stem = test.substr(0, test.size() - call_.test_suffix.size()) + '/';
    std::string cases;
    for (const auto& table_case : engine::list_cases(script, variables_)) {
      reserve_name(script.get_path(), stem + table_case.name + call_.test_suffix);
      cases += format_cmake_argument(table_case.name);
    }
    before_code_ += format_cmake_call("_cliscript_declare_table", {test, stem, call_.test_suffix, cases,
                                                                   engine::hash_globs(script, variables_)});
  }

  const ManifestCall& call_;
  TestNameCounts& name_counts_;
  Variables variables_;
  bool is_update_ = false;
  std::optional<parse::Duration> timeout_;
  std::string before_code_;  // Runs before ctest reads the call's configured tests.
  std::string after_code_;
  std::vector<std::string> errors_;
};

}  // namespace

std::string format_cmake_call(std::string_view function, std::initializer_list<std::string_view> arguments) {
  std::string code;
  for (const auto argument : arguments) code += format_cmake_argument(argument);
  return std::format("{}({})\n", function, code);
}

void list_for_ctest(const std::string& manifest_path) {
  const Manifest manifest = read_manifest(manifest_path);
  TestNameCounts name_counts;
  for (const auto& name : manifest.test_names) ++name_counts[name];
  // CTestHooks.cmake evaluates only output that starts with this line.
  std::string code = "# cliscript listing\n";
  for (const auto& call : manifest.calls) code += CallListing(call, name_counts).format_code();
  if (!os::write_output(code)) throw_fatal("--list-for-ctest: cannot write to standard output");
}

}  // namespace cliscript::cli
