#include "engine/section_baselines.h"

#include <format>
#include <functional>
#include <utility>

#include "os/file_trees.h"
#include "os/paths.h"

namespace cliscript::engine {
namespace {

// The limit on a script's size. A section that the script makes larger loses its baseline.
constexpr std::uint64_t kMaxSectionBytes = std::uint64_t{256} << 20U;

// The items of `entries` whose key is at or below `path`.
template <typename Map>
Map select_subtree(const Map& entries, const std::string& path) {
  const std::string key = os::normalize_case(path);
  const char separator = os::get_path_separator();
  Map found(entries.lower_bound(key + separator),
            entries.lower_bound(key + static_cast<char>(separator + 1)));
  if (const auto entry = entries.find(key); entry != entries.end()) found.insert(*entry);
  return found;
}

// `name` stands for `path`, which is `entry` or a directory above it.
std::string describe_change(std::string_view verb, const std::string& entry, const std::string& path,
                            const std::string& name) {
  return std::format("{} {}", verb,
                     entry.size() > path.size() ? os::join_path(name, entry.substr(path.size() + 1)) : name);
}

std::string_view get_change_verb(const std::string& entry) {
  return os::get_link_info(entry).kind == os::FileKind::missing ? "removed" : "changed";
}

}  // namespace

void SectionBaselines::record_section(const std::string& path, std::string_view content) {
  sections_[os::normalize_case(path)] = {.size = content.size(),
                                         .hash = std::hash<std::string_view>()(content)};
}

void SectionBaselines::record_directory_section(const std::string& path) {
  sections_[os::normalize_case(path)] = {.is_directory = true};
}

void SectionBaselines::record_script_write(const std::string& path, WriteKind kind) {
  // An edit does not make a file that a program added the script's own.
  if (kind == WriteKind::replace || os::get_link_info(path).kind == os::FileKind::missing)
    script_paths_.insert(os::normalize_case(path));
  for (const auto& [section_path, baseline] : select_subtree(sections_, path)) {
    if (kind == WriteKind::replace || read_fingerprint(section_path, baseline.size) == baseline)
      stale_paths_.insert(section_path);
  }
  for (const auto& [copy_path, copy] : select_subtree(copy_baselines_, path)) {
    if (kind == WriteKind::replace) {
      copy_baselines_.erase(copy_path);
    } else if (read_fingerprint(copy_path, kMaxSectionBytes) == copy.fingerprint) {
      stale_copies_.insert(copy_path);
    }
  }
}

void SectionBaselines::record_job_write(const std::string& path) {
  const std::string key = os::normalize_case(path);
  if (stale_paths_.erase(key) > 0) sections_.erase(key);
  if (stale_copies_.erase(key) > 0) copy_baselines_.erase(key);
}

void SectionBaselines::record_move(const std::string& source, const std::string& destination,
                                   const std::function<void()>& rename) {
  const std::size_t source_length = os::normalize_case(source).size();
  for (const auto& [path, baseline] : select_subtree(sections_, source)) {
    if (read_fingerprint(path, baseline.size) == baseline)
      stale_paths_.insert(os::normalize_case(destination) + path.substr(source_length));
  }
  CopiedEntries moved_copies;
  for (const auto& [path, copy] : select_subtree(copy_baselines_, source)) {
    if (stale_copies_.contains(path) || read_fingerprint(path, kMaxSectionBytes) == copy.fingerprint)
      moved_copies[os::normalize_case(destination) + path.substr(source_length)] = copy;
  }
  rename();  // It records a write of `destination`, which discards the baselines of copies there.
  for (const auto& [path, copy] : moved_copies) {
    copy_baselines_[path] = copy;
    stale_copies_.insert(path);
  }
}

void SectionBaselines::record_copy(const std::string& source, const std::string& destination,
                                   bool is_external) {
  if (!is_external && !has_sections(source) && !copy_baselines_.contains(os::normalize_case(source))) return;
  for (const auto& [path, entry] : select_subtree(copied_entries_, destination)) copied_entries_.erase(path);
  for (const auto& [path, entry] : read_copied_entries(source, destination))
    copied_entries_[path] = copy_baselines_[path] = entry;
}

void SectionBaselines::record_input(const std::string& path) {
  input_paths_.insert(os::normalize_case(path));
}

void SectionBaselines::refresh() {
  for (const auto& path : std::exchange(stale_paths_, {})) {
    sections_.erase(path);
    // A link that the script has put there may lead to any output.
    if (os::get_link_info(path).kind == os::FileKind::link) continue;
    if (const auto fingerprint = read_fingerprint(path, kMaxSectionBytes)) sections_[path] = *fingerprint;
  }
  for (const auto& path : std::exchange(stale_copies_, {})) {
    if (const auto copy = copy_baselines_.find(path); copy != copy_baselines_.end())
      copy->second.fingerprint = read_fingerprint(path, kMaxSectionBytes);
  }
}

std::optional<SectionBaselines::Fingerprint> SectionBaselines::read_fingerprint(const std::string& path,
                                                                                std::uint64_t max_size) {
  try {
    const os::FileInfo info = os::get_file_info(path);
    if (info.kind == os::FileKind::directory) return Fingerprint{.is_directory = true};
    if (info.kind != os::FileKind::regular || info.size > max_size) return std::nullopt;
    const os::Bytes content = os::read_file(path);
    return Fingerprint{.size = content.size(), .hash = std::hash<std::string_view>()(content.view())};
  } catch (const os::FileError&) {
    return std::nullopt;  // Tests make files unreadable on purpose.
  }
}

SectionBaselines::CopiedEntries SectionBaselines::read_copied_entries(const std::string& source,
                                                                      const std::string& destination) {
  CopiedEntries entries;
  const auto add_entry = [&entries](const std::string& original, const std::string& path) {
    entries[os::normalize_case(path)] = {.original = os::normalize_case(original),
                                         .fingerprint = read_fingerprint(path, kMaxSectionBytes)};
  };
  add_entry(source, destination);
  if (os::get_file_info(destination).kind != os::FileKind::directory) return entries;
  os::walk_tree(destination, [&](const std::string& relative_path, os::FileKind /*kind*/) {
    add_entry(os::make_absolute(source, relative_path), os::make_absolute(destination, relative_path));
    return true;
  });
  return entries;
}

bool SectionBaselines::has_sections(const std::string& path) const {
  const std::string key = os::normalize_case(path);
  const auto below = sections_.lower_bound(key + os::get_path_separator());
  return sections_.contains(key) || (below != sections_.end() && os::is_within(key, below->first));
}

bool SectionBaselines::is_written_by_script(const std::string& path) const {
  const std::string key = os::normalize_case(path);
  const auto below = script_paths_.lower_bound(key + os::get_path_separator());
  if (below != script_paths_.end() && os::is_within(key, *below)) return true;
  for (std::string ancestor = key; ancestor.size() > os::get_root_length(key);
       ancestor = os::get_parent_path(ancestor)) {
    if (script_paths_.contains(ancestor)) return true;
  }
  return false;
}

std::optional<std::string> SectionBaselines::find_change(const std::string& path, const std::string& name,
                                                         const std::string& ignored_path) const {
  const Sections sections = select_subtree(sections_, path);
  for (const auto& [entry, baseline] : sections) {
    if (stale_paths_.contains(entry) || read_fingerprint(entry, baseline.size) == baseline) continue;
    return describe_change(get_change_verb(entry), entry, path, name);
  }
  const bool is_file = sections.size() == 1 && sections.begin()->first.size() == path.size() &&
                       !sections.begin()->second.is_directory;
  if (is_file || os::get_file_info(path).kind != os::FileKind::directory) return std::nullopt;
  std::optional<std::string> change;
  os::walk_tree(path, [&](const std::string& relative_path, os::FileKind /*kind*/) {
    const std::string entry = os::make_absolute(path, relative_path);
    if (change || entry == ignored_path) return false;
    if (!has_sections(entry) && !is_written_by_script(entry))
      change = describe_change("added", entry, path, name);
    return true;
  });
  return change;
}

std::optional<std::string> SectionBaselines::find_copy_change(const std::string& path,
                                                              const std::string& name,
                                                              const std::string& compared_path) const {
  const auto root = copy_baselines_.find(os::normalize_case(path));
  if (root == copy_baselines_.end() || input_paths_.contains(root->second.original)) return std::nullopt;
  if (const auto& baseline = root->second.fingerprint;
      baseline && !baseline->is_directory && baseline->size == 0)
    return std::nullopt;
  if (!compared_path.empty() &&
      (has_sections(compared_path) || !select_subtree(copy_baselines_, compared_path).empty()))
    return std::nullopt;
  for (const auto& [entry, copy] : select_subtree(copy_baselines_, path)) {
    if (!stale_copies_.contains(entry) && read_fingerprint(entry, kMaxSectionBytes) != copy.fingerprint)
      return describe_change(get_change_verb(entry), entry, path, name);
  }
  return std::nullopt;
}

bool SectionBaselines::is_script_copy(const std::string& path, const std::string& original) const {
  if (const CopiedEntries entries = select_subtree(copied_entries_, path);
      !entries.empty() && entries == read_copied_entries(original, path))
    return true;
  const auto section = sections_.find(os::normalize_case(original));
  return section != sections_.end() && !section->second.is_directory &&
         script_paths_.contains(os::normalize_case(path)) &&
         read_fingerprint(path, section->second.size) == section->second;
}

}  // namespace cliscript::engine
