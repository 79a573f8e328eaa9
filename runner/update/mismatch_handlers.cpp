#include "update/mismatch_handlers.h"

#include <algorithm>
#include <format>

#include <utility>
#include "os/file_trees.h"
#include "os/paths.h"
#include "update/input_detector.h"
#include "update/transaction.h"

namespace cliscript::update {
namespace {

// The revised golden file whose old text the last pipeline may have read, or null.
const Revision* find_stale_input(engine::State& state, const RevisionSet& revisions) {
  const auto& launch = state.get_launch_history().last_foreground;
  if (!launch || revisions.empty()) return nullptr;
  for (const auto& path : list_last_pipeline_paths(state)) {
    const Revision* revision = revisions.find(path, nullptr);
    if (revision != nullptr && revision->location.kind == GoldenLocation::Kind::file &&
        revision->line < launch->trace.front().line)
      return revision;
  }
  return nullptr;
}

std::vector<GoldenLocation> locate_parent_directories(engine::State& state, const GoldenLocation& golden) {
  std::vector<GoldenLocation> directories;
  for (std::string path = golden.path; path != os::get_parent_path(path);) {
    path = os::get_parent_path(path);
    directories.push_back(locate_directory(state, path));
  }
  return directories;
}

}  // namespace

engine::RunOptions RevisionCollector::attach_to(engine::RunOptions options) {
  options.hooks.mismatch_handler = this;
  options.hooks.overlay = &overlay_;
  options.annotate_failure = [this, annotate = std::move(options.annotate_failure)](Diagnostic& diagnostic) {
    if (annotate) annotate(diagnostic);
    if (!get_revisions().empty())
      diagnostic.notes.emplace_back("nothing was updated, since the script fails for this reason too");
    const auto is_file = [](const Revision& revision) {
      return revision.location.kind == GoldenLocation::Kind::file;
    };
    if (std::ranges::any_of(get_revisions().get_all(), is_file))
      diagnostic.notes.emplace_back(
          "hint: a program that opens a golden file reads its old text; pass it with <, or pass a copy made "
          "by cp");
  };
  return options;
}

// The rest of the run reads the new text: a file's from the overlay, and a section's from the work directory.
void RevisionCollector::add_revision(Revision new_revision) {
  context_.revisions.add(std::move(new_revision));
  const Revision& revision = get_revisions().get_all().back();
  const GoldenLocation& location = revision.location;
  if (location.kind == GoldenLocation::Kind::transcript) return;
  if (!revision.new_text) {
    os::remove_tree(location.path);
  } else if (location.kind == GoldenLocation::Kind::file) {
    overlay_.add(location.path, *revision.new_text);
  } else {
    os::make_directories(os::get_parent_path(location.path));
    os::write_file(location.path, *revision.new_text);
  }
}

Outcome RevisionCollector::handle_mismatch(engine::State& state, const engine::Mismatch& mismatch,
                                           Outcome failure) {
  try {
    if (const Revision* stale = find_stale_input(state, get_revisions()))
      throw UpdateError(std::format("the program was given {}, which is itself stale", stale->location.name));
    auto [revisions, unchanged, captures] = RevisionPlan(state, context_, false).compute_changes(mismatch);
    for (auto& revision : revisions) {
      state.get_provenance().get_baselines().record_script_write(revision.location.path,
                                                                 engine::WriteKind::replace);
      if (revision.old_text.has_value() != revision.new_text.has_value())
        revision.parent_directories = locate_parent_directories(state, revision.location);
      add_revision(std::move(revision));
    }
    for (auto& revision : unchanged) context_.revisions.add_unchanged(std::move(revision));
    for (auto& [name, value] : captures) state.capture_variable(name, std::move(value));
    return Outcome::pass();
  } catch (const UpdateError& error) {
    failure.diagnostic.notes.push_back(std::format("not updated: {}", error.what()));
    return failure;
  }
}

void RevisionCollector::claim_match(GoldenLocation location) {
  claims_.add(location);
  if (location.kind != GoldenLocation::Kind::file) script_matches_.push_back(std::move(location));
}

void RevisionCollector::handle_match(engine::State& state, const std::string& golden_name) {
  const std::string path = os::resolve_symlinks(state.get_files().resolve_path(golden_name));
  const parse::Section* section = state.get_provenance().find_section(path);
  if (get_revisions().find(path, section) != nullptr) return;
  claim_match(section == nullptr ? GoldenLocation{.path = path} : locate_section(state, *section, path));
}

void RevisionCollector::handle_directory_match(engine::State& state, const std::string& golden_name) {
  const GoldenLocation directory =
      locate_directory(state, os::resolve_symlinks(state.get_files().resolve_path(golden_name)));
  const auto is_inside = [&directory](const Revision& revision) {
    return os::is_within(directory.path, revision.location.path);
  };
  if (std::ranges::any_of(get_revisions().get_all(), is_inside))
    return revised_directories_.push_back(directory);
  claims_.add(directory);
}

void RevisionCollector::handle_inline_match(engine::State& state) {
  if (const auto& position = state.get_position(); position.trace.size() == 1 && position.step != nullptr)
    claim_match(locate_inline_golden(state, *position.step));
}

Outcome UpdateAdvisor::handle_mismatch(engine::State& state, const engine::Mismatch& mismatch,
                                       Outcome failure) {
  const engine::Script& script = state.get_script();
  if (script.is_standard_input() || script.get_directives().xfail_line > 0) return failure;
  const auto can_apply = [&script, passed_paths = list_last_pipeline_paths(state)](const Revision& revision) {
    // A golden that the program was given is probably the input of a round trip.
    if (passed_paths.contains(revision.location.path)) return false;
    const bool is_file = revision.location.kind == GoldenLocation::Kind::file;
    return !(is_file && is_read_only(revision.location.path)) &&
           ((is_file && revision.edits.empty()) || !is_read_only(script.get_path()));
  };
  failure.explanation = [plan = RevisionPlan(state, context_, true), mismatch, can_apply,
                         explain = std::move(failure.explanation)](Diagnostic& diagnostic) mutable {
    if (explain) explain(diagnostic);
    try_run([&] {
      diagnostic.can_update = std::ranges::all_of(plan.compute_changes(mismatch).revisions, can_apply);
    });
  };
  return failure;
}

}  // namespace cliscript::update
