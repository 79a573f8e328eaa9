#include "os/windows/file_access.h"

#include <algorithm>
#include <random>
#include <thread>

#include "os/paths.h"

namespace cliscript::os {
namespace {

using namespace std::chrono_literals;

constexpr std::wstring_view kLongPrefix = LR"(\\?\)";
constexpr std::wstring_view kLongSharePrefix = LR"(\\?\UNC\)";
constexpr std::wstring_view kDevicePrefix = LR"(\\.\)";
constexpr std::wstring_view kSharePrefix = LR"(\\)";

struct SearchCloser {
  void operator()(HANDLE search) const { FindClose(search); }
};

}  // namespace

bool is_null_device(std::string_view path) { return path.size() == 3 && normalize_case(path) == "NUL"; }

std::wstring to_long_path(const std::string& path) {
  const std::wstring wide = widen(path);
  std::wstring full = read_growing_string(
      [&](wchar_t* text, DWORD size) { return GetFullPathNameW(wide.c_str(), size, text, nullptr); });
  if (full.starts_with(kLongPrefix) || full.starts_with(kDevicePrefix)) return full;
  if (full.starts_with(kSharePrefix)) return full.replace(0, kSharePrefix.size(), kLongSharePrefix);
  return full.insert(0, kLongPrefix);
}

std::string strip_long_prefix(std::wstring_view path) {
  if (path.starts_with(kLongSharePrefix))
    return narrow(kSharePrefix) + narrow(path.substr(kLongSharePrefix.size()));
  return narrow(path.substr(path.starts_with(kLongPrefix) ? kLongPrefix.size() : 0));
}

Handle open_path(const std::string& path, DWORD access, DWORD disposition, DWORD flags) {
  return adopt_handle(CreateFileW(to_long_path(path).c_str(), access,
                                  FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                                  disposition, flags, nullptr));
}

Handle open_entry(const std::string& path, DWORD access, DWORD flags) {
  return open_path(path, access, OPEN_EXISTING, flags | FILE_FLAG_BACKUP_SEMANTICS);
}

bool is_not_found_error(DWORD error) {
  return error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND || error == ERROR_INVALID_NAME ||
         error == ERROR_DIRECTORY;
}

void throw_file_error(std::string_view action, const std::string& path) {
  const std::string cause = format_system_error();
  throw FileError(action, path, cause);
}

std::string make_random_name() {
  constexpr std::string_view kCharacters = "abcdefghijklmnopqrstuvwxyz0123456789";
  std::random_device source;
  std::string name(6, '\0');
  for (char& c : name) c = kCharacters[source() % kCharacters.size()];
  return name;
}

std::vector<RawEntry> list_raw_entries(const std::wstring& directory) {
  const std::wstring pattern = directory + (directory.ends_with(L'\\') ? L"*" : L"\\*");
  WIN32_FIND_DATAW found{};
  HANDLE first =
      FindFirstFileExW(pattern.c_str(), FindExInfoBasic, &found, FindExSearchNameMatch, nullptr, 0);
  const std::unique_ptr<void, SearchCloser> search(first == INVALID_HANDLE_VALUE ? nullptr : first);
  std::vector<RawEntry> entries;
  for (bool has_entry = search != nullptr; has_entry; has_entry = FindNextFileW(first, &found) != FALSE) {
    const std::wstring_view name = std::data(found.cFileName);
    if (name != L"." && name != L"..") entries.push_back({std::wstring(name), found.dwFileAttributes});
  }
  const DWORD error = GetLastError();
  if (error != ERROR_NO_MORE_FILES)
    throw FileError("list", strip_long_prefix(directory), format_system_error(error));
  return entries;
}

bool RetryTimer::wait_before_retry(DWORD error) {
  const bool is_transient = error == ERROR_SHARING_VIOLATION || error == ERROR_ACCESS_DENIED ||
                            error == ERROR_DIR_NOT_EMPTY || error == ERROR_DELETE_PENDING;
  if (!is_transient || waited_ >= 3s) return false;
  const auto delay = std::clamp(waited_, 1ms, 50ms);
  std::this_thread::sleep_for(delay);
  waited_ += delay;
  return true;
}

}  // namespace cliscript::os
