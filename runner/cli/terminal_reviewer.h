#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "text/secrets.h"
#include "update/reviewer.h"

namespace cliscript::cli {

// Shows changes on the terminal, and asks the user whether to write them. Only the main process may use it.
class TerminalReviewer final : public update::Reviewer {
 public:
  explicit TerminalReviewer(bool is_coloured);

  // Whether standard input and standard output are both terminals.
  static bool is_available();

  std::optional<std::string> find_declined_file(std::string_view author, const update::FileChanges& changes,
                                                std::span<const std::string> paths,
                                                const text::Secrets& secrets) override;
  // The answer was `q`, the input has ended, or the runner was interrupted.
  [[nodiscard]] bool has_quit() const override { return has_quit_; }

 private:
  bool ask_for_approval(std::string_view question);

  bool is_coloured_;
  std::string directory_;  // The user's, since a test of --build-dir has its own working directory.
  bool accepts_all_ = false;
  bool has_quit_ = false;
  // The path and the hash of the new text, so that a shared golden is asked about only once.
  std::set<std::pair<std::string, std::size_t>> declined_changes_;
};

// The real `path` for a message: escaped, and relative if it is below `directory`.
std::string format_changed_path(const std::string& path, const std::string& directory);

}  // namespace cliscript::cli
