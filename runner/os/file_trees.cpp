#include "os/file_trees.h"

#include <algorithm>
#include <format>
#include <utility>
#include <vector>

#include "os/paths.h"

namespace cliscript::os {
namespace {

constexpr int kMaxSymlinkDepth = 40;
constexpr std::string_view kStagingSuffix = ".cliscript-new";
constexpr std::size_t kMaxFileReadSize = std::size_t{4} << 20U;

std::string resolve_symlinks_recursively(const std::string& path, int& remaining_links) {
  if (auto real_path = find_real_path(path)) return *std::move(real_path);
  const std::string parent = get_parent_path(path);
  if (parent == path) return path;
  const std::string directory = resolve_symlinks_recursively(parent, remaining_links);
  const std::string name = get_base_name(path);
  std::string resolved = name.empty() ? directory : make_absolute(directory, name);
  if (get_link_info(resolved).kind != FileKind::link) return resolved;
  if (remaining_links-- == 0)
    throw FileError("resolve", resolved,
                    std::format("more than {} levels of symbolic links", kMaxSymlinkDepth));
  // Not normalized: ".." in a symlink's target applies after the symlinks that precede it.
  const std::string target = read_link(resolved);
  return resolve_symlinks_recursively(get_root_length(target) > 0 ? target : join_path(directory, target),
                                      remaining_links);
}

void walk_subtree(const std::string& directory, const std::string& prefix, const Visitor& visit) {
  auto entries = list_directory(directory);
  std::ranges::sort(entries, {}, &DirectoryEntry::name);
  for (const auto& [name, kind] : entries) {
    if (visit(prefix + name, kind) && kind == FileKind::directory) {
      walk_subtree(join_path(directory, name), prefix + name + '/', visit);
    }
  }
}

}  // namespace

FileError::FileError(std::string_view action, std::string path, std::string_view cause)
    : std::runtime_error(std::format("cannot {} {}: {}", action, path, cause)), path_(std::move(path)) {}

FileError::FileError(std::string_view action, std::string path, std::error_code cause)
    : FileError(action, std::move(path), cause.message()) {}

Bytes read_all(const Reader& read, std::size_t max_bytes) {
  Bytes content;
  // The read size starts small because most files are small.
  for (std::size_t chunk = 4096; content.size() <= max_bytes; chunk = std::min(chunk * 2, kMaxFileReadSize)) {
    const std::size_t count = read(content.reserve_tail(chunk));
    if (count == 0) break;
    content.commit(count);
  }
  return content;
}

Bytes read_file(const std::string& path) { return read_all(open_file(path)); }

std::size_t fill_buffer(const Reader& read, std::span<char> buffer) {
  std::size_t filled = 0;
  for (std::size_t count = 1; count > 0 && filled < buffer.size(); filled += count)
    count = read(buffer.subspan(filled));
  return filled;
}

void write_file(const std::string& path, std::string_view content, unsigned mode) {
  open_for_writing(path, false, mode)(content);
}

void append_file(const std::string& path, std::string_view content) { open_for_writing(path, true)(content); }

void copy_all(const Reader& read, const Writer& write, const std::function<void()>& on_chunk) {
  Bytes buffer;
  const auto chunk = buffer.reserve_tail(kChunkSize);
  while (const std::size_t count = read(chunk)) {
    write({chunk.data(), count});
    if (on_chunk) on_chunk();
  }
}

void copy_file(const std::string& source, const std::string& destination,
               const std::function<void()>& on_chunk) {
  const Reader read = open_file(source);
  if (!is_same_file(destination, source))
    copy_all(read, open_for_writing(destination, false, get_file_info(source).mode), on_chunk);
}

bool is_same_file(const std::string& a, const std::string& b) {
  const FileInfo first = get_file_info(a);
  return first.kind != FileKind::missing && first.identity == get_file_info(b).identity;
}

std::string get_staging_path(const std::string& path) {
  return join_path(get_parent_path(path),
                   std::format(".{:x}{}", std::hash<std::string>()(get_base_name(path)), kStagingSuffix));
}

bool is_staging_path(std::string_view path) { return path.ends_with(kStagingSuffix); }

void make_directories(const std::string& path) {
  const FileKind kind = get_file_info(path).kind;
  if (kind == FileKind::directory) return;
  if (const std::string parent = get_parent_path(path); kind == FileKind::missing && parent != path)
    make_directories(parent);
  if (!make_directory(path) && get_file_info(path).kind != FileKind::directory) {
    throw FileError("create the directory", path, "a file has that name");
  }
}

std::string resolve_symlinks(const std::string& path) {
  int remaining_links = kMaxSymlinkDepth;
  return resolve_symlinks_recursively(path, remaining_links);
}

void walk_tree(const std::string& directory, const Visitor& visit) { walk_subtree(directory, "", visit); }

}  // namespace cliscript::os
