#include "engine/workspace.h"

#include <algorithm>

#include <format>
#include <utility>
#include "base/quoting.h"
#include "core/outcome.h"
#include "engine/snapshot.h"
#include "os/files.h"
#include "os/paths.h"
#include "os/system.h"
#include "parse/reference.h"

namespace cliscript::engine {
namespace {

// A socket's path has at most 103 bytes on some systems, and programs create one a level or two below
// $TMPDIR.
constexpr std::size_t kMaxTempDirectoryLength = 70;
constexpr std::string_view kTempName = ".tmp";
constexpr std::size_t kMaxWorkPathLength = kMaxTempDirectoryLength - kTempName.size() - 1;
constexpr std::size_t kRootLength = std::string_view("/cliscript-abc123456").size();
// The limit is the same with every TMPDIR, so that the work directory's name does not depend on the machine.
constexpr std::size_t kMaxStemLength =
    kMaxWorkPathLength - kRootLength - std::string_view("/tmp/script-").size();

constexpr std::string_view kHome = "script.home";
constexpr std::string_view kKeepMarker = "script.keep";

// The prefix includes a hash of the host name, since another host that shares the directory cannot see the
// locks.
std::string make_root_prefix() {
  std::string prefix = "cliscript-";
  for (std::size_t hash = std::hash<std::string>()(os::get_host_name()), count = 0; count < 3;
       ++count, hash /= 26) {
    prefix += static_cast<char>('a' + (hash % 26));
  }
  return prefix;
}

// testscript's name, which some scripts expect, without characters that are special in a shell or a pattern.
std::string make_work_name(const std::string& script_path) {
  const std::string file = os::get_base_name(script_path);
  std::string name = "script-" + file.substr(0, std::min(file.rfind('.'), kMaxStemLength));
  std::ranges::replace_if(
      name, [](char c) { return !parse::is_name_character(c) && c != '-' && c != '.'; }, '_');
  return name;
}

std::string make_root(const std::string& work_name) {
  const std::string directory =
      os::get_temp_directory(kMaxWorkPathLength - kRootLength - os::join_path("/", work_name).size());
  return os::make_private_directory(
      os::join_path(os::find_real_path(directory).value_or(directory), make_root_prefix()));
}

// The home directory is created after the lock is acquired and removed last, so it identifies a workspace.
void remove_if_abandoned(const std::string& root) {
  if (os::get_link_info(os::join_path(root, kHome)).kind != os::FileKind::directory) return;
  const auto lock = os::try_lock_own_directory(root);
  if (!lock || os::get_link_info(os::join_path(root, kKeepMarker)).kind != os::FileKind::missing) return;
  for (const auto& entry : os::list_directory(root)) {
    if (entry.name != kHome) os::remove_tree(os::join_path(root, entry.name));
  }
  os::remove_tree(root);
}

}  // namespace

Workspace::Workspace(const std::string& script_path)
    : root_(make_root(make_work_name(script_path))),
      work_(os::join_path(root_, make_work_name(script_path))),
      home_(os::join_path(root_, kHome)),
      lock_(os::try_lock_own_directory(root_)) {
  try {
    // New directories would inherit the set-group-ID bit of the runner's TMPDIR.
    if (os::get_file_info(root_).special_mode != 0) os::set_mode(root_, 0700);
    for (const auto& directory : {work_, home_, get_temp_directory()}) os::make_directory(directory);
  } catch (const os::FileError&) {
    remove();
    throw;
  }
}

Workspace::~Workspace() {
  if (!is_released_) try_run([this] { remove(); });
}

std::string Workspace::get_temp_directory() const { return os::join_path(work_, kTempName); }

void Workspace::require_inside(const std::string& name, const std::string& real_path) const {
  if (os::is_within(work_, real_path) || os::is_within(home_, real_path)) return;
  throw_script_error("{}{} outside the script's own directories, $WORK and $HOME", quote(name),
                     name == real_path ? " is" : std::format(" leads to {},", real_path));
}

void Workspace::index_hard_links(const std::string& directory) const {
  // Links in a directory that cannot be read count as being outside.
  try_run([&] {
    for (const auto& [name, kind] : os::list_directory(directory)) {
      const std::string path = os::join_path(directory, name);
      if (kind == os::FileKind::directory) index_hard_links(path);
      if (kind != os::FileKind::regular) continue;
      if (const os::FileInfo info = os::get_link_info(path); info.link_count > 1)
        hard_links_[info.identity].push_back(path);
    }
  });
}

std::vector<std::string> Workspace::find_hard_links(const std::string& name, const std::string& real_path,
                                                    const os::FileInfo& info) const {
  if (info.kind != os::FileKind::regular || info.link_count <= 1) return {real_path};
  const auto is_link = [&info](const std::string& path) {
    return os::get_link_info(path).identity == info.identity && os::find_real_path(path) == path;
  };
  if (const auto& cached = hard_links_[info.identity];
      cached.size() == info.link_count && std::ranges::all_of(cached, is_link))
    return cached;
  hard_links_.clear();
  index_hard_links(root_);
  const auto& paths = hard_links_[info.identity];
  if (paths.size() >= info.link_count) return paths;
  throw_script_error(
      "{} has a hard link outside the script's own directories, which this would change too; "
      "cp it, and change the copy",
      quote(name));
}

void Workspace::remove_abandoned() {
  if (std::exchange(has_removed_abandoned_, true)) return;
  // Errors are ignored: this cleanup never affects a verdict.
  try_run([parent = os::get_parent_path(root_), prefix = make_root_prefix()] {
    for (const auto& [name, kind] : os::list_directory(parent)) {
      if (kind != os::FileKind::directory || !name.starts_with(prefix)) continue;
      try_run([other = os::join_path(parent, name)] { remove_if_abandoned(other); });
    }
  });
}

void Workspace::run_in_copy(const std::function<void()>& action,
                            const CancellationCheck& check_cancellation) {
  // Both names have the root's prefix, so remove_abandoned() finds them after a kill.
  const std::string copy = root_ + ".copy";
  const std::string original = root_ + ".original";
  os::make_directory(copy);
  const os::Lock copy_lock = os::try_lock_own_directory(copy);
  Outcome outcome = try_run([&] { take_snapshot(root_, copy, check_cancellation); });
  if (outcome.has_passed()) {
    os::rename_path(root_, original);
    os::rename_path(copy, root_);
    outcome = try_run(action);
    os::rename_path(root_, copy);
    os::rename_path(original, root_);
  }
  os::remove_tree(copy);
  if (!outcome.has_passed()) throw Abort(std::move(outcome));
}

void Workspace::mark_as_kept() const { os::create_file(os::join_path(root_, kKeepMarker), ""); }

void Workspace::remove() {
  is_released_ = true;
  os::remove_tree(root_);
}

}  // namespace cliscript::engine
