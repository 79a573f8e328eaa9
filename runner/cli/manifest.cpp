#include "cli/manifest.h"

#include <algorithm>
#include <string_view>

#include "base/strings.h"
#include "core/outcome.h"
#include "os/file_trees.h"

namespace cliscript::cli {
namespace {

// Returns false if `key` is unknown.
bool set_call_field(ManifestCall& call, std::string_view key, std::string_view value) {
  if (key == "call") {
    call.directory = value;
  } else if (key == "options") {
    call.options_path = value;
  } else if (key == "prefix") {
    call.test_prefix = value;
  } else if (key == "suffix") {
    call.test_suffix = value;
  } else if (key == "directories") {
    call.search_directories = split(value, ';');
  } else if (key == "explicit_scripts") {
    call.explicit_scripts = split(value, ';');
  } else if (key == "excluded_name") {
    call.excluded_name_patterns.emplace_back(value);
  } else if (key == "excluded_path") {
    call.excluded_path_patterns.emplace_back(value);
  } else if (key == "tests") {
    call.configured_tests = split(value, ';');
  } else if (key == "scripts") {
    call.configured_scripts = split(value, ';');
  } else {
    return false;
  }
  return true;
}

bool is_complete_call(const ManifestCall& call) {
  return !call.configured_tests.empty() && call.configured_tests.size() == call.configured_scripts.size();
}

}  // namespace

Manifest read_manifest(const std::string& path) {
  // CMake writes the system's line endings.
  const std::string content = replace_all(os::read_file(path).view(), "\r\n", "\n");
  std::string_view names = content;
  std::string_view records = take_until(names, "\n\n");
  Manifest manifest{.calls = {}, .test_names = split(names, '\n')};
  bool is_valid = !names.empty();
  while (is_valid && !records.empty()) {
    std::string_view value = take_line(records);
    const std::string_view key = take_until(value, "\t");
    if (key == "call") manifest.calls.emplace_back();
    is_valid = !manifest.calls.empty() && set_call_field(manifest.calls.back(), key, value);
  }
  if (!is_valid || !std::ranges::all_of(manifest.calls, is_complete_call))
    throw_script_error("the manifest {} is malformed or from another version; run cmake again", path);
  return manifest;
}

}  // namespace cliscript::cli
