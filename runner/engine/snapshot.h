// Copies a file or a directory tree, and compares the original with the copy later.
#pragma once

#include <optional>
#include <string>

#include "base/cancellation.h"

namespace cliscript::engine {

// Copies `source`, or its target if it is a link, to `destination`, with modes and modification times. Links
// below it stay links. Omits entries that cannot be read, such as sockets and pipes.
void take_snapshot(const std::string& source, const std::string& destination,
                   const CancellationCheck& check_cancellation);

enum class SnapshotCheck { content, existence };

// The path of the first entry of `source` that was removed or modified since `snapshot` was taken. A new
// entry does not count.
std::optional<std::string> find_changed_entry(const std::string& source, const std::string& snapshot,
                                              SnapshotCheck check);

}  // namespace cliscript::engine
