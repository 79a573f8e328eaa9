#include <fcntl.h>
#include <sys/stat.h>

#include <cstdio>
#include <memory>

#include "os/file_trees.h"
#include "os/files.h"
#include "os/posix/descriptor.h"

namespace cliscript::os {
namespace {

// Without O_NONBLOCK, opening a named pipe blocks until its other end is opened.
Descriptor open_regular_file(std::string_view action, const std::string& path, int flags, unsigned mode) {
  Descriptor file(open(path.c_str(), flags | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, mode));
  struct stat info{};
  if (!file || fstat(file.get(), &info) != 0) throw FileError(action, path, get_last_error());
  if (!S_ISREG(info.st_mode) && find_real_path(path) != "/dev/null") {
    throw FileError(action, path, S_ISDIR(info.st_mode) ? "it is a directory" : "it is not a regular file");
  }
  return file;
}

Reader make_reader(Descriptor opened, const std::string& path) {
  if (!opened) throw FileError("read", path, get_last_error());
  return [file = std::make_shared<Descriptor>(std::move(opened)), path](std::span<char> buffer) {
    const ssize_t count = read(file->get(), buffer.data(), buffer.size());
    if (count < 0) throw FileError("read", path, get_last_error());
    return static_cast<std::size_t>(count);
  };
}

}  // namespace

Reader open_file(const std::string& path, std::uint64_t offset) {
  Descriptor file = open_regular_file("read", path, O_RDONLY, 0);
  if (offset > 0 && lseek(file.get(), static_cast<off_t>(offset), SEEK_SET) < 0)
    throw FileError("read", path, get_last_error());
  return make_reader(std::move(file), path);
}

Reader open_stream(const std::string& path) {
  return make_reader(
      Descriptor(path == "-" ? fcntl(0, F_DUPFD_CLOEXEC, 0) : open(path.c_str(), O_RDONLY | O_CLOEXEC)),
      path);
}

bool create_file(const std::string& path, std::string_view content) {
  Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kNewFileMode));
  if (!file && errno == EEXIST) return false;
  if (!file || !write_all(file.get(), content) || close(file.release()) != 0)
    throw FileError("write", path, get_last_error());
  return true;
}

Writer open_for_writing(const std::string& path, bool appends, unsigned mode) {
  const int flags = O_WRONLY | O_CREAT | (appends ? O_APPEND : O_TRUNC);
  return [file = std::make_shared<Descriptor>(open_regular_file("write", path, flags, mode)),
          path](std::string_view content) {
    if (!write_all(file->get(), content)) throw FileError("write", path, get_last_error());
  };
}

void resize_file(const std::string& path, std::uint64_t size) {
  const Descriptor file = open_regular_file("resize", path, O_WRONLY, 0);
  if (ftruncate(file.get(), static_cast<off_t>(size)) != 0) throw FileError("resize", path, get_last_error());
}

void overwrite_bytes(const std::string& path, std::uint64_t offset, std::string_view bytes) {
  const Descriptor file = open_regular_file("write", path, O_WRONLY, 0);
  if (lseek(file.get(), static_cast<off_t>(offset), SEEK_SET) < 0 || !write_all(file.get(), bytes))
    throw FileError("write", path, get_last_error());
}

void replace_file(const std::string& path, std::string_view content) {
  struct stat old_info{};
  const bool exists = stat(path.c_str(), &old_info) == 0;
  if (exists ? access(path.c_str(), W_OK) != 0 : errno != ENOENT)
    throw FileError("write", path, get_last_error());
  const std::string temporary_path = get_staging_path(path);
  unlink(temporary_path.c_str());
  const Descriptor file(
      open(temporary_path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600U : kNewFileMode));
  if (!file) throw FileError("write", path, get_last_error());
  // Only root may change the owner; for other users the failure is ignored.
  [[maybe_unused]] const int ignored = exists ? fchown(file.get(), old_info.st_uid, old_info.st_gid) : 0;
  if ((exists && fchmod(file.get(), old_info.st_mode & 07777U) != 0) || !write_all(file.get(), content) ||
      fsync(file.get()) != 0 || std::rename(temporary_path.c_str(), path.c_str()) != 0) {
    const std::error_code cause = get_last_error();
    unlink(temporary_path.c_str());
    throw FileError("write", path, cause);
  }
}

}  // namespace cliscript::os
