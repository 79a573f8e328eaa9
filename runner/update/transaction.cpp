#include "update/transaction.h"

#include <algorithm>
#include <chrono>
#include <ranges>
#include <set>
#include <thread>
#include <utility>

#include "core/outcome.h"
#include "os/file_trees.h"
#include "os/paths.h"
#include "os/process.h"

namespace cliscript::update {
namespace {

bool is_missing(const std::string& path) { return os::get_file_info(path).kind == os::FileKind::missing; }

std::string find_existing_directory(const std::string& path) {
  std::string directory = os::get_parent_path(path);
  while (is_missing(directory) && directory != os::get_parent_path(directory))
    directory = os::get_parent_path(directory);
  return directory;
}

}  // namespace

bool has_content(const std::string& path, const std::optional<std::string_view>& text) {
  const os::FileInfo info = os::get_file_info(path);
  if (!text || info.kind != os::FileKind::regular) return !text && info.kind == os::FileKind::missing;
  return info.size == text->size() && os::read_file(path).view() == *text;
}

bool is_read_only(const std::string& path) {
  const os::FileInfo info = os::get_file_info(path);
  return info.kind != os::FileKind::missing && (info.mode & os::kWriteBits) == 0;
}

os::Lock Transaction::lock_directory(const std::string& directory, os::Clock::time_point start_time) const {
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
    if (os::Lock lock = os::try_lock_directory(directory)) return lock;
    if (os::get_interrupt_count() > 0) throw_fatal("interrupted while waiting for the lock on {}", directory);
    if (os::Clock::now() - start_time >= lock_timeout_)
      throw_fatal("timed out waiting for the lock on {}", directory);
  }
}

// They are taken in sorted order, so that two runners cannot wait on each other.
std::vector<os::Lock> Transaction::lock_directories() const {
  std::set<std::string> directories;
  for (const auto& [path, change] : changes_) directories.insert(find_existing_directory(path));
  const auto start_time = os::Clock::now();
  std::vector<os::Lock> locks;
  locks.reserve(directories.size());
  for (const auto& directory : directories) locks.push_back(lock_directory(directory, start_time));
  return locks;
}

void Transaction::make_parent_directories(const std::string& path, std::vector<os::Lock>& locks) {
  std::vector<std::string> missing;
  for (std::string directory = os::get_parent_path(path), known = find_existing_directory(path);
       directory != known; directory = os::get_parent_path(directory))
    missing.insert(missing.begin(), directory);
  for (const auto& directory : missing) {
    if (!os::make_directory(directory)) continue;
    made_directories_.push_back(directory);
    // Another runner that finds the new directory locks it, and not its parent.
    locks.push_back(lock_directory(directory, os::Clock::now()));
  }
}

std::vector<std::string> Transaction::list_pending_paths() const {
  std::vector<std::string> pending;
  for (const auto& [path, change] : changes_) {
    // Another script that shares the golden may have made the same change.
    if (has_content(path, change.after)) continue;
    if (!has_content(path, change.before)) throw_fatal("{} has changed since it was read", path);
    if (is_read_only(path)) throw_fatal("{} is read-only", path);
    pending.push_back(path);
  }
  return pending;
}

void Transaction::write(const std::function<void(const std::vector<std::string>& pending)>& validate) {
  auto locks = lock_directories();
  std::vector<std::string> pending = list_pending_paths();
  if (validate) validate(pending);
  std::ranges::stable_partition(pending, [this](const std::string& path) { return path != script_path_; });
  for (const auto& path : pending) {
    const FileChange& change = changes_.at(path);
    if (!change.before) {
      make_parent_directories(path, locks);
      if (has_content(path, change.after)) continue;
      if (!is_missing(path)) throw_fatal("{} has changed since it was read", path);
    }
    os::replace_file(path, change.after);
    written_.push_back(path);
  }
}

void Transaction::restore_file(const std::string& path) const {
  const FileChange& change = changes_.at(path);
  if (!has_content(path, change.after)) return;
  if (change.before) {
    os::replace_file(path, *change.before);
  } else {
    os::remove_tree(path);
  }
}

bool Transaction::revert() {
  {
    // The other transaction may still be writing.
    const auto locks = lock_directories();
    const auto is_written = [](const auto& entry) { return has_content(entry.first, entry.second.after); };
    if (!std::ranges::all_of(changes_, is_written)) return false;
  }
  written_ = changes_ | std::views::keys | std::ranges::to<std::vector>();
  std::ranges::stable_partition(written_, [this](const std::string& path) { return path != script_path_; });
  undo();
  return true;
}

void Transaction::undo() {
  if (written_.empty() && made_directories_.empty()) return;
  // Restoring proceeds even if the locks cannot be acquired.
  std::vector<os::Lock> locks;
  try_run([&] { locks = lock_directories(); });
  std::string errors;
  for (const auto& path : std::exchange(written_, {}) | std::views::reverse) {
    const Outcome outcome = try_run([&] { restore_file(path); });
    if (!outcome.has_passed()) errors += "; " + outcome.diagnostic.reason;
  }
  for (; !made_directories_.empty(); made_directories_.pop_back()) {
    const std::string& directory = made_directories_.back();
    try_run([&directory] {
      if (os::list_directory(directory).empty()) os::remove_tree(directory);
    });
  }
  if (!errors.empty()) throw_fatal("the new text stays where the old could not be put back{}", errors);
}

}  // namespace cliscript::update
