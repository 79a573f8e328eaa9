#pragma once

#include <string>

#include "os/files.h"
#include "os/paths.h"
#include "os/system.h"

class ScratchDirectory {
 public:
  ScratchDirectory() = default;
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory() { cliscript::os::remove_tree(path_); }

  [[nodiscard]] std::string operator/(const std::string& name) const {
    return cliscript::os::make_absolute(path_, name);
  }

 private:
  std::string path_ =
      cliscript::os::find_real_path(cliscript::os::make_private_directory(cliscript::os::join_path(
                                        cliscript::os::get_temp_directory(), "cliscript_test-")))
          .value_or("");
};
