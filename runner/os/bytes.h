#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <span>
#include <string_view>

namespace cliscript::os {

class Bytes;
// Never null unless documented otherwise. The content does not change through this pointer.
using SharedBytes = std::shared_ptr<const Bytes>;

// A growable read buffer, or a slice of another one. It grows with realloc, which remaps large blocks, so
// unlike std::string it never holds its content twice. A slice must not be appended to.
class Bytes {
 public:
  Bytes() = default;
  explicit Bytes(std::string_view text) { append(text); }

  // Returns `count` writable bytes after the content; commit() appends those that were filled.
  std::span<char> reserve_tail(std::size_t count);
  void commit(std::size_t count) { size_ += count; }
  void append(std::string_view text);
  // A slice with the current content of `source`, unaffected by later appends.
  static std::shared_ptr<Bytes> take_snapshot(SharedBytes source);
  // Concatenates `parts` without doubling memory: moves their content into the result, and turns each into a
  // slice of it. Invalidates earlier views of the parts.
  static std::shared_ptr<Bytes> join(std::span<const std::shared_ptr<Bytes>> parts);

  [[nodiscard]] std::string_view view() const {
    return source_ ? source_->view().substr(offset_, size_) : std::string_view(data_.get(), size_);
  }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  struct BlockDeleter {
    void operator()(char* block) const { std::free(block); }
  };
  void reallocate(std::size_t capacity);
  void move_into(const std::shared_ptr<Bytes>& destination);

  std::unique_ptr<char, BlockDeleter> data_;
  std::size_t capacity_ = 0;
  SharedBytes source_;  // Set in a slice, whose content starts at `offset_` in it.
  std::size_t offset_ = 0;
  std::size_t size_ = 0;
};

inline SharedBytes share_bytes(std::string_view text) { return std::make_shared<const Bytes>(text); }

Bytes copy_with_lf_endings(std::string_view text);

// Replaces each CRLF with LF. Returns `bytes` itself if it contains none.
template <typename Buffer>
std::shared_ptr<Buffer> convert_crlf_to_lf(const std::shared_ptr<Buffer>& bytes) {
  return bytes->view().contains("\r\n") ? std::make_shared<Buffer>(copy_with_lf_endings(bytes->view()))
                                        : bytes;
}

}  // namespace cliscript::os
