#pragma once

#include <optional>

#include "cli/configuration.h"
#include "cli/options.h"
#include "cli/terminal_reviewer.h"
#include "engine/workspace.h"
#include "update/update.h"

namespace cliscript::cli {

// The state that all updates of one invocation share. Under ctest, all tests of the run share the claims.
class UpdateSession {
 public:
  // Throws a script error for --review without a terminal.
  explicit UpdateSession(const Options& options);

  // Completes `configuration.update`, if that is set. The session must outlive `configuration`.
  void attach(Configuration& configuration, const report::ReportOptions& format);
  [[nodiscard]] bool has_user_quit() const { return reviewer_ && reviewer_->has_quit(); }
  void print_changed_files() const;

 private:
  bool prints_ctest_labels_ = false;
  update::Options shared_options_;
  std::optional<engine::Workspace> workspace_;
  std::optional<TerminalReviewer> reviewer_;
};

}  // namespace cliscript::cli
