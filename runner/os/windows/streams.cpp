#include "os/windows/streams.h"

#include <algorithm>

namespace cliscript::os {
namespace {

constexpr std::size_t kMaxTransferSize = std::size_t{64} << 10U;

}  // namespace

OutputReader::OutputReader(const CompletionPort& port, Pipeline& pipeline, Bytes& destination,
                           std::uint64_t max_output)
    : pipeline_(&pipeline),
      destination_(&destination),
      max_output_(max_output),
      read_span_(buffer_.reserve_tail(kMaxTransferSize)),
      pipe_(port, Pipe::Direction::from_program) {
  pipe_.start_reading(read_span_);
}

void OutputReader::transfer_data() {
  if (const auto count = pipe_.poll_transfer()) {
    append_output(*count);
    pipe_.start_reading(read_span_);
  }
}

void OutputReader::drain() {
  append_output(pipe_.cancel_transfer());
  for (std::size_t remaining = pipe_.get_unread_size(); remaining > 0 && pipe_.is_open();) {
    pipe_.start_reading(read_span_.first(std::min(remaining, read_span_.size())));
    const std::size_t count = pipe_.wait_for_transfer();
    append_output(count);
    remaining -= count;
  }
  pipe_.start_reading(read_span_);
}

// Discarded output is still read, so that a daemon's writes neither block nor fail.
void OutputReader::append_output(std::size_t count) {
  if (pipeline_->has_exited || pipeline_->has_overflowed) return;
  destination_->append({read_span_.data(), count});
  pipeline_->has_overflowed = destination_->size() > max_output_;
}

InputWriter::InputWriter(const CompletionPort& port, const Content& content, bool stays_open)
    : stays_open_(stays_open), pipe_(port, Pipe::Direction::to_program) {
  queue_.add(content);
  send_next();
}

void InputWriter::transfer_data() {
  if (const auto count = pipe_.poll_transfer()) {
    queue_.consume(*count);
    is_sending_ = false;
    send_next();
  }
}

void InputWriter::write(const Content& content) {
  if (!get_state().is_open) return;
  queue_.add(content);
  send_next();
}

void InputWriter::close_after_flush() {
  stays_open_ = false;
  send_next();
}

InputState InputWriter::get_state() const {
  return {.is_open = stays_open_ && pipe_.is_open(), .unwritten = queue_.get_pending_size()};
}

void InputWriter::send_next() {
  if (is_sending_) return;
  const std::string_view chunk = queue_.peek_chunk().substr(0, kMaxTransferSize);
  is_sending_ = !chunk.empty();
  if (is_sending_) {
    pipe_.start_writing(chunk);
  } else if (!stays_open_) {
    pipe_.close();
  }
}

}  // namespace cliscript::os
