#include "update/claims.h"

#include <format>
#include <functional>
#include <utility>

#include "core/outcome.h"
#include "launcher/fields.h"
#include "os/file_trees.h"
#include "os/files.h"
#include "os/paths.h"
#include "text/escapes.h"

namespace cliscript::update {

Claims::Claims(std::string directory, const std::string& script_path)
    : directory_(std::move(directory)),
      script_path_(directory_.empty() ? "" : os::find_real_path(script_path).value_or(script_path)) {}

std::string Claims::get_marker_path(const GoldenLocation& location) const {
  // A transcript's name is its line number, which an update changes.
  const std::string name = location.kind == GoldenLocation::Kind::section ? location.name : "";
  const std::string key = location.kind == GoldenLocation::Kind::file
                              ? location.path
                              : std::format("{}\n{}\n{}", script_path_, name, location.index);
  return os::join_path(directory_, std::to_string(std::hash<std::string>()(key)));
}

void Claims::add(const GoldenLocation& location) const {
  if (!directory_.empty()) os::create_file(get_marker_path(location), "");
}

bool Claims::contains(const GoldenLocation& location) const {
  return !directory_.empty() && os::get_file_info(get_marker_path(location)).kind != os::FileKind::missing;
}

// A write may have many goldens, so each has only a hard link to the one record.
void Claims::record_write(std::span<const GoldenLocation> locations, const RecordedWrite& write) const {
  if (directory_.empty() || locations.empty()) return;
  std::string record = launcher::encode_fields({write.author});
  for (const auto& [path, change] : write.changes) {
    record += launcher::encode_fields({path, change.before ? "" : "new",
                                       text::escape_golden(change.before.value_or("")),
                                       text::escape_golden(change.after)});
  }
  const std::string record_path =
      os::join_path(directory_, std::format("write-{}", std::hash<std::string>()(record)));
  const bool is_recorded = try_run([&] { os::write_file(record_path, record); }).has_passed();
  for (const auto& location : locations) {
    const auto link_record = [&] {
      const std::string link_path = get_marker_path(location) + ".write";
      os::remove_tree(link_path);
      os::make_hard_link(link_path, record_path);
    };
    // Without the record, the write cannot be reverted, but a second one is still rejected.
    if (!is_recorded || !try_run(link_record).has_passed()) add(location);
  }
}

std::optional<RecordedWrite> Claims::find_write(const GoldenLocation& location) const {
  const std::string marker_path = get_marker_path(location) + ".write";
  if (directory_.empty() || os::get_file_info(marker_path).size == 0) return std::nullopt;
  const os::Bytes record = os::read_file(marker_path);
  launcher::FieldReader fields(record.view(), '\0');
  RecordedWrite write{.author = fields.take_string(), .changes = {}};
  while (!fields.get_rest().empty()) {
    FileChange& change = write.changes[fields.take_string()];
    const bool is_new = !fields.take_string().empty();
    change.before = text::unescape_golden(fields.take_string());
    if (is_new) change.before.reset();
    change.after = text::unescape_golden(fields.take_string());
  }
  return write;
}

}  // namespace cliscript::update
