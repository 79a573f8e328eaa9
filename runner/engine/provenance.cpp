#include "engine/provenance.h"

#include <ranges>

#include <utility>
#include "os/paths.h"

namespace cliscript::engine {

bool has_text(const os::Content& content, const std::optional<std::string_view>& text) {
  return text && content.size() == text->size() && content.load()->view() == *text;
}

void Provenance::index_sections() {
  for (auto& unpacked : std::exchange(unindexed_, {})) {
    for (const auto& [path, section] : std::views::zip(unpacked.real_paths, unpacked.sections))
      sections_[os::normalize_case(path)] = section;
    if (unpacked.unpack->end) extensible_unpack_ = std::move(unpacked);
  }
}

const parse::Section* Provenance::find_section(const std::string& real_path) {
  index_sections();
  const auto found = sections_.find(os::normalize_case(real_path));
  return found == sections_.end() ? nullptr : found->second;
}

bool Provenance::is_unchanged_section(const std::string& real_path, const os::Content& content) {
  const parse::Section* section = find_section(real_path);
  return section != nullptr && has_text(content, section->content);
}

const std::optional<Provenance::Unpacked>& Provenance::find_extensible_unpack() {
  index_sections();
  return extensible_unpack_;
}

void Provenance::record_capture(const std::string& name, const os::SharedBytes& origin) {
  if (origin && last_origin_.buffer.lock() != origin)
    last_origin_ = {.buffer = origin,
                    .hash = hashes_outputs_ ? std::hash<std::string_view>()(origin->view()) : 0};
  captures_[name] = origin ? last_origin_ : OutputId();
}

}  // namespace cliscript::engine
