#pragma once

#include <map>
#include <string>
#include <utility>

#include "engine/hooks.h"

namespace cliscript::update {

// Gives programs the paths of copies, in their arguments and environment. It stands in for
// os::shadow_files() where the system does not allow that, and misses a path that a program builds itself.
class PathRedirector final : public engine::DebugHook {
 public:
  explicit PathRedirector(std::string script_directory) : script_directory_(std::move(script_directory)) {}

  // `real_path` is a file or a directory.
  void add_path(const std::string& real_path, const std::string& copy);
  void before_pipeline(engine::State& state, process::JobRequest& request) override;

 private:
  [[nodiscard]] std::string redirect_word(const std::string& directory, std::string word) const;

  std::string script_directory_;
  std::map<std::string, std::string> copies_;  // By each spelling of the original's path.
};

}  // namespace cliscript::update
