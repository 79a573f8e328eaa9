#include "engine/globs.h"

#include <algorithm>
#include <set>
#include <utility>

#include "os/file_trees.h"
#include "os/files.h"
#include "os/paths.h"
#include "text/utf8.h"

namespace cliscript::engine {
namespace {

bool has_wildcard(std::string_view glob) { return glob.contains(kAnyText) || glob.contains(kAnyCharacter); }

std::string resolve_relative(const std::string& directory, const std::string& path) {
  return os::get_root_length(path) > 0 ? path : os::join_path(directory, path);
}

// Each of `prefixes` is empty or ends in a separator.
std::vector<std::string> list_matching_entries(std::string_view glob,
                                               const std::vector<std::string>& prefixes,
                                               const std::string& directory, const EntryCallback& on_entry) {
  std::vector<std::string> found;
  for (const auto& prefix : prefixes) {
    const std::string parent = resolve_relative(directory, prefix);
    if (os::get_file_info(parent).kind != os::FileKind::directory) continue;
    for (const auto& entry : os::list_directory(parent)) {
      on_entry();
      if (match_glob(glob, entry.name)) found.push_back(prefix + entry.name);
    }
  }
  return found;
}

// The entries below `prefixes`, without names that have a leading dot. Unless `is_last`, only directories,
// each with a trailing slash, and `prefixes` themselves.
std::vector<std::string> list_descendants(const std::vector<std::string>& prefixes,
                                          const std::string& directory, bool is_last,
                                          const EntryCallback& on_entry) {
  std::set<std::string> found;
  for (const auto& prefix : prefixes) {
    const std::string parent = resolve_relative(directory, prefix);
    if (os::get_file_info(parent).kind != os::FileKind::directory) continue;
    if (!is_last && !found.insert(prefix).second) continue;
    os::walk_tree(parent, [&](const std::string& name, os::FileKind kind) {
      on_entry();
      if (name.starts_with('.') || name.contains("/.")) return false;
      if (is_last) return found.insert(prefix + name).second;
      return kind == os::FileKind::directory && found.insert(prefix + name + '/').second;
    });
  }
  return {found.begin(), found.end()};
}

}  // namespace

bool match_glob(std::string_view glob, std::string_view name) {
  if (name.starts_with('.') && !glob.starts_with('.')) return false;
  // Backtracking to the last star is sufficient.
  std::size_t glob_offset = 0;
  std::size_t after_star = 0;
  std::size_t star_end = 0;
  const auto get_step = [name](std::size_t start) {
    return std::max<std::size_t>(text::get_character_length(name.substr(start)), 1);
  };
  for (std::size_t offset = 0; offset < name.size();) {
    const char expected = glob_offset < glob.size() ? glob[glob_offset] : '/';
    if (expected == kAnyText) {
      after_star = ++glob_offset;
      star_end = offset;
    } else if (expected == name[offset] || expected == kAnyCharacter) {
      offset += expected == name[offset] ? 1 : get_step(offset);
      ++glob_offset;
    } else if (after_star > 0) {
      glob_offset = after_star;
      star_end += get_step(star_end);
      offset = star_end;
    } else {
      return false;
    }
  }
  return glob.find_first_not_of(kAnyText, glob_offset) == std::string_view::npos;
}

std::vector<std::string> expand_glob(std::string_view glob, const std::string& directory,
                                     const EntryCallback& on_entry) {
  const std::string separators{'/', os::get_path_separator()};
  std::vector<std::string> paths(1);
  bool are_listed = false;
  while (!glob.empty()) {
    const std::string_view part = glob.substr(0, std::max<std::size_t>(glob.find_first_of(separators), 1));
    glob.remove_prefix(part.size());
    are_listed = has_wildcard(part);
    if (part == std::string(2, kAnyText)) {
      paths = list_descendants(paths, directory, glob.empty(), on_entry);
      glob.remove_prefix(std::min(glob.find_first_not_of(separators), glob.size()));
    } else if (are_listed) {
      paths = list_matching_entries(part, paths, directory, on_entry);
    } else {
      for (auto& path : paths) path += part;
    }
  }
  std::erase_if(paths, [&](const std::string& path) {
    if (are_listed) return path.empty();
    const bool requires_directory = separators.contains(path.back());
    const std::string full = resolve_relative(directory, path);
    return requires_directory ? os::get_file_info(full).kind != os::FileKind::directory
                              : os::get_link_info(full).kind == os::FileKind::missing;
  });
  std::ranges::sort(paths);
  return paths;
}

}  // namespace cliscript::engine
