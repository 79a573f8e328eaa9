#include "update/path_redirector.h"

#include <ranges>

#include "os/file_trees.h"
#include "os/paths.h"
#include "parse/reference.h"
#include "update/golden_location.h"

namespace cliscript::update {

void PathRedirector::add_path(const std::string& real_path, const std::string& copy) {
  copies_.emplace(real_path, copy);
  if (real_path == script_directory_ || !os::is_within(script_directory_, real_path)) return;
  // A shell's command line may have the variable unexpanded.
  for (const char* prefix : {"$SCRIPT_DIR/", "${SCRIPT_DIR}/"})
    copies_.emplace(prefix + make_relative_name(script_directory_, real_path), copy);
}

std::string PathRedirector::redirect_word(const std::string& directory, std::string word) const {
  // The word may be relative, or a link. One that the system rejects as a path stays as it is.
  try_run([&] {
    const auto found = copies_.find(os::resolve_symlinks(os::make_absolute(directory, word)));
    if (!word.empty() && found != copies_.end()) word = found->second;
  });
  for (const auto& [spelling, copy] : copies_) {
    for (std::size_t offset = 0; (offset = word.find(spelling, offset)) != std::string::npos; ++offset) {
      const char next = word[offset + spelling.size()];
      if (parse::is_name_character(next) || next == '.' || next == '-') continue;
      word.replace(offset, spelling.size(), copy);
      offset += copy.size() - 1;
    }
  }
  return word;
}

void PathRedirector::before_pipeline(engine::State& /*state*/, process::JobRequest& request) {
  for (os::SpawnOptions& stage : request.plan.stages) {
    for (auto& word : stage.command | std::views::drop(1)) word = redirect_word(stage.directory, word);
    for (auto& entry : stage.environment) {
      const std::size_t start = entry.find('=') + 1;
      entry.replace(start, std::string::npos, redirect_word(stage.directory, entry.substr(start)));
    }
  }
}

}  // namespace cliscript::update
