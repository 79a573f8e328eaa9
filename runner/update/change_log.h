#pragma once

#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "update/transaction.h"

namespace cliscript::update {

// The files that an update has changed. Each entry is a file, so that parallel workers can add them.
class ChangeLog {
 public:
  // `directory` must contain nothing else. If it is empty, add() does nothing.
  explicit ChangeLog(std::string directory) : directory_(std::move(directory)) {}

  // Must precede the write of `paths`, which are keys of `changes`.
  void add(const FileChanges& changes, std::span<const std::string> paths) const;
  // Must follow the revert of `changes`, which matters if another invocation has reported them.
  void add_restored(const FileChanges& changes, const std::string& author) const;
  // The names of the tests whose updates this invocation has reverted.
  [[nodiscard]] std::vector<std::string> list_reverted_tests() const;
  [[nodiscard]] bool contains(const std::string& path) const;
  // Maps each path to "changed" or "restored". Omits a file that has the content with which this invocation
  // found it, since its write failed or was undone.
  [[nodiscard]] std::map<std::string, std::string> list_actions() const;

 private:
  [[nodiscard]] std::string get_entry_path(const std::string& path) const;

  std::string directory_;
};

}  // namespace cliscript::update
