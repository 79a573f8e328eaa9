#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "base/cancellation.h"

namespace cliscript::text {

// Finds a byte string in a large text, by running memchr for the byte of it that is rarest in the text's
// start. string_view::find always uses the first byte, and memmem is not portable.
class LiteralSearch {
 public:
  // `literal` must not be empty. The arguments must outlive this object.
  LiteralSearch(std::string_view literal, std::string_view text, const CancellationCheck& check_cancellation);

  // The offset of the first occurrence that starts at or after `from`.
  std::optional<std::size_t> find_next(std::size_t from = 0);
  // Counts occurrences that do not overlap.
  std::size_t count_matches();

 private:
  std::string_view literal_;
  std::string_view text_;
  const CancellationCheck& check_cancellation_;
  std::size_t rarest_index_ = 0;  // In `literal_`.
  std::size_t candidate_count_ = 0;
};

}  // namespace cliscript::text
