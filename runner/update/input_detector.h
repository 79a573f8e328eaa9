#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "core/events.h"
#include "engine/hooks.h"
#include "update/revisions.h"

namespace cliscript::update {

// Detects the perturbed goldens that a script passes to its programs, since the output of a broken program
// may not depend on its input. It identifies a golden by its text, so a copy counts too.
// NOLINTNEXTLINE(misc-multiple-inheritance): both are interfaces, whose methods have empty defaults.
class InputDetector final : public engine::DebugHook, public Observer {
 public:
  void add_golden(const std::string& perturbed_text, const Revision& revision);
  // `redirector` changes each pipeline before it is inspected.
  void set_redirector(engine::DebugHook& redirector) { redirector_ = &redirector; }
  // Whether the golden was standard input, a golden file's absolute path was an argument, or a program read
  // a file that an argument or a variable names.
  [[nodiscard]] bool is_input(const Revision& revision) const { return inputs_.contains(&revision); }

  void before_pipeline(engine::State& state, process::JobRequest& request) override;
  // Samples the access times before a comparison on that line reads the golden.
  void on_command(const Trace& /*trace*/, std::string_view /*line*/) override { record_reads(); }

 private:
  [[nodiscard]] const Revision* find_golden(const os::Content& content) const;
  [[nodiscard]] const Revision* find_golden_at(const std::string& path) const;
  void watch_file(const std::string& path, bool is_absolute_argument);
  void inspect_argument(const std::string& directory, const std::string& argument);
  void record_reads();

  engine::DebugHook* redirector_ = nullptr;
  std::map<std::string, const Revision*, std::less<>> goldens_;  // By perturbed text.
  std::size_t max_text_size_ = 0;
  std::set<std::string> directory_names_;                 // Base names of the golden directories.
  std::map<std::string, const Revision*> watched_files_;  // By path.
  std::set<const Revision*> inputs_;
};

// The real paths that the last foreground pipeline's arguments and `<` may name.
std::set<std::string> list_last_pipeline_paths(engine::State& state);

}  // namespace cliscript::update
