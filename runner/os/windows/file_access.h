#pragma once

// Helpers shared by the file operations.

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "os/files.h"
#include "os/windows/win32.h"

namespace cliscript::os {

using FileTicks = std::chrono::duration<std::int64_t, std::ratio<1, 10'000'000>>;
// File times count from 1601.
constexpr FileTicks kUnixEpoch = std::chrono::seconds(11'644'473'600);

bool is_null_device(std::string_view path);
// Absolute, and with the \\?\ that lifts the limit of 260 characters.
std::wstring to_long_path(const std::string& path);
std::string strip_long_prefix(std::wstring_view path);

// Opens with all sharing modes. Returns null and sets the last error on failure.
Handle open_path(const std::string& path, DWORD access, DWORD disposition, DWORD flags);
// The same for a file or a directory that exists.
Handle open_entry(const std::string& path, DWORD access, DWORD flags = 0);
bool is_not_found_error(DWORD error);
// Throws FileError with the last error as its cause.
[[noreturn]] void throw_file_error(std::string_view action, const std::string& path);

// Six characters, lowercase because file names ignore case.
std::string make_random_name();

struct RawEntry {
  std::wstring name;
  DWORD attributes = 0;
};
// `directory` is a long path. Names stay in UTF-16, since not all have a form in UTF-8.
std::vector<RawEntry> list_raw_entries(const std::wstring& directory);

// Virus scanners, indexers and exiting processes hold files briefly, with no notification of release.
class RetryTimer {
 public:
  // Sleeps and returns true if `error` is transient and the timeout has not expired.
  [[nodiscard]] bool wait_before_retry(DWORD error);

 private:
  std::chrono::milliseconds waited_{};
};

}  // namespace cliscript::os
