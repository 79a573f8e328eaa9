#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>

#include "core/events.h"
#include "report/style.h"

namespace cliscript::report {

// Shows a slow command while it runs, so that the log survives if ctest kills the runner.
class LiveLog {
 public:
  // Returns the text to print now. `command` describes the running line, and is included once.
  std::string update(const std::string& command, std::span<const LiveStream> streams, const Style& style);

 private:
  struct Progress {
    std::size_t printed_size = 0;
    std::size_t previous_size = 0;
  };
  std::string command_;
  std::string label_;
  std::map<std::weak_ptr<const os::Bytes>, Progress, std::owner_less<>> streams_;
  std::size_t remaining_bytes_ = std::size_t{12} << 10U;
};

}  // namespace cliscript::report
