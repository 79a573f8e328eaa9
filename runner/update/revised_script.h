#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "engine/cases.h"
#include "update/revisions.h"

namespace cliscript::update {

// Whether `revisions` change nothing in `script` but sections of the row of `table_case`. Only the cases of
// that row can then be affected, and they differ from it in `each=` words alone.
bool changes_only_row_sections(const engine::Script& script, const engine::Case& table_case,
                               const RevisionSet& revisions);

// A script as it would be after `revisions`, for a trial run. If they change only files or one row's
// sections, the text is not parsed again, which would make the update of a table quadratic.
class RevisedScript {
 public:
  // `script` and `revisions` must outlive this object.
  RevisedScript(const engine::Script& script, const engine::Case& table_case, const RevisionSet& revisions);
  RevisedScript(const RevisedScript&) = delete;
  RevisedScript& operator=(const RevisedScript&) = delete;
  ~RevisedScript() = default;

  [[nodiscard]] const engine::Script& get_script() const { return reparsed_ ? *reparsed_ : original_; }
  // The case to run get_script() with. It refers to this object.
  [[nodiscard]] engine::Case adapt_case(engine::Case table_case) const;

 private:
  void revise_row_sections(const RevisionSet& revisions);

  const engine::Script& original_;
  std::vector<std::string> row_names_;
  std::optional<engine::Script> reparsed_;
  std::optional<engine::Sections> row_sections_;
  std::deque<parse::Section> revised_sections_;
  std::deque<std::string> revised_texts_;
};

}  // namespace cliscript::update
