#include "text/line_pool.h"

#include <functional>
#include <utility>

namespace cliscript::text {

LinePool::LinePool(const Lines& lines)
    : lines_(lines), slots_((2 * lines.size()) + 1), next_equal_(lines.size()) {
  for (std::size_t index = 0; index < lines.size(); ++index) {
    Slot& slot = find_slot(strip_newline(lines[index]));
    slot.sample = index + 1;
    next_equal_[index] = std::exchange(slot.untaken, index + 1);
  }
}

// The content's slot, or else a free one.
LinePool::Slot& LinePool::find_slot(std::string_view content) {
  const std::size_t hash = std::hash<std::string_view>()(content);
  for (std::size_t position = hash % slots_.size();; position = (position + 1) % slots_.size()) {
    Slot& slot = slots_[position];
    if (slot.sample == 0) slot.hash = hash;
    if (slot.sample == 0 || (slot.hash == hash && strip_newline(lines_[slot.sample - 1]) == content))
      return slot;
  }
}

std::optional<std::size_t> LinePool::take(std::string_view content) {
  Slot& slot = find_slot(content);
  if (slot.untaken == 0) return std::nullopt;
  return std::exchange(slot.untaken, next_equal_[slot.untaken - 1]) - 1;
}

}  // namespace cliscript::text
