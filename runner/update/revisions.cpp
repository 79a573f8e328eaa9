#include "update/revisions.h"

#include <algorithm>
#include <iterator>

#include <utility>
#include "core/outcome.h"
#include "parse/txtar.h"

namespace cliscript::update {

parse::Edit make_section_edit(const Revision& revision) {
  const GoldenLocation& location = revision.location;
  if (!revision.new_text) return {location.section->whole, ""};
  if (location.section == nullptr)
    return parse::make_new_section_edit(*location.unpack, location.name, *revision.new_text);
  return {location.section->body,
          location.is_quoted ? parse::quote_section(*revision.new_text) : *revision.new_text};
}

void RevisionSet::add(Revision revision) {
  if (const GoldenLocation& location = revision.location; location.kind != GoldenLocation::Kind::transcript) {
    const auto [first, is_first] = first_indexes_.try_emplace({location.path, location.section}, all_.size());
    if (!is_first && all_[first->second].new_text != revision.new_text)
      throw_fatal("cannot update {}: it is compared with two different outputs", location.name);
  }
  all_.push_back(std::move(revision));
}

const Revision* RevisionSet::find(const std::string& real_path, const parse::Section* section) const {
  const auto first = first_indexes_.find({real_path, section});
  return first == first_indexes_.end() ? nullptr : &all_[first->second];
}

std::vector<const Revision*> RevisionSet::get_section_revisions() const {
  std::vector<const Revision*> found;
  for (const auto& revision : all_) {
    const GoldenLocation& location = revision.location;
    if (location.kind == GoldenLocation::Kind::section && find(location.path, location.section) == &revision)
      found.push_back(&revision);
  }
  return found;
}

std::vector<parse::Edit> RevisionSet::get_script_edits() const {
  std::vector<parse::Edit> edits;
  std::vector<parse::Edit> additions;
  for (const auto& revision : all_) edits.insert(edits.end(), revision.edits.begin(), revision.edits.end());
  for (const Revision* revision : get_section_revisions())
    (revision->location.section == nullptr ? additions : edits).push_back(make_section_edit(*revision));
  // New sections come last, since the body of an empty last section has the same offset.
  std::ranges::move(additions, std::back_inserter(edits));
  return edits;
}

}  // namespace cliscript::update
