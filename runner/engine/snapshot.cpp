#include "engine/snapshot.h"

#include "core/outcome.h"
#include "golden/byte_difference.h"
#include "os/file_trees.h"
#include "os/paths.h"

namespace cliscript::engine {
namespace {

void copy_entry(const std::string& source, const std::string& destination,
                const CancellationCheck& check_cancellation) {
  check_cancellation();
  os::FileInfo info;
  std::vector<os::DirectoryEntry> entries;
  os::Reader read;
  const Outcome opening = try_run([&] {
    info = os::get_link_info(source);
    if (info.kind == os::FileKind::directory) entries = os::list_directory(source);
    if (info.kind == os::FileKind::regular) read = os::open_file(source);
  });
  if (!opening.has_passed()) return;
  // The owner of the copy must be able to read it, whoever owns the original.
  unsigned owner_mode = 0400;
  if (info.kind == os::FileKind::directory) {
    owner_mode = 0500;
    os::make_directory(destination);
    for (const auto& entry : entries)
      copy_entry(os::join_path(source, entry.name), os::join_path(destination, entry.name),
                 check_cancellation);
  } else if (info.kind == os::FileKind::regular) {
    os::copy_all(read, os::open_for_writing(destination, false), check_cancellation);
  } else {
    if (info.kind == os::FileKind::link) os::make_link(destination, os::read_link(source));
    return;
  }
  os::set_modification_time(destination, info.modified);
  os::set_mode(destination, info.mode | owner_mode);
}

// Throws FileError if `source` is no longer readable.
bool has_same_content(const std::string& source, const std::string& snapshot, os::FileKind kind) {
  if (kind == os::FileKind::link) return os::read_link(source) == os::read_link(snapshot);
  return kind != os::FileKind::regular ||
         !golden::find_first_difference(os::Content::from_file(snapshot), os::Content::from_file(source),
                                        [] {});
}

}  // namespace

void take_snapshot(const std::string& source, const std::string& destination,
                   const CancellationCheck& check_cancellation) {
  copy_entry(os::find_real_path(source).value_or(source), destination, check_cancellation);
}

std::optional<std::string> find_changed_entry(const std::string& source, const std::string& snapshot,
                                              SnapshotCheck check) {
  std::optional<std::string> changed_path;
  const auto compare_entry = [&](const std::string& path, const std::string& copy, os::FileKind kind) {
    bool is_unchanged = false;
    try_run([&] {
      const os::FileInfo info =
          kind == os::FileKind::link ? os::get_link_info(path) : os::get_file_info(path);
      is_unchanged =
          info.kind == kind && (check == SnapshotCheck::existence || has_same_content(path, copy, kind));
    });
    if (!is_unchanged) changed_path = path;
    return is_unchanged;
  };
  const os::FileKind root_kind = os::get_link_info(snapshot).kind;
  if (root_kind == os::FileKind::missing) return std::nullopt;
  if (compare_entry(source, snapshot, root_kind) && root_kind == os::FileKind::directory) {
    os::walk_tree(snapshot, [&](const std::string& name, os::FileKind kind) {
      // A staging file belongs to a concurrent update.
      return !changed_path && !os::is_staging_path(name) &&
             compare_entry(os::make_absolute(source, name), os::join_path(snapshot, name), kind);
    });
  }
  return changed_path;
}

}  // namespace cliscript::engine
