#include "os/paths.h"

namespace cliscript::os {

char get_path_separator() { return '/'; }
std::size_t get_root_length(std::string_view path) { return path.starts_with('/') ? 1 : 0; }
std::string normalize_case(std::string_view name) { return std::string(name); }

}  // namespace cliscript::os
