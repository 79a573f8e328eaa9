#include "golden/byte_difference.h"

#include <algorithm>
#include <format>
#include <string_view>

#include "base/strings.h"
#include "os/file_trees.h"
#include "text/escapes.h"

namespace cliscript::golden {
namespace {

constexpr std::size_t kBytesBefore = std::size_t{64} << 10U;
constexpr std::size_t kSliceBytes = std::size_t{4} << 20U;
constexpr std::size_t kRowBytes = 16;

// Reads a file in chunks. Content that is already in memory is not copied.
class ChunkReader {
 public:
  explicit ChunkReader(const os::Content& content) {
    if (content.get_files().empty()) {
      loaded_ = content.load();
      pending_ = loaded_->view();
    } else {
      read_ = content.open();
    }
  }

  // Returns the unconsumed bytes of the current chunk; empty at the end of the content.
  std::string_view peek_chunk() {
    if (pending_.empty() && read_) {
      // Half of kChunkSize stays below malloc's mmap threshold.
      const auto tail = buffer_.reserve_tail(os::kChunkSize / 2);
      pending_ = {tail.data(), read_(tail)};
    }
    return pending_;
  }
  void consume(std::size_t count) { pending_.remove_prefix(count); }

 private:
  os::SharedBytes loaded_;
  os::Reader read_;
  os::Bytes buffer_;
  std::string_view pending_;
};

}  // namespace

std::optional<std::uint64_t> find_first_difference(const os::Content& expected, const os::Content& actual,
                                                   const CancellationCheck& check_cancellation) {
  ChunkReader left(expected);
  ChunkReader right(actual);
  for (std::uint64_t offset = 0;; check_cancellation()) {
    const std::string_view a = left.peek_chunk();
    const std::string_view b = right.peek_chunk();
    const std::size_t size = std::min(a.size(), b.size());
    if (size == 0) return a.size() == b.size() ? std::nullopt : std::optional(offset);
    if (a.substr(0, size) != b.substr(0, size)) return offset + text::get_common_prefix_length(a, b);
    left.consume(size);
    right.consume(size);
    offset += size;
  }
}

ByteDifference::ByteDifference(const os::Content& expected, const os::Content& actual, std::uint64_t offset,
                               const CancellationCheck& check_cancellation)
    : offset_(offset),
      start_((offset - std::min<std::uint64_t>(offset, kBytesBefore)) / kRowBytes * kRowBytes),
      expected_(expected.read_slice(start_, kSliceBytes)),
      actual_(actual.read_slice(start_, kSliceBytes)) {
  const auto relative_offset = static_cast<std::size_t>(offset - start_);
  for (const auto side : {expected_.view(), actual_.view()}) {
    is_binary_ |= text::looks_binary(side) ||
                  text::looks_binary(side.substr(std::min(side.size(), relative_offset / 4096 * 4096)));
  }
  ChunkReader reader(expected);
  for (std::uint64_t left = is_binary_ ? 0 : start_; left > 0 && !reader.peek_chunk().empty();
       check_cancellation()) {
    const std::string_view chunk = reader.peek_chunk();
    const auto size = static_cast<std::size_t>(std::min<std::uint64_t>(left, chunk.size()));
    skipped_line_count_ += get_line_number(chunk, size) - 1;
    reader.consume(size);
    left -= size;
  }
}

std::string ByteDifference::format_hex_window(const text::Secrets& secrets) const {
  for (const auto side : {expected_.view(), actual_.view()}) {
    if (const auto name = secrets.find_in(side.substr(0, 2 * kBytesBefore)))
      return std::format("(the bytes are not shown, since the value of ${} is near)\n", *name);
  }
  const auto row = static_cast<std::size_t>(offset_ - start_) / kRowBytes * kRowBytes;
  std::string window;
  const auto add_rows = [&](char sign, std::string_view side, std::size_t from, std::size_t count) {
    for (std::size_t offset = from; offset < std::min(side.size(), from + (count * kRowBytes));
         offset += kRowBytes)
      window += sign + text::format_hex_row(start_ + offset, side.substr(offset, kRowBytes)) + "\n";
  };
  if (row > 0) add_rows(' ', expected_.view(), row - kRowBytes, 1);
  add_rows('-', expected_.view(), row, 2);
  add_rows('+', actual_.view(), row, 2);
  return window;
}

text::Diff ByteDifference::compute_diff(std::size_t context, std::size_t lines_before) const {
  // The slices may start in mid-line. That line is skipped, unless it contains the difference.
  const std::size_t first_end = start_ == 0 ? 0 : get_first_line(expected_.view()).size();
  const std::size_t skipped =
      first_end <= offset_ - start_ && expected_.view().substr(0, first_end).ends_with('\n') ? first_end : 0;
  text::Diff diff = text::compute_diff(expected_.view().substr(skipped),
                                       actual_.view().substr(std::min(skipped, actual_.size())), context,
                                       lines_before + skipped_line_count_ + (skipped > 0 ? 1 : 0));
  if (std::max(expected_.size(), actual_.size()) == kSliceBytes) {
    // The last hunk may be an artifact of truncating the slices.
    constexpr std::string_view kMore = "[... later differences are not shown ...]\n";
    if (const std::size_t last = diff.hunks.rfind("\n@@ -"); last != std::string::npos)
      diff.hunks.resize(last + 1);
    if (!diff.hunks.ends_with(kMore)) diff.hunks += "[... the rest is not shown ...]\n";
  }
  return diff;
}

}  // namespace cliscript::golden
