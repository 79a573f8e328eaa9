#include "cli/build_directory.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <format>
#include <functional>
#include <iterator>
#include <nlohmann/json.hpp>
#include <optional>
#include <string_view>
#include <vector>

#include "base/quoting.h"
#include "base/strings.h"
#include "cli/configuration.h"
#include "cli/discovery.h"
#include "cli/options.h"
#include "core/outcome.h"
#include "os/file_trees.h"
#include "os/paths.h"
#include "os/programs.h"
#include "os/system.h"

namespace cliscript::cli {
namespace {

std::string find_top_directory(const std::string& path) {
  if (os::get_file_info(path).kind != os::FileKind::directory) {
    throw_script_error("--build-dir: {} is not a directory; configure it with: cmake -B {}", path,
                       os::quote_for_system_shell(path));
  }
  for (std::string directory = path;; directory = os::get_parent_path(directory)) {
    if (os::get_file_info(os::join_path(directory, "CMakeCache.txt")).kind == os::FileKind::regular)
      return directory;
    if (directory == os::get_parent_path(directory)) break;
  }
  throw_script_error("--build-dir: {} has no CMakeCache.txt; name the directory of cmake's -B option", path);
}

// Empty if the cache has no such entry.
std::string read_internal_cache_entry(const std::string& top_directory, std::string_view name) {
  const os::Bytes cache = os::read_file(os::join_path(top_directory, "CMakeCache.txt"));
  std::string_view rest = cache.view();
  take_until(rest, std::format("\n{}:INTERNAL=", name));
  return std::string(trim(take_line(rest)));
}

// The generated files have absolute paths, so a copy would run and update the original's scripts.
void reject_relocation(const std::string& top_directory) {
  const std::string original = read_internal_cache_entry(top_directory, "CMAKE_CACHEFILE_DIR");
  if (original.empty() || os::is_same_file(original, top_directory)) return;
  throw_script_error(
      "--build-dir: {} was copied or moved from {}; in its source directory, run: cmake --fresh -B {}",
      top_directory, original, os::quote_for_system_shell(top_directory));
}

std::string find_manifest_path(const BuildDirectory& build) {
  const std::string directory = os::join_path(build.top_directory, "CliScriptTests.dir");
  std::vector<std::string> configs;
  if (os::get_file_info(directory).kind == os::FileKind::directory) {
    for (const auto& entry : os::list_directory(directory)) {
      std::string_view config = entry.name;
      if (config == "manifest" || config == "manifest-" + to_lowercase(build.config))
        return os::join_path(directory, entry.name);
      if (take_prefix(config, "manifest-") && !config.ends_with(".complete")) configs.emplace_back(config);
    }
  }
  if (configs.empty()) {
    throw_script_error(
        "--build-dir: {} has no script tests; call add_cli_script_tests(), and run cmake without errors",
        build.path);
  }
  std::ranges::sort(configs);
  throw_script_error("--build-dir: {} {}; give --config with one of: {}", build.path,
                     build.config.empty() ? "has a multi-config generator"
                                          : std::format("has no configuration {}", quote(build.config)),
                     join(configs, ", "));
}

nlohmann::json read_json_file(const std::string& path) {
  return nlohmann::json::parse(os::read_file(path).view());
}

// The latest index of CMake's file API, which it writes last. BuildTargets.cmake requests one.
std::optional<std::string> find_reply_index(const std::string& reply_directory) {
  if (os::get_file_info(reply_directory).kind != os::FileKind::directory) return std::nullopt;
  std::string latest_name;
  for (const auto& entry : os::list_directory(reply_directory)) {
    if (entry.name.starts_with("index-")) latest_name = std::max(latest_name, entry.name);
  }
  return latest_name.empty() ? std::nullopt : std::optional(os::join_path(reply_directory, latest_name));
}

// The files that CMake read, other than its own and those that it generated. Empty if the index lacks them.
std::vector<std::string> list_cmake_inputs(const std::string& index_path) {
  std::vector<std::string> paths;
  const nlohmann::json index = read_json_file(index_path);
  for (const auto& object : index.at("objects")) {
    if (object.at("kind") != "cmakeFiles") continue;
    const nlohmann::json reply = read_json_file(
        os::join_path(os::get_parent_path(index_path), object.at("jsonFile").get<std::string>()));
    const auto source_directory = reply.at("paths").at("source").get<std::string>();
    for (const auto& input : reply.at("inputs")) {
      if (!input.contains("isGenerated") && !input.contains("isCMake"))
        paths.push_back(os::make_absolute(source_directory, input.at("path").get<std::string>()));
    }
  }
  return paths;
}

}  // namespace

std::string BuildDirectory::format_build_command() const {
  return std::format("cmake --build {}{}", os::quote_for_system_shell(top_directory),
                     config.empty() ? "" : " --config " + os::quote_for_system_shell(config));
}

std::string BuildDirectory::find_ctest() const {
  const std::string ctest = read_internal_cache_entry(top_directory, "CMAKE_CTEST_COMMAND");
  if (ctest.empty() || os::get_file_info(ctest).kind != os::FileKind::regular) {
    throw_script_error("--build-dir: {} is stale: its ctest, {}, does not exist; run: cmake {}", path,
                       quote(ctest), os::quote_for_system_shell(top_directory));
  }
  return ctest;
}

void BuildDirectory::require_up_to_date() const {
  const auto index_path = find_reply_index(os::make_absolute(top_directory, ".cmake/api/v1/reply"));
  const auto inputs = index_path ? list_cmake_inputs(*index_path) : std::vector<std::string>();
  if (!index_path || inputs.empty()) {
    throw_script_error("--build-dir: {} is stale: it has no list of CMake's inputs; run: cmake {}", path,
                       os::quote_for_system_shell(top_directory));
  }
  const os::FileTime generation_time = os::get_file_info(*index_path).modified;
  for (const auto& input : inputs) {
    const os::FileInfo info = os::get_file_info(input);
    // No build could make the directory newer than a file whose time is in the future.
    if (info.kind == os::FileKind::missing ||
        (info.modified > generation_time && info.modified <= std::chrono::system_clock::now())) {
      throw_script_error("--build-dir: {} is stale: {} has changed since CMake ran; run: {}", path, input,
                         format_build_command());
    }
  }
}

BuildDirectory open_build_directory(const std::string& path, const std::string& config) {
  const std::string absolute_path = os::make_absolute(os::get_current_directory(), path);
  BuildDirectory build{.path = absolute_path,
                       .top_directory = find_top_directory(absolute_path),
                       .config = config,
                       .manifest = {}};
  reject_relocation(build.top_directory);
  build.manifest = read_manifest(find_manifest_path(build));
  return build;
}

Options make_paths_absolute(Options options) {
  constexpr auto kPathOptions =
      std::to_array<std::string_view>({"build-dir", "setup", "teardown", "suite-setup", "suite-teardown",
                                       "commands", "writable", "attachments"});
  const std::string directory = os::get_current_directory();
  options.self = os::get_invocation_path(options.self);
  for (auto& [name, value, is_from_environment] : options.given) {
    if (!value) continue;
    if (std::ranges::contains(kPathOptions, name)) {
      value = os::make_absolute(directory, *value);
    } else if (const std::size_t equals = value->find('=');
               name == "program" && equals != std::string::npos) {
      value = value->substr(0, equals + 1) + os::make_absolute(directory, value->substr(equals + 1));
    } else if (name == "debugger" && os::get_root_length(*value) == 0 && !value->starts_with('\'') &&
               os::has_separator(value->substr(0, value->find(' ')))) {
      value->insert(0, quote_for_shell(directory + '/'));
    }
  }
  return options;
}

Options read_call_options(const ManifestCall& call, const Options& user_options) {
  Options options = read_options({user_options.self, "--options", call.options_path});
  // The environment's entries were read again, and must stay last.
  const auto is_argument = std::not_fn(&Options::Given::is_from_environment);
  std::ranges::copy_if(user_options.given,
                       std::inserter(options.given, std::ranges::find_if_not(options.given, is_argument)),
                       is_argument);
  return options;
}

engine::Settings read_call_settings(const ManifestCall& call, const Options& user_options) {
  const Options options = read_call_options(call, user_options);
  engine::Settings settings = make_configuration(options).settings;
  settings.call_variables = predict_call_variables(options);
  return settings;
}

std::vector<engine::Settings> find_script_settings(const std::string& build_directory,
                                                   const std::string& config,
                                                   const std::string& script_path) {
  const std::vector<ManifestCall> calls = open_build_directory(build_directory, config).manifest.calls;
  const std::string path = os::make_absolute(os::get_current_directory(), script_path);
  const Options check_options = read_options({"cliscript", "--check"});
  std::vector<engine::Settings> call_settings;
  for (const auto& call : calls) {
    if (find_test_name(call, path) ||
        SupportFiles(read_call_options(call, check_options), call.search_directories)
            .contains(resolve_parent(path)))
      call_settings.push_back(read_call_settings(call, check_options));
  }
  return call_settings;
}

}  // namespace cliscript::cli
