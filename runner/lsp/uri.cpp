#include "lsp/uri.h"

#include <cstdint>
#include <format>

#include "base/numbers.h"
#include "base/strings.h"
#include "os/paths.h"
#include "os/system.h"

namespace cliscript::lsp {

std::optional<std::string> parse_file_uri(std::string_view uri) {
  if (!take_prefix(uri, "file:")) return std::nullopt;
  // Any other authority is the host of a UNC path.
  for (const std::string_view authority : {"//", "//localhost"}) {
    if (uri.starts_with(std::format("{}/", authority))) uri.remove_prefix(authority.size());
  }
  std::string path;
  while (uri.contains('%')) {
    path += take_until(uri, "%");
    const auto byte = to_integer<std::uint8_t>(uri.substr(0, 2), 16);
    if (!byte || uri.size() < 2) return std::nullopt;
    path += static_cast<char>(*byte);
    uri.remove_prefix(2);
  }
  path += uri;
  if (!path.starts_with('/') || path.contains('\0')) return std::nullopt;
  const bool has_drive_letter = path.find(':') == 2 && os::get_root_length(path.substr(1)) > 0;
  return os::make_absolute("/", path.substr(has_drive_letter ? 1 : 0));
}

std::string format_file_uri(const std::string& path) {
  constexpr std::string_view kUnescaped =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~/:";
  std::string escaped;
  for (char c : os::make_absolute(os::get_current_directory(), path)) {
    if (c == os::get_path_separator()) c = '/';
    escaped +=
        kUnescaped.contains(c) ? std::string(1, c) : std::format("%{:02X}", static_cast<unsigned char>(c));
  }
  if (escaped.starts_with("//")) return std::format("file:{}", escaped);
  return std::format("file://{}{}", escaped.starts_with('/') ? "" : "/", escaped);
}

}  // namespace cliscript::lsp
