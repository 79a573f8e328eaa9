#pragma once

#include <string>

#include "os/windows/win32.h"

namespace cliscript::os {

// A security descriptor for a directory, which its content inherits.
LocalPointer<void> make_private_security_descriptor();
bool is_owned_by_current_user(const std::string& path);

}  // namespace cliscript::os
