#include "update/perturbation.h"

#include <algorithm>
#include <format>
#include <map>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "base/numbers.h"
#include "engine/golden_check.h"
#include "os/file_trees.h"
#include "os/paths.h"
#include "os/workers.h"
#include "update/input_detector.h"
#include "update/path_redirector.h"
#include "update/revised_script.h"

namespace cliscript::update {
namespace {

// Identifies golden `index`. Its lines are varied and unsorted, so that a filter's output changes.
std::string make_perturbed_text(std::size_t index) {
  return std::format("perturbed golden {}\n9876543210\nZYX wvu\n", index);
}

// Restores each perturbed golden at its comparison, and then repeats that comparison.
class PerturbedRun final : public engine::MismatchHandler {
 public:
  PerturbedRun(const engine::Script& script, const RevisionSet& revisions, ProposedFiles overlay)
      : overlay_(std::move(overlay)), redirector_(script.get_directory()) {
    for (const Revision& revision : revisions.get_all()) add_revision(revision);
    for (const Revision& revision : revisions.get_unchanged()) {
      if (perturbed_.find(revision.location.path, revision.location.section) == nullptr)
        add_revision(revision);
    }
  }

  [[nodiscard]] std::size_t get_golden_count() const { return goldens_.size(); }
  [[nodiscard]] const Revision& get_revision(std::size_t index) const { return *goldens_.at(index).revision; }

  // Returns the index of a golden that is an input, or else get_golden_count().
  std::size_t find_input(const engine::Settings& settings, const engine::Script& script,
                         const engine::Case& table_case) {
    const RevisedScript perturbed(script, table_case, perturbed_);
    const auto run = [&] {
      engine::run_once(settings, perturbed.get_script(), perturbed.adapt_case(table_case), detector_,
                       {.hooks = {.mismatch_handler = this, .overlay = &overlay_, .debug_hook = &detector_}});
      const auto unverified = std::ranges::find(goldens_, false, &Entry::is_restored);
      return input_index_.value_or(static_cast<std::size_t>(unverified - goldens_.begin()));
    };
    if (copies_.empty()) return run();
    // Shadowing cannot be undone, so it takes a process of its own.
    std::optional<std::size_t> index;
    os::run_in_parallel(
        1, 1, [&](std::size_t) { return os::shadow_files(copies_) ? std::to_string(run()) : ""; },
        [&index](std::size_t, const std::string& result) { index = to_integer<std::size_t>(result); });
    if (index) return *index;
    detector_.set_redirector(redirector_);
    return run();
  }

  Outcome handle_mismatch(engine::State& state, const engine::Mismatch& mismatch, Outcome failure) override {
    std::optional<std::size_t> restored;
    const auto restore = [&](const std::string& name) {
      if (const auto index = restore_golden(state, name)) restored = restored.value_or(*index);
    };
    if (const auto* file = std::get_if<engine::FileMismatch>(&mismatch);
        file != nullptr && file->comparison) {
      restore(file->check.expected);
      if (restored) failure = try_run([&] { return engine::check_file(state, file->check); });
    } else if (const auto* directory = std::get_if<engine::DirectoryMismatch>(&mismatch)) {
      for (const auto& [name, entry] : directory->entries) {
        if (entry.expected == os::FileKind::regular) restore(directory->check.make_child(name).expected);
      }
      if (restored) failure = try_run([&] { return engine::check_directory(state, directory->check); });
    }
    if (!failure.has_passed() && !input_index_) input_index_ = restored;
    return failure;
  }

  [[nodiscard]] bool can_accept_mismatch() const override { return true; }

 private:
  struct Entry {
    const Revision* revision;
    bool is_restored = false;
  };

  void add_revision(const Revision& revision) {
    const GoldenLocation& location = revision.location;
    const bool is_file = location.kind == GoldenLocation::Kind::file;
    Revision perturbed = revision;
    if (const Revision* earlier = perturbed_.find(location.path, location.section)) {
      perturbed.new_text = earlier->new_text;
    } else if (revision.new_text && revision.old_text) {
      // A new golden needs none of this: the first run had the same output without it.
      const std::string text = make_perturbed_text(goldens_.size());
      indexes_.emplace(text, goldens_.size());
      goldens_.push_back({.revision = &revision});
      detector_.add_golden(text, revision);
      if (is_file) add_copy(revision, text);
      perturbed.new_text = text;
    }
    perturbed_.add(std::move(perturbed));
  }

  void add_copy(const Revision& revision, const std::string& text) {
    const std::string& path = revision.location.path;
    const std::string& root =
        !revision.directory.empty() && os::is_within(revision.directory, path) ? revision.directory : path;
    if (!scratch_) scratch_.emplace("perturbed");
    const std::string root_copy = os::join_path(
        os::join_path(scratch_->get_home_directory(), std::to_string(std::hash<std::string>()(root))),
        os::get_base_name(root));
    const std::string copy = root_copy + path.substr(root.size());
    os::make_directories(os::get_parent_path(copy));
    os::write_file(copy, text);
    copies_.emplace(path, copy);
    redirector_.add_path(root, root_copy);
    overlay_.add(path, text);
  }

  // Returns the golden's index, if the file `name` has perturbed text.
  std::optional<std::size_t> restore_golden(engine::State& state, const std::string& name) {
    const os::Content content = state.get_files().open_file(name);
    if (content.size() > make_perturbed_text(goldens_.size()).size()) return std::nullopt;
    const auto found = indexes_.find(content.load()->view());
    if (found == indexes_.end()) return std::nullopt;
    Entry& entry = goldens_[found->second];
    const std::string text = entry.revision->new_text.value_or("");
    if (const auto copy = copies_.find(os::resolve_symlinks(state.get_files().resolve_path(name)));
        copy != copies_.end()) {
      overlay_.add(copy->first, text);
      // A full disk is reported when the golden itself is written.
      try_run([&] { os::write_file(copy->second, text); });
    } else {
      os::write_file(state.get_files().resolve_writable_path(name, engine::WriteKind::replace), text);
    }
    if (!input_index_ && detector_.is_input(*entry.revision)) input_index_ = found->second;
    entry.is_restored = true;
    return found->second;
  }

  ProposedFiles overlay_;
  PathRedirector redirector_;
  InputDetector detector_;
  RevisionSet perturbed_;
  std::vector<Entry> goldens_;
  std::map<std::string, std::size_t, std::less<>> indexes_;  // By perturbed text.
  std::optional<engine::Workspace> scratch_;
  std::map<std::string, std::string> copies_;  // Perturbed copies in `scratch_`, by the golden's real path.
  std::optional<std::size_t> input_index_;
};

}  // namespace

std::expected<void, InputGolden> run_with_perturbed_goldens(const engine::Settings& settings,
                                                            const engine::Script& script,
                                                            const engine::Case& table_case,
                                                            const RevisionSet& revisions,
                                                            ProposedFiles overlay) {
  PerturbedRun run(script, revisions, std::move(overlay));
  if (run.get_golden_count() == 0) return {};
  const std::size_t index = run.find_input(settings, script, table_case);
  if (index == run.get_golden_count()) return {};
  if (os::get_interrupt_count() > 0) throw_fatal("interrupted");
  const Revision& revision = run.get_revision(index);
  // Zig's libc++ also declares the removed function std::unexpected, which makes that name ambiguous.
  return std::expected<void, InputGolden>(std::unexpect,
                                          InputGolden{.name = revision.location.name, .line = revision.line});
}

}  // namespace cliscript::update
