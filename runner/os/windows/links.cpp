#include "os/windows/file_access.h"
// Must follow <windows.h>.
#include <winioctl.h>

#include <algorithm>
#include <array>

#include "os/files.h"
#include "os/paths.h"
#include "os/system.h"

namespace cliscript::os {
namespace {

// The layout of REPARSE_DATA_BUFFER, which only the driver kit declares. Offsets and lengths are in bytes.
struct ReparseData {
  ULONG tag;
  USHORT length;
  USHORT reserved;
  USHORT target_offset;
  USHORT target_length;
  USHORT label_offset;
  USHORT label_length;
  std::array<wchar_t, MAXIMUM_REPARSE_DATA_BUFFER_SIZE / sizeof(wchar_t)> names;
};

}  // namespace

std::string read_link(const std::string& path) {
  const Handle link = open_entry(path, FILE_READ_ATTRIBUTES, FILE_FLAG_OPEN_REPARSE_POINT);
  ReparseData data{};
  DWORD size = 0;
  if (!link || DeviceIoControl(link.get(), FSCTL_GET_REPARSE_POINT, nullptr, 0, &data, sizeof data, &size,
                               nullptr) == FALSE) {
    throw_file_error("read the link", path);
  }
  // Unlike a junction, a symbolic link has a field of flags before its names.
  const std::size_t start = (data.tag == IO_REPARSE_TAG_SYMLINK ? sizeof(ULONG) : 0) + data.target_offset;
  std::wstring target(std::wstring_view(data.names.data(), data.names.size())
                          .substr(start / sizeof(wchar_t), data.target_length / sizeof(wchar_t)));
  // The NT namespace form of the long prefix.
  if (target.starts_with(LR"(\??\)")) target[1] = L'\\';
  return strip_long_prefix(target);
}

void make_link(const std::string& path, const std::string& target) {
  std::wstring wide_target = widen(target);
  std::ranges::replace(wide_target, L'/', L'\\');
  DWORD flags = SYMBOLIC_LINK_FLAG_ALLOW_UNPRIVILEGED_CREATE;
  if (get_file_info(make_absolute(get_parent_path(path), target)).kind == FileKind::directory)
    flags |= SYMBOLIC_LINK_FLAG_DIRECTORY;
  const bool is_created = CreateSymbolicLinkW(to_long_path(path).c_str(), wide_target.c_str(), flags) != 0;
  if (!is_created && GetLastError() != ERROR_PRIVILEGE_NOT_HELD) throw_file_error("create the symlink", path);
  // Wine reports success without creating the link.
  if (!is_created || get_link_info(path).kind != FileKind::link) {
    throw FileError("create the symlink", path,
                    "this system does not allow symbolic links; guard the line with [symlink]");
  }
}

// Support depends on privileges, developer mode and the file system, so it is probed.
bool can_make_links() {
  static const bool is_supported = [] {
    const std::string directory = make_private_directory(join_path(get_temp_directory(), "link-trial-"));
    bool is_created = true;
    try {
      make_link(join_path(directory, "link"), "target");
    } catch (const FileError&) {
      is_created = false;
    }
    remove_tree(directory);
    return is_created;
  }();
  return is_supported;
}

}  // namespace cliscript::os
