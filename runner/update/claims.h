#pragma once

#include <optional>
#include <span>
#include <string>

#include "update/golden_location.h"
#include "update/transaction.h"

namespace cliscript::update {

// What one test's update wrote.
struct RecordedWrite {
  std::string author;  // The test's name.
  FileChanges changes;
};

// The goldens that the tests of one run depend on: those that some test matches as they are, and that no
// other may rewrite, and those that some test has rewritten. Each is a file, so that processes share them.
class Claims {
 public:
  // With an empty `directory`, nothing is claimed or recorded.
  Claims(std::string directory, const std::string& script_path);

  void add(const GoldenLocation& location) const;
  [[nodiscard]] bool contains(const GoldenLocation& location) const;

  // Must precede the write, with the files' directories locked.
  void record_write(std::span<const GoldenLocation> locations, const RecordedWrite& write) const;
  // The last write of that golden. It may have failed, or have been undone.
  [[nodiscard]] std::optional<RecordedWrite> find_write(const GoldenLocation& location) const;

 private:
  [[nodiscard]] std::string get_marker_path(const GoldenLocation& location) const;

  std::string directory_;
  std::string script_path_;
};

}  // namespace cliscript::update
