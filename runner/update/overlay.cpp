#include "update/overlay.h"

#include "os/file_trees.h"
#include "os/paths.h"
#include "update/golden_location.h"

namespace cliscript::update {

os::SharedBytes ProposedFiles::find_text(const std::string& path) const {
  const auto found = texts_.empty() ? texts_.end() : texts_.find(os::resolve_symlinks(path));
  return found == texts_.end() ? nullptr : found->second;
}

std::vector<std::string> ProposedFiles::list_files(const std::string& directory) const {
  if (texts_.empty()) return {};
  const std::string real_path = os::resolve_symlinks(directory);
  std::vector<std::string> names;
  for (auto entry = texts_.upper_bound(real_path);
       entry != texts_.end() && entry->first.starts_with(real_path); ++entry) {
    if (os::is_within(real_path, entry->first)) names.push_back(make_relative_name(real_path, entry->first));
  }
  return names;
}

}  // namespace cliscript::update
