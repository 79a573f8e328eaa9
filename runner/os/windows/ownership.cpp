#include "os/windows/ownership.h"

#include <aclapi.h>
#include <sddl.h>

#include <array>

#include "os/windows/file_access.h"

namespace cliscript::os {
namespace {

std::wstring format_sid(PSID sid) {
  wchar_t* text = nullptr;
  check_result(ConvertSidToStringSidW(sid, &text) != FALSE, "format a security identifier");
  return LocalPointer<wchar_t>(text).get();
}

// `information_class` is TokenUser or TokenOwner. Both structures start with a pointer to the SID that
// follows.
std::wstring get_token_sid(TOKEN_INFORMATION_CLASS information_class) {
  HANDLE opened = nullptr;
  check_result(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &opened) != FALSE, "find the user");
  const Handle token(opened);
  std::array<PSID, ((sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE) / sizeof(PSID)) + 1> information{};
  DWORD size = 0;
  check_result(GetTokenInformation(token.get(), information_class, static_cast<void*>(information.data()),
                                   sizeof information, &size) != FALSE,
               "find the user");
  return format_sid(information.front());
}

}  // namespace

LocalPointer<void> make_private_security_descriptor() {
  // Protected from the parent's rules; inherited by files and directories; full access.
  static const std::wstring rules = L"D:P(A;OICI;FA;;;" + get_token_sid(TokenUser) + L")";
  PSECURITY_DESCRIPTOR descriptor = nullptr;
  check_result(ConvertStringSecurityDescriptorToSecurityDescriptorW(rules.c_str(), SDDL_REVISION_1,
                                                                    &descriptor, nullptr) != FALSE,
               "create a security descriptor");
  return LocalPointer<void>(descriptor);
}

bool is_owned_by_current_user(const std::string& path) {
  const Handle file = open_entry(path, READ_CONTROL, FILE_FLAG_OPEN_REPARSE_POINT);
  PSID owner = nullptr;
  PSECURITY_DESCRIPTOR descriptor = nullptr;
  if (!file || GetSecurityInfo(file.get(), SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION, &owner, nullptr,
                               nullptr, nullptr, &descriptor) != ERROR_SUCCESS) {
    return false;
  }
  const LocalPointer<void> descriptor_owner(descriptor);
  // Files that an administrator creates belong to the group, which is then the token's owner.
  return owner != nullptr &&
         (format_sid(owner) == get_token_sid(TokenUser) || format_sid(owner) == get_token_sid(TokenOwner));
}

}  // namespace cliscript::os
