#pragma once

#include <string>
#include <vector>

#include "core/outcome.h"
#include "engine/snapshot.h"
#include "engine/state.h"

namespace cliscript::engine {

// Copies of a table case's input files, for those that confinement does not protect. They are outside the
// workspace, so that they survive its removal and a killed runner.
class InputBackups {
 public:
  void create(State& state, const Case& table_case);
  // Returns a fatal outcome for each input that has changed, and keeps its copy. Removes the other copies.
  std::vector<Outcome> verify_and_remove();

 private:
  struct Backup {
    std::string input_path;
    std::string copy_path;  // The only entry of a private directory.
    SnapshotCheck check;
    Location directive;
  };
  std::vector<Backup> backups_;
};

}  // namespace cliscript::engine
