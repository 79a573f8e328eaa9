#pragma once

// File operations, implemented per system. Each throws FileError on failure.

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

namespace cliscript::os {

class FileError : public std::runtime_error {
 public:
  // The message is "cannot ACTION PATH: CAUSE".
  FileError(std::string_view action, std::string path, std::string_view cause);
  FileError(std::string_view action, std::string path, std::error_code cause);
  [[nodiscard]] const std::string& get_path() const { return path_; }

 private:
  std::string path_;
};

enum class FileKind { missing, regular, directory, link, other };
using FileTime = std::chrono::sys_time<std::chrono::nanoseconds>;

constexpr unsigned kWriteBits = 0222;
constexpr unsigned kSetGroupIdBit = 02000;
constexpr unsigned kNewFileMode = 0666;

struct FileInfo {
  FileKind kind = FileKind::missing;
  unsigned mode = 0;
  unsigned special_mode = 0;  // The set-id and sticky bits, which `mode` excludes.
  std::uint64_t size = 0;
  std::uint64_t link_count = 0;
  bool is_fifo = false;  // Its kind is `other`.
  FileTime modified{};
  FileTime status_changed{};  // The ctime, which a program cannot set. On Windows, it equals `modified`.
  std::pair<std::uint64_t, std::uint64_t> identity{};  // Device and inode; equal for hard links.
};

struct DirectoryEntry {
  std::string name;
  FileKind kind = FileKind::missing;  // Symlinks are not followed.
};

// The kind is FileKind::missing if `path` does not exist or has a non-directory component.
FileInfo get_file_info(const std::string& path);
FileInfo get_link_info(const std::string& path);
std::vector<DirectoryEntry> list_directory(const std::string& path);  // Unsorted.
std::string read_link(const std::string& path);
// The canonical path; nullopt if `path` or a symlink's target does not exist.
std::optional<std::string> find_real_path(const std::string& path);

// Fills the span from the front and returns the count, which is 0 at the end.
using Reader = std::function<std::size_t(std::span<char>)>;
// Accepts only regular files and the null device, since a pipe or a device could block indefinitely.
Reader open_file(const std::string& path, std::uint64_t offset = 0);
// Also accepts a pipe, and "-" for standard input.
Reader open_stream(const std::string& path);

using Writer = std::function<void(std::string_view)>;
// Accepts the same file kinds as open_file(). `mode` applies if the file is new.
Writer open_for_writing(const std::string& path, bool appends, unsigned mode = kNewFileMode);

// Both need an existing regular file. The first extends it with zeros.
void resize_file(const std::string& path, std::uint64_t size);
void overwrite_bytes(const std::string& path, std::uint64_t offset, std::string_view bytes);

// Returns false and changes nothing if `path` exists, even as a dangling symlink.
bool create_file(const std::string& path, std::string_view content);
// Replaces or creates atomically, through get_staging_path(). Preserves the mode, and the owner if permitted.
// `path` must not be a symlink, and must have only one writer at a time.
void replace_file(const std::string& path, std::string_view content);
// Makes this process and its future children see each value's file at its key's path. It cannot be undone,
// and no other process is affected. Returns false if the system does not allow it; the process must then
// exit.
bool shadow_files(const std::map<std::string, std::string>& replacements);

// Returns false if `path` exists.
bool make_directory(const std::string& path);
// A new directory that only this user can enter, named `prefix` plus six random characters.
std::string make_private_directory(const std::string& prefix);
void make_link(const std::string& path, const std::string& target);
void make_hard_link(const std::string& path, const std::string& target);
void rename_path(const std::string& source, const std::string& destination);
// Removes read-only content too, and never follows a symlink. A missing `path` is not an error.
void remove_tree(const std::string& path);
void set_mode(const std::string& path, unsigned mode);
// Sets the umask of this process and its future children, and returns the previous one.
unsigned set_umask(unsigned mask);
// The mode bits that this system stores.
unsigned get_supported_mode_bits();
void set_modification_time(const std::string& path, FileTime time);

}  // namespace cliscript::os
