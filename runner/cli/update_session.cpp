#include "cli/update_session.h"

#include <chrono>
#include <format>
#include <optional>
#include <string>
#include <vector>

#include "core/outcome.h"
#include "os/file_trees.h"
#include "os/paths.h"
#include "os/system.h"
#include "report/summary.h"
#include "update/change_log.h"

namespace cliscript::cli {
namespace {

// Creates the directory of one run of ctest. ctest has no hook at its end, so a later run removes it.
void create_run_directory(const std::string& directory) {
  constexpr std::chrono::days kMaxAge(1);
  const std::string parent = os::get_parent_path(directory);
  os::make_directories(parent);
  if (!os::make_directory(directory)) return;
  for (const auto& entry : os::list_directory(parent)) {
    const std::string path = os::join_path(parent, entry.name);
    if (os::get_link_info(path).modified + kMaxAge < std::chrono::system_clock::now())
      try_run([&path] { os::remove_tree(path); });
  }
}

// The directory of this run of ctest, which CTestHooks.cmake names.
std::optional<std::string> find_run_directory(const std::vector<std::string>& build_trees) {
  const std::string run_id = os::get_environment_variable("CLISCRIPT_CTEST_RUN").value_or("");
  if (run_id.empty() || os::has_separator(run_id) || build_trees.empty()) return std::nullopt;
  return os::make_absolute(build_trees.front(), std::format("CliScriptTests.dir/updates/run-{}", run_id));
}

}  // namespace

UpdateSession::UpdateSession(const Options& options) {
  if (!options.has("review")) return;
  if (!TerminalReviewer::is_available()) {
    throw_script_error(
        "--review needs a terminal as standard input and output; --update writes the changes without asking");
  }
  shared_options_.reviewer = &reviewer_.emplace(is_coloured(options));
}

void UpdateSession::attach(Configuration& configuration, const report::ReportOptions& format) {
  if (!configuration.update) return;
  if (!workspace_) {
    shared_options_.claims_directory = workspace_.emplace("claims").get_home_directory();
    shared_options_.log_directory = workspace_->get_temp_directory();
    if (const auto directory = find_run_directory(configuration.settings.build_trees)) {
      create_run_directory(*directory);
      shared_options_.claims_directory = *directory;
      // A dashboard would keep each label forever.
      prints_ctest_labels_ = !format.attachments;
    }
  }
  shared_options_.is_change_a_failure = configuration.update->is_change_a_failure;
  configuration.update = shared_options_;
}

void UpdateSession::print_changed_files() const {
  if (!workspace_) return;
  std::string text;
  for (const auto& [path, action] : update::ChangeLog(shared_options_.log_directory).list_actions()) {
    const std::string line =
        std::format("{} {}", action, format_changed_path(path, os::get_current_directory()));
    text += line + '\n';
    // ctest hides the output of a test that passes, but ends with a summary of all labels.
    if (prints_ctest_labels_) text += std::format("<CTestLabel>{}</CTestLabel>\n", line);
  }
  report::print_text(text);
}

}  // namespace cliscript::cli
