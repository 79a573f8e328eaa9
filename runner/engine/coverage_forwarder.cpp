#include "engine/coverage_forwarder.h"

#include <algorithm>
#include <format>
#include <string_view>
#include <utility>

#include "os/file_trees.h"
#include "os/paths.h"

namespace cliscript::engine {
namespace {

// The suffix precedes the extension, so that a glob such as *.profraw matches.
void create_file_with_unused_name(const std::string& path, std::string_view content) {
  const std::string name = os::get_base_name(path);
  const std::size_t stem_end = path.size() - name.size() + std::min(name.rfind('.'), name.size());
  std::string candidate = path;
  for (int number = 1; !os::create_file(candidate, content); ++number)
    candidate = std::format("{}-{}{}", path.substr(0, stem_end), number, path.substr(stem_end));
}

}  // namespace

std::string CoverageForwarder::add_destination(const std::string& root, std::string destination,
                                               bool keeps_existing) {
  std::string source = os::join_path(root, std::format(".cliscript-coverage.{}", routes_.size()));
  os::make_directories(source);
  routes_.push_back(
      {.source = source, .destination = std::move(destination), .keeps_existing = keeps_existing});
  return source;
}

void CoverageForwarder::forward_files() const {
  for (const auto& route : routes_) {
    os::walk_tree(route.source, [&route](const std::string& name, os::FileKind kind) {
      if (kind != os::FileKind::regular) return true;
      const std::string source = os::join_path(route.source, name);
      const std::string destination = os::join_path(route.destination, name);
      os::make_directories(os::get_parent_path(destination));
      if (route.keeps_existing) {
        create_file_with_unused_name(destination, os::read_file(source).view());
      } else {
        os::copy_file(source, destination);
      }
      return true;
    });
  }
}

}  // namespace cliscript::engine
