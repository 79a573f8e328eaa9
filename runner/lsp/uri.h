#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cliscript::lsp {

// Returns the normalized absolute path, or nullopt unless `uri` is a valid file: URI.
std::optional<std::string> parse_file_uri(std::string_view uri);
// A relative `path` starts at the current directory.
std::string format_file_uri(const std::string& path);

}  // namespace cliscript::lsp
