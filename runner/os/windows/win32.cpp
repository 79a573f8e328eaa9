#include "os/windows/win32.h"

#include <algorithm>
#include <array>
#include <format>

#include "os/process.h"

namespace cliscript::os {

std::wstring widen(std::string_view text) {
  const auto size = static_cast<int>(text.size());
  std::wstring wide(text.size(), L'\0');
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): `size` is passed too
  const int length = MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size);
  wide.resize(static_cast<std::size_t>(length));
  return wide;
}

std::string narrow(std::wstring_view text) {
  constexpr std::size_t kMaxBytesPerUnit = 3;
  std::string bytes(text.size() * kMaxBytesPerUnit, '\0');
  const int size = WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()), bytes.data(),
                                       static_cast<int>(bytes.size()), nullptr, nullptr);
  bytes.resize(static_cast<std::size_t>(size));
  return bytes;
}

std::string format_system_error(DWORD error) {
  std::array<wchar_t, 512> message{};
  const DWORD length = FormatMessageW(
      FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK, nullptr,
      error, 0, message.data(), static_cast<DWORD>(message.size()), nullptr);
  std::string text = narrow({message.data(), length});
  text.erase(text.find_last_not_of(". \r\n") + 1);
  return text.empty() ? std::format("Windows error {}", error) : text;
}

void check_result(bool succeeded, std::string_view action) {
  if (succeeded) return;
  const std::string cause = format_system_error();
  throw ProcessError(std::format("cannot {}: {}", action, cause));
}

bool write_all(HANDLE file, std::string_view text) {
  constexpr std::size_t kMaxBytesPerWrite = std::size_t{16} << 20U;
  for (DWORD count = 0; !text.empty(); text.remove_prefix(count)) {
    const auto size = static_cast<DWORD>(std::min(text.size(), kMaxBytesPerWrite));
    if (WriteFile(file, text.data(), size, &count, nullptr) == FALSE) return false;
  }
  return true;
}

}  // namespace cliscript::os
