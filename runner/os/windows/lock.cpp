#include "os/lock.h"

#include <cstdint>
#include <utility>

#include "os/files.h"
#include "os/paths.h"
#include "os/windows/ownership.h"

namespace cliscript::os {
namespace {

// FNV-1a, which unlike std::hash is the same in every build of the runner.
std::uint64_t hash_text(std::string_view text) {
  std::uint64_t hash = 14'695'981'039'346'656'037U;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 1'099'511'628'211U;
  return hash;
}

// The creator of the named event holds the lock. A mutex is recursive within a thread, and an open handle on
// the directory would interfere with programs that use it.
Lock try_lock_real_path(const std::string& real_path) {
  const std::wstring name = L"Global\\cliscript-" + std::to_wstring(hash_text(normalize_case(real_path)));
  SetLastError(ERROR_SUCCESS);
  Handle object(CreateEventW(nullptr, TRUE, FALSE, name.c_str()));
  const DWORD error = GetLastError();
  if (error == ERROR_ALREADY_EXISTS || error == ERROR_ACCESS_DENIED) return nullptr;
  if (!object) throw FileError("lock", real_path, format_system_error(error));
  return object;
}

Lock bind_loopback(int type, unsigned port) {
  static const int startup_error = [] {
    WSADATA ignored{};
    return WSAStartup(MAKEWORD(2, 2), &ignored);
  }();
  const SOCKET bound = WSASocketW(AF_INET, type, 0, nullptr, 0, WSA_FLAG_NO_HANDLE_INHERIT);
  check_result(startup_error == 0 && std::cmp_not_equal(bound, INVALID_SOCKET), "open a socket");
  const std::shared_ptr<SOCKET> lock(new SOCKET(bound), [](const SOCKET* socket_handle) {
    closesocket(*socket_handle);
    delete socket_handle;
  });
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_port = htons(static_cast<u_short>(port));
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  return bind(bound, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 ? lock : nullptr;
}

}  // namespace

Lock try_lock_directory(const std::string& path) {
  const auto real_path = find_real_path(path);
  if (!real_path) throw FileError("lock", path, "it does not exist");
  return try_lock_real_path(*real_path);
}

Lock try_lock_own_directory(const std::string& path) {
  if (!is_owned_by_current_user(path) || get_link_info(path).kind != FileKind::directory) return nullptr;
  const auto real_path = find_real_path(path);
  return real_path ? try_lock_real_path(*real_path) : nullptr;
}

Lock try_reserve_port(unsigned port) {
  const Lock lock = bind_loopback(SOCK_DGRAM, port + kPortCount);
  return lock && bind_loopback(SOCK_STREAM, port) && bind_loopback(SOCK_DGRAM, port) ? lock : nullptr;
}

}  // namespace cliscript::os
