#include <algorithm>

#include "os/file_trees.h"
#include "os/files.h"
#include "os/paths.h"
#include "os/windows/file_access.h"

namespace cliscript::os {
namespace {

Handle open_regular_file(std::string_view action, const std::string& path, DWORD access, DWORD disposition,
                         DWORD attributes = FILE_ATTRIBUTE_NORMAL) {
  Handle file = open_path(path, access, disposition, attributes);
  if (!file) {
    const std::string cause = format_system_error();
    throw FileError(action, path,
                    get_file_info(path).kind == FileKind::directory ? "it is a directory" : cause);
  }
  if (GetFileType(file.get()) != FILE_TYPE_DISK && !is_null_device(path)) {
    throw FileError(action, path, "it is not a regular file");
  }
  return file;
}

Handle open_at_offset(std::string_view action, const std::string& path, DWORD access, std::uint64_t offset) {
  Handle file = open_regular_file(action, path, access, OPEN_EXISTING);
  LARGE_INTEGER distance{};
  distance.QuadPart = static_cast<LONGLONG>(offset);
  if (offset > 0 && SetFilePointerEx(file.get(), distance, nullptr, FILE_BEGIN) == FALSE)
    throw_file_error(action, path);
  return file;
}

Reader make_reader(std::shared_ptr<void> file, const std::string& path) {
  return [file = std::move(file), path](std::span<char> buffer) -> std::size_t {
    const auto size = static_cast<DWORD>(std::min<std::size_t>(buffer.size(), MAXDWORD));
    DWORD count = 0;
    if (ReadFile(file.get(), buffer.data(), size, &count, nullptr) != FALSE) return count;
    if (GetLastError() != ERROR_BROKEN_PIPE && GetLastError() != ERROR_HANDLE_EOF)
      throw_file_error("read", path);
    return 0;
  };
}

void write_or_throw(const Handle& file, const std::string& path, std::string_view content) {
  if (!file || !write_all(file.get(), content)) throw_file_error("write", path);
}

}  // namespace

Reader open_file(const std::string& path, std::uint64_t offset) {
  return make_reader(open_at_offset("read", path, GENERIC_READ, offset), path);
}

Reader open_stream(const std::string& path) {
  if (path == "-") return make_reader({GetStdHandle(STD_INPUT_HANDLE), [](HANDLE /*borrowed*/) {}}, path);
  Handle file = open_path(path, GENERIC_READ, OPEN_EXISTING, 0);
  if (!file) throw_file_error("read", path);
  return make_reader(std::move(file), path);
}

bool create_file(const std::string& path, std::string_view content) {
  const Handle file = open_path(path, GENERIC_WRITE, CREATE_NEW, FILE_FLAG_OPEN_REPARSE_POINT);
  if (!file) {
    const std::string cause = format_system_error();
    if (get_link_info(path).kind != FileKind::missing) return false;
    throw FileError("write", path, cause);
  }
  // In any directory, CON, NUL and the like name devices.
  if (GetFileType(file.get()) != FILE_TYPE_DISK) return false;
  write_or_throw(file, path, content);
  return true;
}

Writer open_for_writing(const std::string& path, bool appends, unsigned mode) {
  // CREATE_ALWAYS fails on a hidden file, and resets the attributes of any other.
  const auto file = std::make_shared<Handle>(
      open_regular_file("write", path, appends ? FILE_APPEND_DATA : GENERIC_WRITE, OPEN_ALWAYS,
                        (mode & kWriteBits) == 0 ? FILE_ATTRIBUTE_READONLY : FILE_ATTRIBUTE_NORMAL));
  if (!appends && !is_null_device(path) && SetEndOfFile(file->get()) == FALSE)
    throw_file_error("write", path);
  return [file, path](std::string_view content) { write_or_throw(*file, path, content); };
}

void resize_file(const std::string& path, std::uint64_t size) {
  const Handle file = open_at_offset("resize", path, GENERIC_WRITE, size);
  if (SetEndOfFile(file.get()) == FALSE) throw_file_error("resize", path);
}

void overwrite_bytes(const std::string& path, std::uint64_t offset, std::string_view bytes) {
  write_or_throw(open_at_offset("write", path, GENERIC_WRITE, offset), path, bytes);
}

void replace_file(const std::string& path, std::string_view content) {
  if (const FileInfo info = get_file_info(path);
      info.kind != FileKind::missing && (info.mode & kWriteBits) == 0)
    throw FileError("write", path, "it is read-only");
  const std::string temporary_path = get_staging_path(path);
  DeleteFileW(to_long_path(temporary_path).c_str());
  Handle file = open_path(temporary_path, GENERIC_WRITE, CREATE_NEW, 0);
  if (!file) throw_file_error("write", path);
  try {
    write_or_throw(file, path, content);
    if (FlushFileBuffers(file.get()) == FALSE) throw_file_error("write", path);
    file.reset();
    rename_path(temporary_path, path);
  } catch (const FileError&) {
    DeleteFileW(to_long_path(temporary_path).c_str());
    throw;
  }
}

bool shadow_files(const std::map<std::string, std::string>& /*replacements*/) { return false; }

}  // namespace cliscript::os
