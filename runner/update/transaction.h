#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "os/lock.h"
#include "os/process.h"
#include "parse/quantities.h"

namespace cliscript::update {

struct FileChange {
  std::optional<std::string> before;  // Nullopt for a file that is to be created.
  std::string after;
};
using FileChanges = std::map<std::string, FileChange>;  // The keys are real paths.

// Whether the file has exactly this text, or is missing if there is none.
bool has_content(const std::string& path, const std::optional<std::string_view>& text);
// Whether its mode forbids writing. Root obeys that too.
bool is_read_only(const std::string& path);

// Changes several of the user's files, and can change them back. Other runners wait during each step.
class Transaction {
 public:
  // `lock_timeout` bounds the wait for directory locks in write() and undo(). `script_path` is written last
  // and restored first: after a kill, a changed `cmp` line might not parse its old golden.
  Transaction(const FileChanges& changes, parse::Duration lock_timeout, std::string script_path = {})
      : changes_(changes), lock_timeout_(lock_timeout), script_path_(std::move(script_path)) {}

  // The paths that write() would change. Throws a fatal outcome if one is read-only or differs from `before`.
  [[nodiscard]] std::vector<std::string> list_pending_paths() const;
  // Writes nothing if list_pending_paths() throws, or `validate`, which receives its result. After any other
  // exception, call undo().
  void write(const std::function<void(const std::vector<std::string>& pending)>& validate = {});
  // Skips a file that has changed since write(). Throws a fatal outcome naming the files that it cannot
  // restore.
  void undo();
  // Undoes the write() of another Transaction with the same changes. Does nothing, and returns false, if one
  // of the files has changed since.
  bool revert();

 private:
  [[nodiscard]] std::vector<os::Lock> lock_directories() const;
  [[nodiscard]] os::Lock lock_directory(const std::string& directory, os::Clock::time_point start_time) const;
  void make_parent_directories(const std::string& path, std::vector<os::Lock>& locks);
  void restore_file(const std::string& path) const;

  const FileChanges& changes_;
  parse::Duration lock_timeout_;
  std::string script_path_;
  std::vector<std::string> written_;
  std::vector<std::string> made_directories_;  // The outermost comes first.
};

}  // namespace cliscript::update
