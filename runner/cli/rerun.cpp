#include "cli/rerun.h"

#include <algorithm>
#include <array>
#include <format>
#include <string_view>
#include <utility>
#include <vector>

#include "base/strings.h"
#include "cli/build_directory.h"
#include "cli/configuration.h"
#include "cli/ctest_client.h"
#include "cli/discovery.h"
#include "core/outcome.h"
#include "os/paths.h"
#include "os/system.h"

namespace cliscript::cli {
namespace {

std::optional<std::string> find_build_path(const Options& options) {
  if (!options.has("options")) return std::nullopt;
  return options.get_last("build-dir").or_else([&] { return options.get_last("build-tree"); });
}

// With a multi-config generator, the name of a call's options file is options-CONFIG.
std::string get_config_name(const Options& options) {
  const std::string file_name = os::get_base_name(options.get_all("options").front());
  std::string_view config = file_name;
  take_until(config, "-");
  return std::string(config);
}

// The call that `options` belong to, if its build directory can be read.
std::optional<ManifestCall> find_manifest_call(const Options& options) {
  const auto directory = find_build_path(options);
  if (!directory) return std::nullopt;
  std::vector<ManifestCall> calls;
  try_run([&] { calls = open_build_directory(*directory, get_config_name(options)).manifest.calls; });
  const auto call = std::ranges::find(calls, options.get_all("options").front(), &ManifestCall::options_path);
  return call == calls.end() ? std::nullopt : std::optional(*call);
}

// The -R pattern that selects `test`.
std::optional<std::string> find_name_pattern(const Options& options, const report::TestName& test) {
  if (!test.is_suite_setup && !test.is_suite_teardown)
    return find_ctest_name(options, test).transform(format_name_pattern);
  const auto call = find_manifest_call(options);
  if (!call || !options.has("suite-variable")) return std::nullopt;
  if (test.is_suite_teardown) {
    const std::string prefix_pattern = format_name_pattern(call->test_prefix);
    return std::format("{}.*{}", prefix_pattern.substr(0, prefix_pattern.size() - 1),
                       format_name_pattern(call->test_suffix).substr(1));
  }
  return std::format("{}|{}", format_name_pattern(call->test_prefix + "suite-setup" + call->test_suffix),
                     format_name_pattern(call->test_prefix + "suite-teardown" + call->test_suffix));
}

// `options` without those that the build directory provides, and those that select tests.
Options find_extra_options(Options options, const std::string& options_path) {
  for (const auto& given : read_options({options.self, "--options", options_path}).given) {
    const auto duplicate = std::ranges::find(options.given, given);
    if (!given.is_from_environment && duplicate != options.given.end()) options.given.erase(duplicate);
  }
  constexpr auto kSelectors =
      std::to_array<std::string_view>({"build-dir", "config", "tests-regex", "label-regex"});
  std::erase_if(options.given,
                [&](const Options::Given& given) { return std::ranges::contains(kSelectors, given.name); });
  return make_paths_absolute(std::move(options));
}

std::optional<std::string> format_build_rerun_command(const Options& options,
                                                      const engine::Settings& settings,
                                                      const report::TestName& test) {
  const auto directory = find_build_path(options);
  if (!directory) return std::nullopt;
  const std::string config = get_config_name(options);
  std::optional<std::string> command;
  // If the build directory cannot be read, the caller's longer command still works.
  try_run([&] {
    const auto pattern = find_name_pattern(options, test);
    if (!pattern) return;
    command = std::format(
        "{} --build-dir {}{} -R {}",
        format_rerun_command(find_extra_options(options, options.get_all("options").front()), settings),
        os::quote_for_system_shell(*directory),
        config.empty() ? "" : " --config " + os::quote_for_system_shell(config),
        os::quote_for_system_shell(*pattern));
  });
  return command;
}

}  // namespace

std::optional<std::string> find_ctest_name(const Options& options, const report::TestName& test) {
  if (!test.ctest_name.empty()) return test.ctest_name;
  const auto call = find_manifest_call(options);
  if (!call || os::get_root_length(test.script) == 0 ||
      SupportFiles(options, call->search_directories).contains(resolve_parent(test.script)))
    return std::nullopt;
  auto name = find_test_name(*call, test.script);
  if (name && !test.table_case.empty())
    name->insert(name->size() - call->test_suffix.size(), "/" + test.table_case);
  return name;
}

std::optional<std::string> find_rerun_command(const Options& options, const engine::Settings& settings,
                                              const report::TestName& test) {
  auto command = format_build_rerun_command(options, settings, test);
  if (command || !test.is_suite_teardown || options.operands.empty()) return command;
  std::string whole_run = format_rerun_command(options, settings);
  for (const auto& operand : options.operands)
    whole_run += std::format(" {}", os::quote_for_system_shell(operand));
  return whole_run;
}

}  // namespace cliscript::cli
