#include "update/input_detector.h"

#include <algorithm>
#include <ranges>

#include "base/strings.h"
#include "engine/state.h"
#include "os/access_time.h"
#include "os/file_trees.h"
#include "os/paths.h"

namespace cliscript::update {
namespace {

// Each argument, and its tokens: it may be an option with a value, or a shell's command line.
std::set<std::string> list_possible_paths(const os::SpawnOptions& stage,
                                          const std::string& script_directory) {
  constexpr std::string_view kSeparators = " \t\n\"'=,;<>|&()@";
  std::set<std::string> paths;
  for (const std::string& argument : stage.command | std::views::drop(1)) {
    paths.insert(argument);
    if (const std::size_t offset = argument.find('='); offset != std::string::npos)
      paths.insert(argument.substr(offset + 1));
    for (std::size_t start = 0, end = 0; start < argument.size(); start = end + 1) {
      end = std::min(argument.find_first_of(kSeparators, start), argument.size());
      paths.insert(
          replace_all(replace_all(argument.substr(start, end - start), "$SCRIPT_DIR", script_directory),
                      "${SCRIPT_DIR}", script_directory));
    }
  }
  paths.erase("");
  return paths;
}

// Clears the access time. Returns false if a read would not set it, as on a file system with noatime.
bool start_read_detection(const std::string& path) {
  if (!os::clear_access_time(path) || os::has_access_time(path)) return false;
  os::read_file(path);
  return os::has_access_time(path) && os::clear_access_time(path);
}

}  // namespace

void InputDetector::add_golden(const std::string& perturbed_text, const Revision& revision) {
  goldens_.emplace(perturbed_text, &revision);
  max_text_size_ = std::max(max_text_size_, perturbed_text.size());
  if (!revision.directory.empty()) directory_names_.insert(os::get_base_name(revision.directory));
}

const Revision* InputDetector::find_golden(const os::Content& content) const {
  if (content.size() > max_text_size_) return nullptr;
  const auto found = goldens_.find(content.load()->view());
  return found == goldens_.end() ? nullptr : found->second;
}

const Revision* InputDetector::find_golden_at(const std::string& path) const {
  const os::FileInfo info = os::get_file_info(path);
  // A file in /proc has the size 0, and a read of it may block.
  return info.kind == os::FileKind::regular && info.size > 0 ? find_golden(os::Content::from_file(path))
                                                             : nullptr;
}

void InputDetector::watch_file(const std::string& path, bool is_absolute_argument) {
  const Revision* golden = find_golden_at(path);
  if (golden == nullptr) return;
  // A word can equal a section's name by coincidence, but not a file's absolute path.
  if ((is_absolute_argument && golden->location.kind == GoldenLocation::Kind::file) ||
      !start_read_detection(path)) {
    inputs_.insert(golden);
  } else {
    watched_files_[path] = golden;
  }
}

void InputDetector::inspect_argument(const std::string& directory, const std::string& argument) {
  const std::string path = os::make_absolute(directory, argument);
  const bool is_absolute = os::get_root_length(argument) > 0;
  if (os::get_file_info(path).kind != os::FileKind::directory) return watch_file(path, is_absolute);
  if (!directory_names_.contains(os::get_base_name(os::resolve_symlinks(path)))) return;
  os::walk_tree(path, [&](const std::string& name, os::FileKind /*kind*/) {
    watch_file(os::make_absolute(path, name), is_absolute);
    return true;
  });
}

void InputDetector::record_reads() {
  for (const auto& [path, golden] : watched_files_) {
    if (os::has_access_time(path)) inputs_.insert(golden);
  }
}

void InputDetector::before_pipeline(engine::State& state, process::JobRequest& request) {
  if (redirector_ != nullptr) redirector_->before_pipeline(state, request);
  record_reads();
  // A word that the system rejects as a path names no golden, so errors are ignored.
  for (const os::Content* input : {&request.plan.input, &request.plan.terminal_input})
    try_run([&] { inputs_.insert(find_golden(*input)); });
  for (const os::SpawnOptions& stage : request.plan.stages) {
    if (stage.in.kind == os::Stream::Kind::file)
      try_run([&] { inputs_.insert(find_golden_at(stage.in.path)); });
    for (const auto& argument : list_possible_paths(stage, state.get_script().get_directory()))
      try_run([&] { inspect_argument(stage.directory, argument); });
    for (const auto& entry : stage.environment)
      try_run(
          [&] { watch_file(os::make_absolute(stage.directory, entry.substr(entry.find('=') + 1)), false); });
  }
}

std::set<std::string> list_last_pipeline_paths(engine::State& state) {
  std::set<std::string> real_paths;
  const auto& launch = state.get_launch_history().last_foreground;
  if (!launch) return real_paths;
  for (const os::SpawnOptions& stage : launch->request.plan.stages) {
    std::set<std::string> paths = list_possible_paths(stage, state.get_script().get_directory());
    if (stage.in.kind == os::Stream::Kind::file) paths.insert(stage.in.path);
    for (const auto& path : paths)
      try_run([&] { real_paths.insert(os::resolve_symlinks(os::make_absolute(stage.directory, path))); });
  }
  return real_paths;
}

}  // namespace cliscript::update
