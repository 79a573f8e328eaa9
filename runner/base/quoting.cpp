#include "base/quoting.h"

#include <format>

#include "base/strings.h"

namespace cliscript {

std::string quote(std::string_view text) { return std::format("'{}'", text); }

std::string quote_for_shell(std::string_view text) {
  constexpr std::string_view kSafeCharacters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%";
  if (!text.empty() && text.find_first_not_of(kSafeCharacters) == std::string_view::npos)
    return std::string(text);
  return quote(replace_all(text, "'", R"('\'')"));
}

}  // namespace cliscript
