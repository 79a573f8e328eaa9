#include "report/live_log.h"

#include <algorithm>
#include <format>
#include <utility>

#include "text/excerpt.h"

namespace cliscript::report {
namespace {

constexpr std::size_t kMinChunkBytes = 256;
constexpr std::size_t kMaxLowVolumeBytes = 512;
// Below this remaining capacity, only idle streams are printed.
constexpr std::size_t kReservedBytes = 6000;

}  // namespace

std::string LiveLog::update(const std::string& command, std::span<const LiveStream> streams,
                            const Style& style) {
  std::string output;
  const bool is_new_command = std::exchange(command_, command) != command;
  if (is_new_command) label_.clear();
  for (const auto& [label, bytes] : streams) {
    Progress& progress = streams_[bytes];
    std::string_view pending = bytes->view().substr(progress.printed_size);
    pending = pending.substr(0, style.get_printable_length(pending));
    // A high-volume stream is printed at first and when it becomes idle, since its last lines matter most.
    const bool is_idle = std::exchange(progress.previous_size, bytes->size()) == bytes->size();
    const bool is_due = is_new_command || is_idle ||
                        (pending.size() <= kMaxLowVolumeBytes && remaining_bytes_ > kReservedBytes);
    if (pending.empty() || !is_due || remaining_bytes_ < kMinChunkBytes) continue;
    std::string chunk =
        std::exchange(label_, label) == label ? "" : std::format("  [{}]\n", style.format_line(label));
    chunk += style.format_block(
        summarize_if_binary(pending, style).value_or(text::truncate_middle(pending, remaining_bytes_)),
        std::max(remaining_bytes_ / 4, kMinChunkBytes));
    remaining_bytes_ -= std::min(remaining_bytes_, chunk.size());
    progress.printed_size += pending.size();
    output += chunk;
  }
  return is_new_command ? std::format("{}\n{}", command, output) : output;
}

}  // namespace cliscript::report
