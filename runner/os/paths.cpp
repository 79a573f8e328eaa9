#include "os/paths.h"

#include <algorithm>

namespace cliscript::os {
namespace {

bool is_separator(char c) { return c == '/' || c == get_path_separator(); }

std::size_t find_base_name_offset(std::string_view path) {
  const std::size_t root = get_root_length(path);
  std::size_t index = path.size();
  while (index > root && !is_separator(path[index - 1])) --index;
  return index;
}

void append_components(std::string& path, std::string_view names) {
  while (!names.empty()) {
    const std::string_view name(names.begin(), std::ranges::find_if(names, is_separator));
    names.remove_prefix(std::min(name.size() + 1, names.size()));
    if (name == "..") {
      path = get_parent_path(path);
    } else if (!name.empty() && name != ".") {
      path = join_path(path, name);
    }
  }
}

}  // namespace

bool has_separator(std::string_view path) { return std::ranges::any_of(path, is_separator); }

std::string join_path(std::string_view directory, std::string_view name) {
  std::string path;
  path.reserve(directory.size() + 1 + name.size());
  path += directory;
  if (!path.empty() && !is_separator(path.back())) path += get_path_separator();
  return path += name;
}

std::string make_absolute(std::string_view directory, std::string_view path) {
  const std::size_t root = get_root_length(path);
  std::string result(root == 0 ? directory : path.substr(0, root));
  // On Windows, "/x" is relative to the drive of `directory`.
  if (root == 1) result = directory.substr(0, get_root_length(directory));
  std::ranges::replace(result, '/', get_path_separator());
  append_components(result, path.substr(root));
  return result;
}

std::string get_parent_path(std::string_view path) {
  const std::size_t start = find_base_name_offset(path);
  return std::string(path.substr(0, start > get_root_length(path) ? start - 1 : start));
}

std::string get_base_name(std::string_view path) {
  return std::string(path.substr(find_base_name_offset(path)));
}

bool is_within(std::string_view directory, std::string_view path) {
  if (normalize_case(path.substr(0, directory.size())) != normalize_case(directory)) return false;
  return path.size() == directory.size() || is_separator(directory.back()) ||
         is_separator(path[directory.size()]);
}

}  // namespace cliscript::os
