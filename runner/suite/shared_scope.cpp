#include "suite/shared_scope.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "base/strings.h"
#include "engine/conditions.h"
#include "launcher/fields.h"
#include "os/system.h"

namespace cliscript::suite {
namespace {

// Each record has one of these kinds, a name, the size of its value, and the value, which may contain NUL.
constexpr std::string_view kConstantRecord = "constant";
constexpr std::string_view kVaryingRecord = "varying";
constexpr std::string_view kUnsetRecord = "unset";
constexpr std::string_view kConditionRecord = "condition";
constexpr std::string_view kStubRecord = "stub";

// Variables that name a test's private directories.
constexpr auto kPrivateVariables = std::to_array<std::string_view>({"WORK", "PWD", "HOME", "TMPDIR"});

std::string encode_record(std::string_view kind, const std::string& name, const std::string& value) {
  return launcher::encode_fields({std::string(kind), name, std::to_string(value.size())}) + value;
}

// Each test has its own launchers, which report crashes to that test.
std::string remove_launcher_directory(std::string_view search_path, const std::string& directory) {
  std::vector<std::string> entries = split(search_path, os::get_list_separator());
  std::erase(entries, directory);
  return join(entries, std::string{os::get_list_separator()});
}

}  // namespace

std::string export_scope(engine::State& state, const Variables& initial_variables) {
  const engine::Scope& scope = state.get_scope();
  const std::string& root = state.get_workspace().get_root();
  const engine::Provenance::Captures captures = state.get_provenance().take_new_captures();
  std::string encoded;
  for (const auto& entry : scope.variables.get_entries()) {
    std::string_view value = entry;
    const std::string name(take_until(value, "="));
    if (initial_variables.get(name) == value || std::ranges::contains(kPrivateVariables, name)) continue;
    const bool varies = captures.contains(name) || value.contains(root);
    encoded += encode_record(varies ? kVaryingRecord : kConstantRecord, name,
                             name == "PATH" ? remove_launcher_directory(value, root) : std::string(value));
  }
  for (const auto& entry : initial_variables.get_entries()) {
    const std::string name = entry.substr(0, entry.find('='));
    if (!scope.variables.get(name) && !std::ranges::contains(kPrivateVariables, name))
      encoded += encode_record(kUnsetRecord, name, "");
  }
  for (const auto& [name, value] : scope.conditions) {
    if (name != engine::kConfinedCondition)
      encoded += encode_record(kConditionRecord, name, value ? "1" : "0");
  }
  for (const auto& [name, response] : state.get_processes().programs.get_stubs())
    encoded += encode_record(kStubRecord, name, response.encode());
  return encoded;
}

void import_scope(std::string_view encoded, engine::Settings& settings) {
  for (launcher::FieldReader reader(encoded, '\0'); !reader.get_rest().empty();) {
    const std::string kind = reader.take_string();
    std::string name = reader.take_string();
    std::string value = reader.take_bytes(reader.take_integer<std::size_t>());
    if (kind == kConditionRecord) {
      settings.suite.conditions[name] = value == "1";
    } else if (kind == kStubRecord) {
      settings.suite.stubs[name] = launcher::StubResponse::decode(value);
    } else {
      settings.suite.variables.push_back(
          {.name = std::move(name),
           .value = kind == kUnsetRecord ? std::nullopt : std::optional(std::move(value)),
           .varies = kind == kVaryingRecord});
    }
  }
}

}  // namespace cliscript::suite
