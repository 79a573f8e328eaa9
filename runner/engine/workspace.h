#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/cancellation.h"
#include "os/files.h"
#include "os/lock.h"

namespace cliscript::engine {

// A script's private directories. The root holds the work and home directories, the launchers, and
// sanitizers' logs.
class Workspace {
 public:
  explicit Workspace(const std::string& script_path);
  ~Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  [[nodiscard]] const std::string& get_root() const { return root_; }
  [[nodiscard]] const std::string& get_work_directory() const { return work_; }
  [[nodiscard]] const std::string& get_home_directory() const { return home_; }
  [[nodiscard]] std::string get_temp_directory() const;

  // Throws a script error unless `real_path`, the target of `name`, is in the work or home directory.
  void require_inside(const std::string& name, const std::string& real_path) const;

  // Calls `action` while a temporary copy of the directories has their paths, so that its writes are
  // discarded.
  void run_in_copy(const std::function<void()>& action, const CancellationCheck& check_cancellation);

  // The paths of all hard links to the file at `real_path`, itself included. Throws a script error if one is
  // outside the script's directories, since a write to `name` would then change that file too.
  [[nodiscard]] std::vector<std::string> find_hard_links(const std::string& name,
                                                         const std::string& real_path,
                                                         const os::FileInfo& info) const;

  // Removes the workspaces of killed runners: those whose root directory is not locked.
  void remove_abandoned();
  // Marks the root so that remove_abandoned() skips it, even after this runner has exited.
  void mark_as_kept() const;

  // Unless remove() or keep() is called, the destructor removes the directories and ignores any error.
  void remove();
  void keep() { is_released_ = true; }

 private:
  void index_hard_links(const std::string& directory) const;

  std::string root_;
  std::string work_;
  std::string home_;
  os::Lock lock_;
  // Cached result of the last search, by FileInfo::identity.
  mutable std::map<decltype(os::FileInfo::identity), std::vector<std::string>> hard_links_;
  bool has_removed_abandoned_ = false;
  bool is_released_ = false;
};

}  // namespace cliscript::engine
