#pragma once

// The only header that includes <windows.h>. Provides handle ownership, text conversion and error reporting.

#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <winsock2.h>
// After <winsock2.h>, or it would bring in the older sockets.
#include <windows.h>

#include <memory>
#include <string>
#include <string_view>

namespace cliscript::os {

struct HandleCloser {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, HandleCloser>;

// For the calls that fail with INVALID_HANDLE_VALUE rather than null.
inline Handle adopt_handle(HANDLE handle) {
  return Handle(handle == INVALID_HANDLE_VALUE ? nullptr : handle);
}

struct LocalMemoryDeleter {
  void operator()(void* memory) const { LocalFree(memory); }
};
template <typename T>
using LocalPointer = std::unique_ptr<T, LocalMemoryDeleter>;

// Convert between UTF-8 and UTF-16. Invalid sequences become U+FFFD.
std::wstring widen(std::string_view text);
std::string narrow(std::wstring_view text);

// Calls `fill(buffer, size)`, which returns the length of its text, or at least `size` if that does not fit.
template <typename Fill>
std::wstring read_growing_string(const Fill& fill) {
  for (std::wstring text(MAX_PATH, L'\0');; text.resize(text.size() * 2)) {
    const DWORD length = fill(text.data(), static_cast<DWORD>(text.size()));
    if (length < text.size()) return text.erase(length);
  }
}

std::string format_system_error(DWORD error = GetLastError());
// Unless `succeeded`, throws ProcessError: "cannot ACTION: CAUSE".
void check_result(bool succeeded, std::string_view action);
// Returns false and sets the last error on failure.
bool write_all(HANDLE file, std::string_view text);

}  // namespace cliscript::os
