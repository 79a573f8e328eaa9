#include "launcher/interception.h"

#include <thread>

#include "base/strings.h"
#include "launcher/fields.h"
#include "os/file_trees.h"
#include "os/paths.h"
#include "os/programs.h"
#include "os/system.h"

namespace cliscript::launcher {
namespace {

using namespace std::chrono_literals;

// Contains "+" if the launcher must save stdin, or else "-", followed by the key.
constexpr std::string_view kRequestFileName = ".cliscript-intercept";
// Fields: process id, directory, stdin path, argv[0], command length, command, environment.
constexpr std::string_view kPausedPrefix = ".cliscript-paused.";

bool path_exists(const std::string& path) { return os::get_file_info(path).kind != os::FileKind::missing; }

// The reader must never see partial content.
void write_atomically(const std::string& path, std::string_view content) {
  const std::string temporary_path =
      os::join_path(os::get_parent_path(path), ".draft" + os::get_base_name(path));
  os::write_file(temporary_path, content);
  os::rename_path(temporary_path, path);
}

std::string get_paused_file_path(const std::string& directory, os::ProcessId id) {
  return os::join_path(directory, kPausedPrefix) + std::to_string(id);
}

// Empty unless the runner's request matches `key`.
std::string read_matching_request(const std::string& directory, const std::string& key) {
  const std::string path = os::join_path(directory, kRequestFileName);
  if (!path_exists(path)) return "";
  const std::string request(os::read_file(path).view());
  return key.starts_with(request.substr(1)) ? request : "";
}

}  // namespace

void Interception::enable(const std::string& key, bool saves_input) const {
  write_atomically(os::join_path(directory_, kRequestFileName), (saves_input ? "+" : "-") + key);
}

void Interception::disable() const { os::remove_tree(os::join_path(directory_, kRequestFileName)); }

std::optional<PausedLaunch> Interception::find_next_paused() {
  for (const auto& [name, kind] : os::list_directory(directory_)) {
    if (!name.starts_with(kPausedPrefix) || !seen_file_names_.insert(name).second) continue;
    const os::Bytes content = os::read_file(os::join_path(directory_, name));
    FieldReader fields(content.view(), '\0');
    PausedLaunch paused{.id = fields.take_integer<os::ProcessId>()};
    paused.launch.directory = fields.take_string();
    if (std::string input_path = fields.take_string(); !input_path.empty())
      paused.launch.in = {.kind = os::Stream::Kind::file, .path = std::move(input_path)};
    paused.launch.argv0 = fields.take_string();
    paused.launch.command.resize(fields.take_integer<std::size_t>());
    for (auto& argument : paused.launch.command) argument = fields.take_string();
    paused.launch.environment = split(fields.get_rest(), '\0');
    return paused;
  }
  return std::nullopt;
}

void Interception::resume(os::ProcessId id) const { os::remove_tree(get_paused_file_path(directory_, id)); }

bool is_watched_for_crash(const std::string& directory, const std::string& key) {
  return read_matching_request(directory, key).starts_with('-');
}

void exec_if_intercepted(const std::string& directory, os::ProcessId runner_id, const std::string& key,
                         const os::SpawnOptions& launch) {
  const std::string request = read_matching_request(directory, key);
  if (request.empty()) return;
  std::string input_path;
  if (request.starts_with('+') && !os::is_stdin_terminal()) {
    input_path = os::join_path(directory, "stdin." + std::to_string(os::get_process_id()));
    os::save_input(input_path, 2s);
  }
  const std::string header = encode_fields({std::to_string(os::get_process_id()), os::get_current_directory(),
                                            input_path, launch.argv0, std::to_string(launch.command.size())});
  const std::string paused_file_path = get_paused_file_path(directory, os::get_process_id());
  os::allow_debugger(runner_id);
  write_atomically(paused_file_path,
                   header + encode_fields(launch.command) + encode_fields(launch.environment));
  while (path_exists(paused_file_path) && path_exists(os::join_path(directory, kRequestFileName)))
    std::this_thread::sleep_for(2ms);
  os::replace_process(launch);
}

}  // namespace cliscript::launcher
