#pragma once

#include <span>
#include <string>

#include "engine/cases.h"
#include "parse/quantities.h"
#include "update/change_log.h"
#include "update/revisions.h"
#include "update/update.h"

namespace cliscript::update {

// Verified changes to the sections of a table's rows, so that the script is written once and not once for
// each row. Each case's entry is a file, so that parallel workers can add them.
class RowJournal {
 public:
  // `script` must outlive the journal.
  RowJournal(const Options& options, const engine::Script& script)
      : directory_(options.claims_directory), change_log_(options.log_directory), script_(script) {}

  // changes_only_row_sections() must be true for `revisions`, and they must have no file.
  void add(const engine::Case& table_case, const RevisionSet& revisions) const;
  [[nodiscard]] bool contains(const engine::Case& table_case) const;
  // Writes the entries of `cases` to the script, and removes them. Returns false, with the script unchanged,
  // if they conflict or it cannot be written; an update of each case by itself then reports the cause.
  [[nodiscard]] bool commit(std::span<const engine::Case> cases, parse::Duration lock_timeout) const;

 private:
  [[nodiscard]] std::string get_entry_path(const engine::Case& table_case) const;

  std::string directory_;
  ChangeLog change_log_;
  const engine::Script& script_;
};

}  // namespace cliscript::update
