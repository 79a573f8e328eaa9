// Collects coverage files in a script's private directory when their destination must stay read-only for its
// programs. The runner, which is not confined, then copies them there.
#pragma once

#include <string>
#include <vector>

namespace cliscript::engine {

class CoverageForwarder {
 public:
  // Creates and returns a directory below `root` whose files forward_files() copies to `destination`. With
  // `keeps_existing`, a file whose name is in use gets a numeric suffix.
  std::string add_destination(const std::string& root, std::string destination, bool keeps_existing);
  void forward_files() const;

 private:
  struct Route {
    std::string source;
    std::string destination;
    bool keeps_existing = false;
  };

  std::vector<Route> routes_;
};

}  // namespace cliscript::engine
