#include "update/row_journal.h"

#include <algorithm>
#include <format>
#include <functional>
#include <iterator>
#include <map>
#include <vector>

#include "launcher/fields.h"
#include "os/file_trees.h"
#include "os/paths.h"
#include "text/escapes.h"
#include "update/claims.h"
#include "update/transaction.h"

namespace cliscript::update {

std::string RowJournal::get_entry_path(const engine::Case& table_case) const {
  const std::string key = std::format("{}\n{}", script_.get_path(), table_case.name);
  return os::join_path(directory_, std::format("row-{}", std::hash<std::string>()(key)));
}

void RowJournal::add(const engine::Case& table_case, const RevisionSet& revisions) const {
  std::string entry;
  for (const Revision* revision : revisions.get_section_revisions()) {
    const auto [span, text] = make_section_edit(*revision);
    entry += launcher::encode_fields({revision->location.name, std::to_string(revision->location.index),
                                      revision->location.section == nullptr ? "new" : "",
                                      std::to_string(span.begin), std::to_string(span.end),
                                      text::escape_golden(text)});
  }
  os::write_file(get_entry_path(table_case), entry);
}

bool RowJournal::contains(const engine::Case& table_case) const {
  return os::get_file_info(get_entry_path(table_case)).kind != os::FileKind::missing;
}

bool RowJournal::commit(std::span<const engine::Case> cases, parse::Duration lock_timeout) const {
  const Claims claims(directory_, script_.get_path());
  std::map<std::string, std::string> texts_by_name;
  std::vector<parse::Edit> edits;
  std::vector<parse::Edit> additions;
  std::vector<GoldenLocation> locations;
  bool has_conflict = false;
  for (const auto& table_case : cases) {
    const os::Bytes entry = os::read_file(get_entry_path(table_case));
    os::remove_tree(get_entry_path(table_case));
    for (launcher::FieldReader fields(entry.view(), '\0'); !fields.get_rest().empty();) {
      const std::string name = fields.take_string();
      locations.push_back(
          {.kind = GoldenLocation::Kind::section, .name = name, .index = fields.take_integer<std::size_t>()});
      const bool is_new = !fields.take_string().empty();
      parse::Edit edit{
          .span = {.begin = fields.take_integer<std::size_t>(), .end = fields.take_integer<std::size_t>()},
          .text = text::unescape_golden(fields.take_string())};
      const auto [first, is_first] = texts_by_name.emplace(name, edit.text);
      has_conflict |= first->second != edit.text || claims.contains(locations.back());
      if (is_first) (is_new ? additions : edits).push_back(std::move(edit));
    }
  }
  if (has_conflict) return false;
  // New sections come last, since the body of an empty last section has the same offset.
  std::ranges::move(additions, std::back_inserter(edits));
  const parse::Document& document = script_.get_document();
  const FileChanges changes{
      {os::find_real_path(script_.get_path()).value_or(script_.get_path()),
       {.before = document.apply_edits({}), .after = document.apply_edits(std::move(edits))}}};
  const auto log_changes = [&](const std::vector<std::string>& pending) {
    change_log_.add(changes, pending);
    for (const auto& location : locations) claims.add(location);
  };
  return try_run([&] { Transaction(changes, lock_timeout).write(log_changes); }).has_passed();
}

}  // namespace cliscript::update
