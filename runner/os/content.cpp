#include "os/content.h"

#include <algorithm>
#include <functional>
#include <ranges>

#include "os/file_trees.h"

namespace cliscript::os {

Content Content::from_bytes(SharedBytes bytes) {
  Content content;
  content.parts_.push_back({.bytes = std::move(bytes), .path = {}});
  return content;
}

Content Content::from_file(std::string path) {
  // open_file() throws with the system's error message.
  if (get_file_info(path).kind != FileKind::regular) open_file(path);
  Content content;
  content.parts_.push_back({.bytes = nullptr, .path = std::move(path)});
  return content;
}

void Content::append(const Content& suffix) {
  parts_.insert(parts_.end(), suffix.parts_.begin(), suffix.parts_.end());
}

std::uint64_t Content::Part::size() const {
  const std::uint64_t full_size = bytes ? bytes->size() : get_file_info(path).size;
  return full_size - std::min(full_size, skipped);
}

Content Content::skip_prefix(std::uint64_t offset) const {
  Content rest = *this;
  for (auto part = rest.parts_.begin(); part != rest.parts_.end() && offset > 0; ++part) {
    const std::uint64_t count = std::min(offset, part->size());
    part->skipped += count;
    offset -= count;
  }
  return rest;
}

Reader Content::open() const {
  return [parts = parts_, index = std::size_t{0}, file = Reader()](std::span<char> buffer) mutable {
    for (; index < parts.size(); ++index, file = nullptr) {
      auto& [bytes, path, skipped] = parts[index];
      if (!bytes && !file) file = open_file(path, skipped);
      const std::size_t count =
          bytes ? bytes->view().copy(buffer.data(), buffer.size(), static_cast<std::size_t>(skipped))
                : file(buffer);
      skipped += count;
      if (count > 0) return count;
    }
    return std::size_t{0};
  };
}

SharedBytes Content::load() const {
  if (parts_.size() == 1 && parts_.front().bytes && parts_.front().skipped == 0) return parts_.front().bytes;
  return std::make_shared<const Bytes>(read_all(open()));
}

Bytes Content::read_slice(std::uint64_t offset, std::size_t length) const {
  Bytes bytes;
  bytes.commit(fill_buffer(skip_prefix(offset).open(), bytes.reserve_tail(length)));
  return bytes;
}

std::uint64_t Content::size() const {
  return std::ranges::fold_left(parts_ | std::views::transform(&Part::size), std::uint64_t{0}, std::plus());
}

std::vector<std::string> Content::get_files() const {
  std::vector<std::string> paths;
  for (const auto& part : parts_) {
    if (!part.bytes) paths.push_back(part.path);
  }
  return paths;
}

void WriteQueue::add(const Content& content) {
  sources_.push_back(content.open());
  pending_size_ += content.size();
}

std::string_view WriteQueue::peek_chunk() {
  while (chunk_.empty() && !sources_.empty()) {
    const auto buffer = buffer_.reserve_tail(kChunkSize);
    chunk_ = {buffer.data(), sources_.front()(buffer)};
    if (chunk_.empty()) sources_.pop_front();
  }
  return chunk_;
}

void WriteQueue::consume(std::size_t count) {
  chunk_.remove_prefix(count);
  pending_size_ -= std::min<std::uint64_t>(pending_size_, count);
}

}  // namespace cliscript::os
