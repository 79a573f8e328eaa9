#include "engine/external_goldens.h"

#include <algorithm>
#include <chrono>
#include <format>
#include <thread>

#include "engine/write_policy.h"
#include "os/file_trees.h"
#include "os/paths.h"

namespace cliscript::engine {
namespace {

// Longer than a timer tick. A file system with a coarser resolution does not delay the run further.
constexpr int kMaxTimestampWaitMs = 20;

bool is_in_output_directory(State& state, const std::string& real_path) {
  const auto contains_path = [&real_path](const std::string& directory) {
    return os::is_within(os::resolve_symlinks(directory), real_path);
  };
  return std::ranges::any_of(state.get_settings().build_trees, contains_path) ||
         std::ranges::any_of(state.get_settings().writable_directories, contains_path) ||
         std::ranges::any_of(resolve_writable_directives(state.get_script()), contains_path);
}

bool is_changed_since(const os::FileInfo& info, os::FileTime start_time) {
  // A new hard link changes only the ctime. A time in the future comes from a file server's clock.
  const bool has_hard_links = info.kind == os::FileKind::regular && info.link_count > 1;
  const os::FileTime time = has_hard_links ? info.modified : info.status_changed;
  return time >= start_time && time <= std::chrono::system_clock::now();
}

}  // namespace

void wait_for_distinct_timestamps(State& state) {
  const Script& script = state.get_script();
  const auto has_glob = [](const parse::Axis& axis) { return !axis.glob.empty(); };
  const bool names_external_files = std::ranges::any_of(script.get_directives().axes, has_glob) ||
                                    script.get_document().text.contains("SCRIPT_DIR");
  if (!names_external_files || !is_modifiable(state.get_writable_paths(), script.get_directory())) return;
  const std::string probe_path = os::join_path(state.get_workspace().get_root(), "timestamp");
  for (int attempt = 0; attempt < kMaxTimestampWaitMs; ++attempt) {
    // Linux 6.13 and later use an exact time for a write that follows a stat, and no earlier time after that.
    os::write_file(probe_path, "x");
    if (os::get_file_info(probe_path).status_changed >= state.get_start_time()) return;
    if (attempt == 0) continue;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

std::optional<std::string> find_external_change(State& state, const std::string& name) {
  const std::string path = os::resolve_symlinks(state.get_files().resolve_path(name));
  // An update of another case may write the golden at any time.
  if (state.get_settings().is_updating || os::is_within(state.get_workspace().get_root(), path))
    return std::nullopt;
  const os::FileInfo info = os::get_file_info(path);
  std::optional<std::string> changed_name;
  if (info.kind == os::FileKind::directory) {
    os::walk_tree(path, [&](const std::string& relative_path, os::FileKind /*kind*/) {
      state.get_deadline().check();
      if (!changed_name &&
          is_changed_since(os::get_link_info(os::join_path(path, relative_path)), state.get_start_time()))
        changed_name = os::join_path(name, relative_path);
      return !changed_name;
    });
  }
  if (!changed_name && is_changed_since(info, state.get_start_time())) changed_name = name;
  // On another file system, such as /proc or /dev, a new timestamp need not come from a write.
  if (!changed_name ||
      info.identity.first != os::get_file_info(state.get_script().get_directory()).identity.first ||
      !is_modifiable(state.get_writable_paths(), path) || is_in_output_directory(state, path))
    return std::nullopt;
  return std::format("changed {}", *changed_name);
}

}  // namespace cliscript::engine
