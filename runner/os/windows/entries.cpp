#include <format>
#include "os/access_time.h"
#include "os/files.h"

#include "os/windows/file_access.h"
#include "os/windows/ownership.h"

namespace cliscript::os {
namespace {

bool make_directory_with_security(const std::string& path, SECURITY_ATTRIBUTES* security) {
  if (CreateDirectoryW(to_long_path(path).c_str(), security) != FALSE) return true;
  if (GetLastError() != ERROR_ALREADY_EXISTS) throw_file_error("create the directory", path);
  return false;
}

}  // namespace

bool make_directory(const std::string& path) { return make_directory_with_security(path, nullptr); }

std::string make_private_directory(const std::string& prefix) {
  const LocalPointer<void> descriptor = make_private_security_descriptor();
  SECURITY_ATTRIBUTES security{sizeof(SECURITY_ATTRIBUTES), descriptor.get(), FALSE};
  for (;;) {
    std::string path = prefix + make_random_name();
    if (make_directory_with_security(path, &security)) return path;
  }
}

void make_hard_link(const std::string& path, const std::string& target) {
  if (CreateHardLinkW(to_long_path(path).c_str(), to_long_path(target).c_str(), nullptr) == FALSE)
    throw_file_error("create the hard link", path);
}

void rename_path(const std::string& source, const std::string& destination) {
  const std::string action = std::format("move {} to", source);
  RetryTimer retry_timer;
  while (MoveFileExW(to_long_path(source).c_str(), to_long_path(destination).c_str(),
                     MOVEFILE_REPLACE_EXISTING) == FALSE) {
    const DWORD error = GetLastError();
    if (get_link_info(destination).kind == FileKind::directory)
      throw FileError(action, destination, "the destination is a directory");
    if (!retry_timer.wait_before_retry(error))
      throw FileError(action, destination, format_system_error(error));
  }
}

// Windows has no umask.
unsigned set_umask(unsigned /*mask*/) { return 0; }
// Windows stores only the owner's write permission.
unsigned get_supported_mode_bits() { return 0200; }

void set_mode(const std::string& path, unsigned mode) {
  const std::wstring file = to_long_path(find_real_path(path).value_or(path));
  const DWORD old_attributes = GetFileAttributesW(file.c_str());
  const DWORD new_attributes = (mode & get_supported_mode_bits()) != 0
                                   ? old_attributes & ~DWORD{FILE_ATTRIBUTE_READONLY}
                                   : old_attributes | FILE_ATTRIBUTE_READONLY;
  if (old_attributes == INVALID_FILE_ATTRIBUTES ||
      SetFileAttributesW(file.c_str(), new_attributes) == FALSE) {
    throw_file_error("change the mode of", path);
  }
}

void set_modification_time(const std::string& path, FileTime time) {
  const auto ticks = static_cast<std::uint64_t>(
      (std::chrono::floor<FileTicks>(time.time_since_epoch()) + kUnixEpoch).count());
  const FILETIME timestamp{static_cast<DWORD>(ticks), static_cast<DWORD>(ticks >> 32U)};
  const Handle file = open_entry(path, FILE_WRITE_ATTRIBUTES);
  if (!file || SetFileTime(file.get(), nullptr, &timestamp, &timestamp) == FALSE)
    throw_file_error("touch", path);
}

// NTFS may delay an update of the access time by an hour.
bool clear_access_time(const std::string& /*path*/) { return false; }
bool has_access_time(const std::string& /*path*/) { return true; }

}  // namespace cliscript::os
