#include "os/bytes.h"

#include <algorithm>
#include <new>
#include <utility>

namespace cliscript::os {

void Bytes::reallocate(std::size_t capacity) {
  char* block = data_.release();
  void* moved = std::realloc(block, capacity);
  data_.reset(moved != nullptr ? static_cast<char*>(moved) : block);
  if (moved == nullptr) throw std::bad_alloc();
  capacity_ = capacity;
}

std::span<char> Bytes::reserve_tail(std::size_t count) {
  if (capacity_ - size_ < count) reallocate(std::max(size_ + count, capacity_ * 2));
  return {data_.get() + size_, count};
}

void Bytes::append(std::string_view text) {
  std::ranges::copy(text, reserve_tail(text.size()).begin());
  commit(text.size());
}

std::shared_ptr<Bytes> Bytes::take_snapshot(SharedBytes source) {
  auto slice = std::make_shared<Bytes>();
  slice->size_ = source->size_;
  slice->source_ = std::move(source);
  return slice;
}

// Copies backwards, since realloc can release only the end of a block.
void Bytes::move_into(const std::shared_ptr<Bytes>& destination) {
  constexpr std::size_t kStepSize = std::size_t{4} << 20U;
  const std::span<char> tail = destination->reserve_tail(size_);
  for (std::size_t remaining = size_; remaining > 0;) {
    const std::size_t count = std::min(remaining, kStepSize);
    remaining -= count;
    std::copy_n(data_.get() + remaining, count, &tail[remaining]);
    if (remaining > 0) reallocate(remaining);
  }
  data_.reset();
  capacity_ = 0;
  source_ = destination;
  offset_ = destination->size_;
  destination->commit(size_);
}

std::shared_ptr<Bytes> Bytes::join(std::span<const std::shared_ptr<Bytes>> parts) {
  auto result = std::make_shared<Bytes>();
  std::size_t total_size = 0;
  for (const auto& part : parts) total_size += part->size_;
  result->reserve_tail(total_size);
  for (const auto& part : parts) {
    if (part->source_) {
      result->append(part->view());
    } else {
      part->move_into(result);
    }
  }
  return result;
}

Bytes copy_with_lf_endings(std::string_view text) {
  Bytes result;
  for (std::size_t offset = 0; (offset = text.find("\r\n")) != std::string_view::npos;
       text.remove_prefix(offset + 1))
    result.append(text.substr(0, offset));
  result.append(text);
  return result;
}

}  // namespace cliscript::os
