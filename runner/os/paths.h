#pragma once

// Lexical operations on UTF-8 paths. Results use the native separator; '/' is accepted everywhere.
// std::filesystem::path is not used because it allocates a component list, which is several times slower.

#include <cstddef>
#include <string>
#include <string_view>

namespace cliscript::os {

// Implemented per system.
char get_path_separator();
// The length of the leading "/", "C:\" or "\\host\share\"; 0 for a relative path.
std::size_t get_root_length(std::string_view path);
// The comparison key of a file or variable name; Windows ignores case.
std::string normalize_case(std::string_view name);

bool has_separator(std::string_view path);
std::string join_path(std::string_view directory, std::string_view name);
// Resolves `path` against the absolute `directory`, and removes "." and ".." lexically.
std::string make_absolute(std::string_view directory, std::string_view path);
std::string get_parent_path(std::string_view path);
std::string get_base_name(std::string_view path);
// Whether `path` is `directory` or a descendant of it. Both must be absolute and normalized.
bool is_within(std::string_view directory, std::string_view path);

}  // namespace cliscript::os
