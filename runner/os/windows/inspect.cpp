#include <algorithm>

#include "os/files.h"
#include "os/paths.h"
#include "os/system.h"
#include "os/windows/command_line.h"
#include "os/windows/file_access.h"

namespace cliscript::os {
namespace {

constexpr unsigned kReadBits = 0444;
constexpr unsigned kExecuteBits = 0111;

std::uint64_t combine_halves(DWORD high, DWORD low) { return (std::uint64_t{high} << 32U) | low; }

FileTime to_file_time(const FILETIME& time) {
  constexpr auto kRange = std::chrono::duration_cast<FileTicks>(FileTime::duration::max());
  const FileTicks ticks(static_cast<FileTicks::rep>(combine_halves(time.dwHighDateTime, time.dwLowDateTime)));
  return FileTime(std::clamp(ticks - kUnixEpoch, -kRange, kRange));
}

// Symbolic links and junctions. Other reparse points, such as files in the cloud, hold their own content.
bool is_link(HANDLE file) {
  FILE_ATTRIBUTE_TAG_INFO info{};
  return GetFileInformationByHandleEx(file, FileAttributeTagInfo, &info, sizeof info) != FALSE &&
         IsReparseTagNameSurrogate(info.ReparseTag) != 0;
}

FileInfo inspect_entry(const std::string& path, bool follows_links) {
  const Handle file =
      open_entry(path, FILE_READ_ATTRIBUTES, follows_links ? 0 : FILE_FLAG_OPEN_REPARSE_POINT);
  if (!file && is_not_found_error(GetLastError())) return {};
  if (!file) throw_file_error("inspect", path);
  if (GetFileType(file.get()) != FILE_TYPE_DISK) return {.kind = FileKind::other, .mode = kNewFileMode};
  BY_HANDLE_FILE_INFORMATION info{};
  if (GetFileInformationByHandle(file.get(), &info) == FALSE) throw_file_error("inspect", path);
  const auto has_attribute = [&info](DWORD attribute) { return (info.dwFileAttributes & attribute) != 0; };
  FileKind kind = has_attribute(FILE_ATTRIBUTE_DIRECTORY) ? FileKind::directory : FileKind::regular;
  if (!follows_links && has_attribute(FILE_ATTRIBUTE_REPARSE_POINT) && is_link(file.get()))
    kind = FileKind::link;
  return {.kind = kind,
          .mode = kReadBits | (has_attribute(FILE_ATTRIBUTE_READONLY) ? 0 : kWriteBits) |
                  (kind == FileKind::directory || has_program_extension(path) ? kExecuteBits : 0),
          .size = combine_halves(info.nFileSizeHigh, info.nFileSizeLow),
          .link_count = info.nNumberOfLinks,
          .modified = to_file_time(info.ftLastWriteTime),
          .status_changed = to_file_time(info.ftLastWriteTime),
          .identity = {info.dwVolumeSerialNumber, combine_halves(info.nFileIndexHigh, info.nFileIndexLow)}};
}

}  // namespace

FileInfo get_file_info(const std::string& path) { return inspect_entry(path, true); }
FileInfo get_link_info(const std::string& path) { return inspect_entry(path, false); }

std::vector<DirectoryEntry> list_directory(const std::string& path) {
  std::vector<DirectoryEntry> entries;
  for (const auto& [wide_name, attributes] : list_raw_entries(to_long_path(path))) {
    std::string name = narrow(wide_name);
    FileKind kind = (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? FileKind::directory : FileKind::regular;
    if ((attributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0) kind = get_link_info(join_path(path, name)).kind;
    entries.push_back({.name = std::move(name), .kind = kind});
  }
  return entries;
}

std::optional<std::string> find_real_path(const std::string& path) {
  if (is_null_device(path)) return get_null_device();
  const Handle file = open_entry(path, FILE_READ_ATTRIBUTES);
  if (!file && is_not_found_error(GetLastError())) return std::nullopt;
  if (!file) throw_file_error("resolve", path);
  const std::wstring real_path = read_growing_string([&file](wchar_t* text, DWORD size) {
    return GetFinalPathNameByHandleW(file.get(), text, size, FILE_NAME_NORMALIZED);
  });
  if (!real_path.empty()) return strip_long_prefix(real_path);
  // Some RAM disks cannot name an open file, nor can Wine when the name is long.
  const std::string cause = format_system_error();
  const std::string full = strip_long_prefix(to_long_path(path));
  if (get_link_info(full).kind == FileKind::link) throw FileError("resolve", path, cause);
  return get_parent_path(full) == full
             ? full
             : join_path(find_real_path(get_parent_path(full)).value_or(get_parent_path(full)),
                         get_base_name(full));
}

}  // namespace cliscript::os
