#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "update/golden_location.h"

namespace cliscript::update {

struct Revision {
  GoldenLocation location;
  std::optional<std::string> old_text{};  // Nullopt if the golden is missing.
  std::optional<std::string> new_text{};  // Nullopt if the section is to be removed.
  std::size_t line = 0;                   // Line of the test that led to the comparison.
  std::string directory{};                // Real path of the golden directory that has this file, if any.
  bool is_reencoding = false;  // The golden matches, and changes only with the syntax of its `cmp` line.
  // Edits to the script besides the section's own: a transcript, or the `cmp` line.
  std::vector<parse::Edit> edits{};
  // All directories above a golden that is created or removed: see locate_directory().
  std::vector<GoldenLocation> parent_directories{};
};

// The edit that gives a revised section its new text.
parse::Edit make_section_edit(const Revision& revision);

// The revisions of one run, in order. A golden that two lines compare with has two, with the same new text.
class RevisionSet {
 public:
  // Throws a fatal outcome if an earlier revision gives the same golden another text.
  void add(Revision revision);
  // Records a matching file of a golden directory that has revisions. Its old and new text are equal.
  void add_unchanged(Revision revision) { unchanged_.push_back(std::move(revision)); }
  [[nodiscard]] const std::vector<Revision>& get_unchanged() const { return unchanged_; }
  // The first revision of the golden at `real_path`, or null. `section` is null for a file.
  [[nodiscard]] const Revision* find(const std::string& real_path, const parse::Section* section) const;
  [[nodiscard]] const std::vector<Revision>& get_all() const { return all_; }
  [[nodiscard]] bool empty() const { return all_.empty(); }
  // The first revision of each section.
  [[nodiscard]] std::vector<const Revision*> get_section_revisions() const;
  [[nodiscard]] std::vector<parse::Edit> get_script_edits() const;

 private:
  std::vector<Revision> all_;
  std::vector<Revision> unchanged_;
  std::map<std::pair<std::string, const parse::Section*>, std::size_t> first_indexes_;
};

}  // namespace cliscript::update
