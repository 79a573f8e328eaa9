#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <memory>

#include "os/files.h"
#include "os/posix/descriptor.h"

namespace cliscript::os {
namespace {

bool is_not_found_error(int error) { return error == ENOENT || error == ENOTDIR; }

FileTime to_file_time(const timespec& time) {
  return FileTime(std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec));
}

FileInfo stat_at(int directory, const std::string& path, int flags) {
  struct stat info{};
  if (fstatat(directory, path.c_str(), &info, flags) != 0) {
    if (is_not_found_error(errno)) return {};
    throw FileError("inspect", path, get_last_error());
  }
#ifdef __APPLE__
  const timespec modified = info.st_mtimespec;
  const timespec status_changed = info.st_ctimespec;
#else
  const timespec modified = info.st_mtim;
  const timespec status_changed = info.st_ctim;
#endif
  FileKind kind = FileKind::other;
  if (S_ISREG(info.st_mode)) kind = FileKind::regular;
  if (S_ISDIR(info.st_mode)) kind = FileKind::directory;
  if (S_ISLNK(info.st_mode)) kind = FileKind::link;
  return {.kind = kind,
          .mode = info.st_mode & 0777U,
          .special_mode = info.st_mode & 07000U,
          .size = static_cast<std::uint64_t>(info.st_size),
          .link_count = info.st_nlink,
          .is_fifo = S_ISFIFO(info.st_mode),
          .modified = to_file_time(modified),
          .status_changed = to_file_time(status_changed),
          .identity = {info.st_dev, info.st_ino}};
}

struct DirectoryCloser {
  void operator()(DIR* directory) const { closedir(directory); }
};

}  // namespace

FileInfo get_file_info(const std::string& path) { return stat_at(AT_FDCWD, path, 0); }
FileInfo get_link_info(const std::string& path) { return stat_at(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW); }

std::vector<DirectoryEntry> list_open_directory(Descriptor directory, const std::string& path) {
  const std::unique_ptr<DIR, DirectoryCloser> stream(directory ? fdopendir(directory.get()) : nullptr);
  if (!stream) throw FileError("list", path, get_last_error());
  const int number = directory.release();
  std::vector<DirectoryEntry> entries;
  while (const dirent* entry = readdir(stream.get())) {
    std::string name = static_cast<const char*>(entry->d_name);
    if (name == "." || name == "..") continue;
    FileKind kind = entry->d_type == DT_DIR ? FileKind::directory : FileKind::regular;
    if (entry->d_type == DT_LNK) {
      kind = FileKind::link;
    } else if (entry->d_type == DT_SOCK) {
      kind = FileKind::other;
    } else if (entry->d_type != DT_DIR && entry->d_type != DT_REG) {
      kind = stat_at(number, name, AT_SYMLINK_NOFOLLOW).kind;
    }
    entries.push_back({.name = std::move(name), .kind = kind});
  }
  return entries;
}

std::vector<DirectoryEntry> list_directory(const std::string& path) {
  return list_open_directory(Descriptor(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)), path);
}

std::string read_link(const std::string& path) {
  std::array<char, PATH_MAX> target{};
  const ssize_t size = readlink(path.c_str(), target.data(), target.size());
  if (size < 0) throw FileError("read the link", path, get_last_error());
  return {target.data(), static_cast<std::size_t>(size)};
}

std::optional<std::string> find_real_path(const std::string& path) {
  std::array<char, PATH_MAX> real_path{};
  if (realpath(path.c_str(), real_path.data()) != nullptr) return real_path.data();
  if (is_not_found_error(errno)) return std::nullopt;
  throw FileError("resolve", path, get_last_error());
}

}  // namespace cliscript::os
