#include <fcntl.h>
#include <sys/stat.h>

#include <cstdio>
#include <format>

#include "os/files.h"
#include "os/paths.h"
#include "os/posix/descriptor.h"

namespace cliscript::os {
namespace {

// Each level holds a descriptor, so deeper subtrees are moved to the root and removed from there.
constexpr int kMaxDepth = 32;

// Uses directory descriptors, so that symlinks and PATH_MAX do not affect it.
class TreeRemover {
 public:
  void remove(int parent, const std::string& name, const std::string& path, bool is_directory, int depth) {
    // Trying this first also stops at a mount point, before anything on it is touched.
    if (unlinkat(parent, name.c_str(), is_directory ? AT_REMOVEDIR : 0) == 0 || errno == ENOENT) return;
    if (!is_directory || (errno != ENOTEMPTY && errno != EEXIST))
      throw FileError("remove", path, get_last_error());
    const Descriptor directory = open_for_removal(parent, name, path);
    if (depth == 0) root_descriptor_ = directory.get();
    if (depth == kMaxDepth) {
      deferred_names_.push_back(std::format(".cliscript-deep-{}", ++deferred_count_));
      if (renameat(parent, name.c_str(), root_descriptor_, deferred_names_.back().c_str()) == 0) return;
      throw FileError("remove", path, get_last_error());
    }
    for (const auto& entry :
         list_open_directory(Descriptor(fcntl(directory.get(), F_DUPFD_CLOEXEC, 0)), path)) {
      remove(directory.get(), entry.name, join_path(path, entry.name), entry.kind == FileKind::directory,
             depth + 1);
    }
    while (depth == 0 && !deferred_names_.empty()) {
      const std::string deferred_name = std::move(deferred_names_.back());
      deferred_names_.pop_back();
      remove(root_descriptor_, deferred_name, join_path(path, deferred_name), true, 1);
    }
    if (unlinkat(parent, name.c_str(), AT_REMOVEDIR) != 0) throw FileError("remove", path, get_last_error());
  }

 private:
  static Descriptor open_for_removal(int parent, const std::string& name, const std::string& path) {
    if (faccessat(parent, name.c_str(), R_OK | W_OK | X_OK, 0) != 0)
      fchmodat(parent, name.c_str(), S_IRWXU, 0);
    Descriptor directory(openat(parent, name.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    if (!directory) throw FileError("remove", path, get_last_error());
    return directory;
  }

  int root_descriptor_ = -1;
  std::vector<std::string> deferred_names_;
  std::size_t deferred_count_ = 0;
};

}  // namespace

void remove_tree(const std::string& path) {
  const FileKind kind = get_link_info(path).kind;
  if (kind != FileKind::missing) TreeRemover().remove(AT_FDCWD, path, path, kind == FileKind::directory, 0);
}

}  // namespace cliscript::os
