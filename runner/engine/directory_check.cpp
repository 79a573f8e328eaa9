#include <format>
#include <ranges>
#include <string>
#include <vector>

#include <utility>
#include "engine/golden_check.h"
#include "os/file_trees.h"
#include "os/paths.h"

namespace cliscript::engine {

namespace {

using os::FileKind;
using TreeEntry = DirectoryMismatch::Entry;

constexpr std::size_t kMaxListedDifferences = 20;
constexpr std::size_t kMaxFileDiffs = 3;

std::string_view describe_kind(FileKind kind) {
  if (kind == FileKind::regular) return "a file";
  if (kind == FileKind::directory) return "a directory";
  return kind == FileKind::link ? "a link" : "a special file";
}

class DirectoryComparison {
 public:
  DirectoryComparison(State& state, const GoldenCheck& check)
      : state_(state), check_(check), trees_{.check = check} {}

  Outcome run() {
    list_tree(check_.actual, &TreeEntry::actual);
    const bool has_expected_directory = list_tree(check_.expected, &TreeEntry::expected);
    std::vector<std::string> differences;
    for (auto& [name, entry] : trees_.entries) {
      state_.get_deadline().check();
      entry.difference = find_difference(name, entry);
      // The content of a directory that only one side has is not listed.
      const std::size_t slash = name.rfind('/');
      if (!entry.difference.empty() &&
          (slash == std::string::npos || trees_.entries.at(name.substr(0, slash)).difference.empty()))
        differences.push_back(entry.difference);
    }
    Outcome outcome = make_comparison_outcome(check_, differences.empty() && conflicting_name_.empty());
    if (!has_expected_directory) {
      outcome =
          try_run([&] { os::list_directory(state_.get_files().resolve_readable_path(check_.expected)); });
    } else if (!conflicting_name_.empty()) {
      outcome.diagnostic.reason +=
          std::format(": the placeholder {} stands for two different texts", conflicting_name_);
      return outcome;
    } else if (!differences.empty()) {
      describe_differences(differences, outcome);
    }
    if (!outcome.has_passed()) outcome = state_.handle_mismatch(trees_, std::move(outcome));
    if (outcome.has_passed()) {
      state_.get_mismatch_handler().handle_directory_match(state_, check_.expected);
      for (const auto& [name, value] : bindings_.get_list()) state_.capture_variable(name, value);
    }
    return outcome;
  }

 private:
  // Sets `side` of each entry. Returns whether `directory` exists, on disk or in the overlay.
  bool list_tree(const std::string& directory, FileKind TreeEntry::* side) {
    const std::string path = state_.get_files().resolve_readable_path(directory);
    const bool exists = os::get_file_info(path).kind != FileKind::missing;
    if (exists) {
      os::walk_tree(path, [&](const std::string& name, FileKind kind) {
        // As for `tree`, the script's $TMPDIR is no part of the work directory.
        if (kind == FileKind::directory &&
            os::make_absolute(path, name) == state_.get_workspace().get_temp_directory())
          return false;
        // An update that is running, or was killed, has a temporary file among the goldens.
        if (!os::is_staging_path(name)) trees_.entries[name].*side = kind;
        return true;
      });
    }
    const auto proposed = state_.get_files().get_overlay().list_files(path);
    for (const auto& name : proposed) {
      trees_.entries[name].*side = FileKind::regular;
      for (std::size_t slash = 0; (slash = name.find('/', slash + 1)) != std::string::npos;)
        trees_.entries[name.substr(0, slash)].*side = FileKind::directory;
    }
    return exists || !proposed.empty();
  }

  std::string find_difference(const std::string& name, const TreeEntry& entry) {
    if (entry.actual == FileKind::missing || entry.expected == FileKind::missing)
      return std::format("{} is only in {}", name,
                         entry.actual == FileKind::missing ? check_.expected : check_.actual);
    if (entry.actual != entry.expected)
      return std::format("{} is {}, not {}", name, describe_kind(entry.actual),
                         describe_kind(entry.expected));
    const GoldenCheck child = check_.make_child(name);
    if (entry.actual == FileKind::regular)
      return match_file(child) ? "" : std::format("{} has other content", name);
    if (entry.actual != FileKind::link) return "";
    const std::string actual = os::read_link(state_.get_files().resolve_readable_path(child.actual));
    const std::string expected = os::read_link(state_.get_files().resolve_readable_path(child.expected));
    return actual == expected ? "" : std::format("{} links to {}, not {}", name, actual, expected);
  }

  bool match_file(const GoldenCheck& child) {
    const auto comparison =
        compare_with_golden(state_, child, state_.get_files().open_file(child.actual), true);
    if (comparison->get_parse_error() && !state_.can_accept_mismatch())
      std::rethrow_exception(comparison->get_parse_error());
    if (!comparison->is_match()) return false;
    state_.get_mismatch_handler().handle_match(state_, child.expected);
    for (const auto& [variable, value] : comparison->get_captures()) {
      if (!bindings_.bind(variable, value)) conflicting_name_ = variable;
    }
    return true;
  }

  void describe_differences(const std::vector<std::string>& differences, Outcome& failure) const {
    auto& notes = failure.diagnostic.notes;
    failure.diagnostic.reason += std::format(": {}", differences.front());
    for (const auto& line : differences | std::views::take(kMaxListedDifferences) | std::views::drop(1))
      notes.push_back(line);
    if (differences.size() > kMaxListedDifferences)
      notes.push_back(std::format("and {} more", differences.size() - kMaxListedDifferences));
    if (check_.is_quiet) return;
    std::vector<std::string> names;
    for (const auto& [name, entry] : trees_.entries) {
      if (names.size() < kMaxFileDiffs && !entry.difference.empty() && entry.actual == FileKind::regular &&
          entry.expected == FileKind::regular)
        names.push_back(name);
    }
    failure.explanation = [&state = state_, check = check_, names](Diagnostic& diagnostic) {
      for (const auto& name : names) {
        const GoldenCheck child = check.make_child(name);
        Diagnostic file_diagnostic{.reason = std::format("{} differs", name)};
        compare_with_golden(state, child, state.get_files().open_file(child.actual), true)
            ->explain(file_diagnostic);
        diagnostic.notes.push_back(file_diagnostic.reason);
        diagnostic.diff += file_diagnostic.diff;
        diagnostic.differing_contents.push_back(file_diagnostic.differing_contents.back());
      }
    };
  }

  State& state_;
  const GoldenCheck& check_;
  DirectoryMismatch trees_;
  golden::Bindings bindings_;
  std::string conflicting_name_;  // A named placeholder that matched different texts in two files.
};

}  // namespace

GoldenCheck GoldenCheck::make_child(const std::string& name) const {
  GoldenCheck child = *this;
  for (std::string* directory : {&child.actual, &child.expected})
    *directory += (directory->ends_with('/') ? "" : "/") + name;
  return child;
}

Outcome check_directory(State& state, const GoldenCheck& check) {
  return DirectoryComparison(state, check).run();
}

}  // namespace cliscript::engine
