#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace cliscript::text {

enum class AlignmentStep : unsigned char { both, left, right };

// Aligns two sequences in near-linear time. The result is minimal if it has at most 256 unpaired items. Stops
// before the ends once it has `max_edits` unpaired items.
std::vector<AlignmentStep> align_sequences(
    std::size_t left_size, std::size_t right_size,
    const std::function<bool(std::size_t left, std::size_t right)>& are_equal, std::size_t max_edits);

}  // namespace cliscript::text
