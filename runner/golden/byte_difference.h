#pragma once

// Exact byte comparison and its diff, in bounded memory for any input size.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "base/cancellation.h"
#include "os/content.h"
#include "text/diff.h"
#include "text/secrets.h"

namespace cliscript::golden {

// The first offset at which the two differ, or at which only one of them ends.
std::optional<std::uint64_t> find_first_difference(const os::Content& expected, const os::Content& actual,
                                                   const CancellationCheck& check_cancellation);

// Two contents that first differ at `offset`. Stores only a slice of each around that offset.
class ByteDifference {
 public:
  ByteDifference(const os::Content& expected, const os::Content& actual, std::uint64_t offset,
                 const CancellationCheck& check_cancellation);

  [[nodiscard]] bool is_binary() const { return is_binary_; }
  // Formats a few rows of each side, or none if a slice contains a secret, which hex would expose.
  [[nodiscard]] std::string format_hex_window(const text::Secrets& secrets) const;
  // `lines_before` is added to each line's number.
  [[nodiscard]] text::Diff compute_diff(std::size_t context, std::size_t lines_before) const;

 private:
  std::uint64_t offset_;
  std::uint64_t start_;  // Offset of both slices.
  std::size_t skipped_line_count_ = 0;
  os::Bytes expected_;
  os::Bytes actual_;
  bool is_binary_ = false;
};

}  // namespace cliscript::golden
