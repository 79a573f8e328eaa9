#include "cli/maintenance.h"

#include <algorithm>
#include <functional>
#include <set>

#include <format>
#include "analysis/check.h"
#include "base/strings.h"
#include "cli/terminal_reviewer.h"
#include "os/file_trees.h"
#include "os/process.h"
#include "os/system.h"
#include "report/summary.h"
#include "update/migration.h"

namespace cliscript::cli {
namespace {

struct Counts {
  std::set<std::string> files;
  std::set<std::string> problems;  // Several batches may have the same file, and find the same problem.

  void add(const Diagnostic& diagnostic) {
    if (const auto [text, is_new] = problems.insert(report::format_error(diagnostic)); is_new)
      os::write_output(*text);
  }
};

void visit_files(std::vector<std::string> paths, const engine::Settings& settings, Counts& counts,
                 const std::function<void(const engine::Script&)>& visit) {
  const auto add = [&paths](const std::string& path) {
    const auto is_same = [&path](const std::string& other) { return os::is_same_file(path, other); };
    if (std::ranges::none_of(paths, is_same)) paths.push_back(path);
  };
  if (settings.setup) add(settings.setup->get_path());
  if (settings.teardown) add(settings.teardown->get_path());
  for (const auto& path : {settings.suite.setup_path, settings.suite.teardown_path}) {
    if (!path.empty()) add(path);
  }
  for (const auto& [name, path] : settings.command_files) add(path);
  for (const auto& path : paths) {
    counts.files.insert(path);
    Outcome outcome = try_run([&] { visit(*engine::Script::load(path)); });
    if (outcome.diagnostic.trace.empty())
      outcome.diagnostic.trace = {{engine::Script::get_display_name(path), 1}};
    if (!outcome.has_passed()) counts.add(outcome.explain());
  }
}

// The conditions that the batch's scripts define before they reach the teardown or a command file.
engine::Conditions collect_caller_conditions(const ScriptBatch& batch) {
  const engine::Settings& settings = batch.settings;
  engine::Conditions conditions;
  if (!settings.teardown && settings.command_files.empty()) return conditions;
  std::set<std::string> paths(batch.scripts.begin(), batch.scripts.end());
  paths.insert(batch.call_scripts.begin(), batch.call_scripts.end());
  if (settings.teardown) paths.insert(settings.teardown->get_path());
  if (!settings.suite.teardown_path.empty()) paths.insert(settings.suite.teardown_path);
  for (const auto& path : paths) {
    // A pipe can be read only once.
    if (path != "-" && os::get_file_info(path).kind == os::FileKind::regular)
      try_run([&] { analysis::add_defined_conditions(settings, *engine::Script::load(path), conditions); });
  }
  return conditions;
}

}  // namespace

Verdict check_scripts(const std::vector<ScriptBatch>& batches) {
  Counts counts;
  for (const ScriptBatch& batch : batches) {
    const engine::Conditions caller_conditions = collect_caller_conditions(batch);
    visit_files(batch.scripts, batch.settings, counts, [&](const engine::Script& script) {
      for (const auto& finding : analysis::check_script(
               batch.settings, script, analysis::SettingsCoverage::complete, &caller_conditions))
        counts.add(finding.diagnostic);
    });
  }
  report::print_text(std::format("checked {}: {}\n", format_count(counts.files.size(), "file", "files"),
                                 format_count(counts.problems.size(), "problem", "problems")));
  return counts.problems.empty() ? Verdict::passed : Verdict::script_error;
}

Verdict migrate_scripts(const std::vector<ScriptBatch>& batches, bool is_coloured) {
  Counts counts;
  std::size_t changed = 0;
  TerminalReviewer reviewer(is_coloured);
  for (const ScriptBatch& batch : batches) {
    visit_files(batch.scripts, batch.settings, counts, [&](const engine::Script& script) {
      const auto words = update::migrate_script(batch.settings, script,
                                                TerminalReviewer::is_available() ? &reviewer : nullptr);
      if (words.empty()) return;
      ++changed;
      for (const auto& [line, before, after] : words)
        report::print_text(report::format_diagnostic(
            {.trace = {{script.get_name(), line}}, .reason = std::format("{} is now {}", before, after)}));
    });
  }
  report::print_text(
      std::format("changed {} of {}\n", changed, format_count(counts.files.size(), "file", "files")));
  if (os::get_interrupt_count() > 0) return Verdict::failed;
  return counts.problems.empty() ? Verdict::passed : Verdict::script_error;
}

}  // namespace cliscript::cli
