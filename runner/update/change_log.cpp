#include "update/change_log.h"

#include <format>
#include <functional>
#include <optional>
#include <ranges>
#include <string_view>

#include "launcher/fields.h"
#include "os/file_trees.h"
#include "os/paths.h"

namespace cliscript::update {
namespace {

constexpr std::string_view kRevertedSuffix = ".reverted";

std::string compute_fingerprint(const std::optional<std::string_view>& content) {
  return content ? std::format("{}-{}", content->size(), std::hash<std::string_view>()(*content)) : "missing";
}

}  // namespace

std::string ChangeLog::get_entry_path(const std::string& path) const {
  return os::join_path(directory_, std::to_string(std::hash<std::string>()(path)));
}

void ChangeLog::add(const FileChanges& changes, std::span<const std::string> paths) const {
  if (directory_.empty()) return;
  // Only a file's first entry is created, and that has its original content's fingerprint.
  for (const auto& path : paths) {
    os::create_file(get_entry_path(path),
                    launcher::encode_fields({path, "changed", compute_fingerprint(changes.at(path).before)}));
  }
}

void ChangeLog::add_restored(const FileChanges& changes, const std::string& author) const {
  if (directory_.empty()) return;
  os::create_file(get_entry_path(author).append(kRevertedSuffix), author);
  for (const auto& path : changes | std::views::keys)
    os::create_file(get_entry_path(path), launcher::encode_fields({path, "restored", ""}));
}

std::vector<std::string> ChangeLog::list_reverted_tests() const {
  std::vector<std::string> names;
  for (const auto& entry : os::list_directory(directory_)) {
    if (entry.name.ends_with(kRevertedSuffix))
      names.emplace_back(os::read_file(os::join_path(directory_, entry.name)).view());
  }
  return names;
}

bool ChangeLog::contains(const std::string& path) const {
  return !directory_.empty() && os::get_file_info(get_entry_path(path)).kind != os::FileKind::missing;
}

std::map<std::string, std::string> ChangeLog::list_actions() const {
  std::map<std::string, std::string> actions_by_path;
  for (const auto& entry : os::list_directory(directory_)) {
    if (entry.name.ends_with(kRevertedSuffix)) continue;
    const os::Bytes content = os::read_file(os::join_path(directory_, entry.name));
    launcher::FieldReader fields(content.view(), '\0');
    const std::string path = fields.take_string();
    const std::string action = fields.take_string();
    const bool exists = os::get_file_info(path).kind == os::FileKind::regular;
    const std::string fingerprint =
        exists ? compute_fingerprint(os::read_file(path).view()) : compute_fingerprint(std::nullopt);
    if (fields.take_string() != fingerprint) actions_by_path.emplace(path, action);
  }
  return actions_by_path;
}

}  // namespace cliscript::update
