#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/state.h"
#include "golden/compare.h"
#include "update/captured_values.h"
#include "update/revisions.h"
#include "update/rewrite.h"

namespace cliscript::update {

// What earlier lines of the run contribute to a plan.
struct PlanningContext {
  RevisionSet revisions{};
  CapturedValues captured{};
};

// The revisions that would turn one mismatch into a match. Planning changes no file and no variable.
class RevisionPlan {
 public:
  struct Changes {
    std::vector<Revision> revisions;
    std::vector<Revision> unchanged;  // See RevisionSet::add_unchanged().
    golden::Bindings::List captures;  // Variables that the new goldens set.
  };

  // The current step of `state` must be the failed check. A dry run skips the rewriting of large goldens.
  RevisionPlan(engine::State& state, PlanningContext& context, bool is_dry_run);
  // Call once. Throws UpdateError if an update cannot resolve `mismatch`.
  Changes compute_changes(const engine::Mismatch& mismatch);

 private:
  struct Draft {
    Revision revision;
    golden::Syntax syntax;
  };
  void add_mismatch(const engine::FileMismatch& mismatch);
  void add_mismatch(const engine::DirectoryMismatch& mismatch);
  void add_mismatch(const engine::TranscriptMismatch& mismatch);
  void add_mismatch(const engine::TextMismatch& mismatch);
  void rewrite_file(golden::Comparison& comparison, bool exists);
  void remove_file(const std::string& name);
  Revision make_revision(const std::string& name, const std::optional<os::Content>& content);
  Rewrite rewrite_text(golden::Comparison& comparison, const GoldenLocation& location);
  [[nodiscard]] parse::Edit make_command_edit(const golden::Syntax& syntax) const;
  std::vector<Revision> finish_revisions();
  std::vector<Revision> list_unchanged_files();

  engine::State& state_;
  PlanningContext& context_;
  bool is_dry_run_;
  const parse::Step* step_;  // Null unless the check is in the test itself.
  Trace trace_;
  golden::Options options_;
  std::string directory_;  // See Revision::directory.
  std::vector<Draft> drafts_;
  std::vector<std::string>
      kept_files_;  // Matching files of a directory, re-encoded if the `cmp` line changes.
  golden::Bindings::List captures_;
};

}  // namespace cliscript::update
