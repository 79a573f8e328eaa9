#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <format>

#include "os/access_time.h"
#include "os/files.h"
#include "os/posix/descriptor.h"

namespace cliscript::os {

bool make_directory(const std::string& path) {
  if (mkdir(path.c_str(), 0777) == 0) return true;
  if (errno == EEXIST) return false;
  throw FileError("create the directory", path, get_last_error());
}

std::string make_private_directory(const std::string& prefix) {
  std::string path = prefix + "XXXXXX";
  if (mkdtemp(path.data()) == nullptr) throw FileError("create the directory", path, get_last_error());
  return path;
}

void make_link(const std::string& path, const std::string& target) {
  if (symlink(target.c_str(), path.c_str()) != 0)
    throw FileError("create the symlink", path, get_last_error());
}

void make_hard_link(const std::string& path, const std::string& target) {
  if (link(target.c_str(), path.c_str()) != 0)
    throw FileError("create the hard link", path, get_last_error());
}

void rename_path(const std::string& source, const std::string& destination) {
  if (std::rename(source.c_str(), destination.c_str()) == 0) return;
  const std::error_code cause = get_last_error();
  throw FileError(std::format("move {} to", source), destination, cause);
}

void set_mode(const std::string& path, unsigned mode) {
  if (chmod(path.c_str(), static_cast<mode_t>(mode)) != 0)
    throw FileError("change the mode of", path, get_last_error());
}

unsigned set_umask(unsigned mask) { return umask(static_cast<mode_t>(mask)); }
unsigned get_supported_mode_bits() { return 07777; }

void set_modification_time(const std::string& path, FileTime time) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
  const timespec timestamp{.tv_sec = static_cast<time_t>(seconds.time_since_epoch().count()),
                           .tv_nsec = static_cast<long>((time - seconds).count())};
  const std::array times{timestamp, timestamp};
  if (utimensat(AT_FDCWD, path.c_str(), times.data(), 0) != 0)
    throw FileError("touch", path, get_last_error());
}

bool clear_access_time(const std::string& path) {
  const std::array times{timespec{}, timespec{.tv_sec = 0, .tv_nsec = UTIME_OMIT}};
  return utimensat(AT_FDCWD, path.c_str(), times.data(), 0) == 0;
}

bool has_access_time(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) != 0 || status.st_atime != 0;
}

}  // namespace cliscript::os
