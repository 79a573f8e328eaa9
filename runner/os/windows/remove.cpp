#include "os/files.h"
#include "os/windows/file_access.h"

namespace cliscript::os {
namespace {

// Removes a link, not its target.
void remove_entry(const RawEntry& entry, RetryTimer& retry_timer) {
  const wchar_t* path = entry.name.c_str();
  if ((entry.attributes & FILE_ATTRIBUTE_READONLY) != 0) SetFileAttributesW(path, FILE_ATTRIBUTE_NORMAL);
  const auto remove = (entry.attributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? RemoveDirectoryW : DeleteFileW;
  while (remove(path) == FALSE) {
    const DWORD error = GetLastError();
    if (is_not_found_error(error)) return;
    if (!retry_timer.wait_before_retry(error))
      throw FileError("remove", strip_long_prefix(entry.name), format_system_error(error));
  }
}

}  // namespace

// Iterative, because directories can nest deeper than the stack allows.
void remove_tree(const std::string& path) {
  if (get_link_info(path).kind == FileKind::missing) return;
  const std::wstring root = to_long_path(path);
  std::vector<RawEntry> entries{{root, GetFileAttributesW(root.c_str())}};
  for (std::size_t index = 0; index < entries.size(); ++index) {
    constexpr DWORD kKindMask = FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT;
    if ((entries[index].attributes & kKindMask) != FILE_ATTRIBUTE_DIRECTORY) continue;
    for (const auto& child : list_raw_entries(entries[index].name)) {
      entries.push_back({entries[index].name + L'\\' + child.name, child.attributes});
    }
  }
  for (RetryTimer retry_timer; !entries.empty(); entries.pop_back())
    remove_entry(entries.back(), retry_timer);
}

}  // namespace cliscript::os
