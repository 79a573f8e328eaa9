#include <algorithm>

#include "os/paths.h"
#include "os/windows/file_access.h"

namespace cliscript::os {

char get_path_separator() { return '\\'; }

std::size_t get_root_length(std::string_view path) {
  constexpr std::string_view kSeparators = "\\/";
  const auto has_separator_at = [&](std::size_t index) {
    return path.find_first_of(kSeparators, index) == index;
  };
  if (is_null_device(path)) return path.size();
  if (path.size() >= 2 && path[1] == ':') return has_separator_at(2) ? 3 : 2;
  if (!has_separator_at(0)) return 0;
  if (!has_separator_at(1)) return 1;
  const std::size_t host_end = std::min(path.find_first_of(kSeparators, 2), path.size());
  const std::size_t share_end = path.find_first_of(kSeparators, host_end + 1);
  return share_end == std::string_view::npos ? path.size() : share_end + 1;
}

std::string normalize_case(std::string_view name) {
  std::wstring wide = widen(name);
  std::ranges::replace(wide, L'/', L'\\');
  const auto size = static_cast<int>(wide.size());
  LCMapStringEx(LOCALE_NAME_INVARIANT, LCMAP_UPPERCASE, wide.data(), size, wide.data(), size, nullptr,
                nullptr, 0);
  return narrow(wide);
}

}  // namespace cliscript::os
