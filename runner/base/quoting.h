#pragma once

#include <string>
#include <string_view>

namespace cliscript {

// Puts `text` in single quotes for a message. It escapes nothing.
std::string quote(std::string_view text);
// The POSIX shell word that means exactly `text`.
std::string quote_for_shell(std::string_view text);

}  // namespace cliscript
