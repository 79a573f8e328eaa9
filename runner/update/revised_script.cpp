#include "update/revised_script.h"

#include <algorithm>
#include <map>
#include <utility>

#include "parse/markdown.h"
#include "parse/txtar.h"

namespace cliscript::update {

bool changes_only_row_sections(const engine::Script& script, const engine::Case& table_case,
                               const RevisionSet& revisions) {
  const auto has_glob = [](const parse::Axis& axis) { return !axis.glob.empty(); };
  if (table_case.row_names.size() != 1 || parse::is_markdown_name(script.get_path()) ||
      std::ranges::any_of(script.get_directives().axes, has_glob))
    return false;
  return std::ranges::all_of(revisions.get_all(), [&](const Revision& revision) {
    return revision.edits.empty() &&
           (revision.location.kind == GoldenLocation::Kind::file ||
            script.get_tables().find_owning_row(revision.location.name) == table_case.row_names.front());
  });
}

RevisedScript::RevisedScript(const engine::Script& script, const engine::Case& table_case,
                             const RevisionSet& revisions)
    : original_(script), row_names_(table_case.row_names) {
  if (changes_only_row_sections(script, table_case, revisions)) {
    revise_row_sections(revisions);
  } else if (auto edits = revisions.get_script_edits(); !edits.empty()) {
    reparsed_.emplace(script.get_path(), script.get_document().apply_edits(std::move(edits)));
  }
}

void RevisedScript::revise_row_sections(const RevisionSet& revisions) {
  // A txtar script's first step is its only archive.
  engine::Sections sections = original_.get_tables().select_sections(
      *original_.get_document().steps.front().get_unpack(), row_names_);
  std::map<const parse::Section*, std::size_t> indexes;
  for (const parse::Section* section : sections) indexes.emplace(section, indexes.size());
  for (const Revision* revision : revisions.get_section_revisions()) {
    const GoldenLocation& location = revision->location;
    const parse::Section*& slot =
        location.section == nullptr ? sections.emplace_back() : sections.at(indexes.at(location.section));
    slot = nullptr;
    if (!revision->new_text) continue;
    slot = &revised_sections_.emplace_back(parse::Section{
        .name = location.name,
        .content = revised_texts_.emplace_back(location.is_quoted ? parse::quote_section(*revision->new_text)
                                                                  : *revision->new_text),
        .line = location.section == nullptr ? revision->line : location.section->line});
  }
  std::erase(sections, nullptr);
  row_sections_ = std::move(sections);
}

engine::Case RevisedScript::adapt_case(engine::Case table_case) const {
  if (row_sections_ && table_case.row_names == row_names_) table_case.sections = &*row_sections_;
  return table_case;
}

}  // namespace cliscript::update
