#include "engine/input_backups.h"

#include <algorithm>
#include <format>
#include <utility>

#include "os/file_trees.h"
#include "os/paths.h"
#include "os/system.h"

namespace cliscript::engine {

void InputBackups::create(State& state, const Case& table_case) {
  const auto& axes = state.get_script().get_directives().axes;
  for (const auto& [variable, input_path] : table_case.variables) {
    const auto axis = std::ranges::find(axes, variable, &parse::Axis::variable);
    if (axis == axes.end() || axis->glob.empty() || !is_modifiable(state.get_writable_paths(), input_path))
      continue;
    const std::string temp_directory =
        os::resolve_symlinks(os::make_absolute(os::get_current_directory(), os::get_temp_directory()));
    // Such an input contains its own copy and other scripts' workspaces, so it always changes.
    if (os::is_within(os::resolve_symlinks(input_path), temp_directory)) continue;
    const std::string directory =
        os::make_private_directory(os::join_path(temp_directory, "cliscript-input-"));
    const std::string copy_path = os::join_path(directory, os::get_base_name(input_path));
    const Outcome copying =
        try_run([&] { take_snapshot(input_path, copy_path, state.get_cancellation_check()); });
    if (!copying.has_passed()) {
      os::remove_tree(directory);
      throw_fatal("cannot back up the input {}: {}", input_path, copying.diagnostic.reason);
    }
    // An update of another case with the same input directory may rewrite a golden in it at any time.
    const bool may_be_updated = state.get_settings().is_updating && table_case.variables.size() > 1 &&
                                os::get_link_info(copy_path).kind == os::FileKind::directory;
    backups_.push_back({.input_path = input_path,
                        .copy_path = copy_path,
                        .check = may_be_updated ? SnapshotCheck::existence : SnapshotCheck::content,
                        .directive = {.file = state.get_script().get_name(), .line = axis->line}});
  }
}

std::vector<Outcome> InputBackups::verify_and_remove() {
  std::vector<Outcome> failures;
  for (const auto& [input_path, copy_path, check, directive] : std::exchange(backups_, {})) {
    const auto changed_path = find_changed_entry(input_path, copy_path, check);
    if (!changed_path) {
      os::remove_tree(os::get_parent_path(copy_path));
      continue;
    }
    const bool is_removed = os::get_link_info(*changed_path).kind == os::FileKind::missing;
    failures.push_back(
        {.kind = Outcome::Kind::fatal,
         .diagnostic = {.trace = {directive},
                        .reason = std::format("the input {} was {} during the test", *changed_path,
                                              is_removed ? "removed" : "modified"),
                        .notes = {std::format("a copy of the original is kept at {}", copy_path),
                                  "hint: cp the input to $WORK, and give the program that copy"}}});
  }
  return failures;
}

}  // namespace cliscript::engine
