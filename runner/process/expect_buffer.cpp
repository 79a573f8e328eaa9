#include "process/expect_buffer.h"

#include <algorithm>

#include "base/strings.h"
#include "text/utf8.h"

namespace cliscript::process {
namespace {

using os::Clock;

// A rescan of up to this many bytes is never deferred.
constexpr std::size_t kMaxImmediateRescanBytes = 1024;
constexpr int kBackoffFactor = 10;
constexpr std::string_view kLineEnd = "\r\n";

// Regex::find() for valid `text` with these `edges`.
std::optional<text::Match> find_in_text(text::Regex& pattern, std::string_view text, text::LineEdges edges,
                                        std::size_t& resume_offset,
                                        const CancellationCheck& check_cancellation) {
  text::Subject subject = text::Subject::from_valid(text);
  subject.edges = edges;
  return pattern.find(subject, resume_offset, check_cancellation);
}

// Whether no match can start at the start of `text`, judging by a short prefix.
bool rejects_prefix(text::Regex& pattern, std::string_view text,
                    const CancellationCheck& check_cancellation) {
  const std::string_view prefix =
      text.substr(0, text::get_complete_length(text.substr(0, kMaxImmediateRescanBytes)));
  std::size_t resume_offset = 0;
  return !find_in_text(pattern, prefix, {.ends_line = false}, resume_offset, check_cancellation) &&
         resume_offset > 0;
}

}  // namespace

void ExpectBuffer::record_send_offset() {
  if (send_offsets_.empty() || send_offsets_.back() != stream_->size())
    send_offsets_.push_back(stream_->size());
}

void ExpectBuffer::record_input(std::string_view input, const os::InputState& state) {
  if (!echo_filter_ || input.empty()) return;
  echo_filter_->record_input(input, stream_->view(), state);
  has_terminal_input_ = true;
}

void ExpectBuffer::begin_search() {
  resume_offset_ = 0;
  rejected_line_start_count_ = 0;
  searched_size_.reset();
}

bool ExpectBuffer::is_at_line_start() const {
  return !line_starts_.empty() && line_starts_.front() == get_consumed_offset();
}

std::shared_ptr<os::Bytes> ExpectBuffer::remove_echoes(bool is_stream_closed) {
  if (!echo_filter_ || !has_terminal_input_) return nullptr;
  decode_new_output(is_stream_closed);
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): decoding never resets the filter
  return std::make_shared<os::Bytes>(echo_filter_->remove_echoes(stream_->view()));
}

void ExpectBuffer::decode_bytes(std::string_view bytes, bool flushes_tail) {
  incomplete_tail_ += bytes;
  std::size_t length = flushes_tail ? incomplete_tail_.size() : text::get_complete_length(incomplete_tail_);
  if (crlf_as_lf_ && !flushes_tail && incomplete_tail_.ends_with('\r')) length = incomplete_tail_.size() - 1;
  const std::string valid = text::replace_invalid_utf8(std::string_view(incomplete_tail_).substr(0, length));
  text_.append(crlf_as_lf_ ? replace_all(valid, "\r\n", "\n") : valid);
  incomplete_tail_.erase(0, length);
}

// `range` is a view of stream_.
void ExpectBuffer::decode_range(std::string_view range) {
  auto offset = static_cast<std::size_t>(range.data() - stream_->view().data());
  for (; !send_offsets_.empty() && send_offsets_.front() <= offset + range.size();
       send_offsets_.pop_front()) {
    const std::size_t length = std::max(send_offsets_.front(), offset) - offset;
    decode_bytes(range.substr(0, length), false);
    line_starts_.push_back(discarded_size_ + text_.size());
    range.remove_prefix(length);
    offset += length;
  }
  decode_bytes(range, false);
}

void ExpectBuffer::decode_new_output(bool is_stream_closed) {
  if (echo_filter_) {
    echo_filter_->filter(
        stream_->view(), is_stream_closed, [this](std::string_view range) { decode_range(range); },
        [this](std::string_view echo) { record_echo(echo); });
  } else {
    decode_range(stream_->view().substr(std::exchange(decoded_size_, stream_->size())));
  }
  if (is_stream_closed) decode_bytes("", true);
}

// After an echoed Enter, a reply starts on a new line, even if the script has not matched the prompt.
void ExpectBuffer::record_echo(std::string_view echo) {
  const bool ends_line = echo.ends_with('\n');
  if (ends_line) decode_bytes("", true);
  const bool follows_prompt =
      ends_line && !get_unmatched_text().empty() && !get_unmatched_text().ends_with('\n');
  echoes_.push_back({.offset = discarded_size_ + text_.size(),
                     .text = std::string(echo),
                     .inserted_size = follows_prompt ? kLineEnd.size() : 0});
  if (follows_prompt) text_.append(kLineEnd);
  if (ends_line) line_starts_.push_back(discarded_size_ + text_.size());
}

ExpectBuffer::Match ExpectBuffer::consume_match(const text::Match& match) {
  const std::string_view consumed_text = get_unmatched_text().substr(0, match.end);
  Match result{.consumed_text = os::share_bytes(consumed_text),
               .text_with_echo = nullptr,
               .named_groups = {match.named_groups.begin(), match.named_groups.end()}};
  const std::size_t start = get_consumed_offset();
  std::string text_with_echo;
  std::size_t copied_size = 0;
  for (; !echoes_.empty() && echoes_.front().offset < start + match.end; echoes_.pop_front()) {
    const Echo& echo = echoes_.front();
    const std::size_t index = std::max(echo.offset, start + copied_size) - start;
    (text_with_echo += consumed_text.substr(copied_size, index - copied_size)) += echo.text;
    copied_size = std::min(index + echo.inserted_size, match.end);
  }
  if (!text_with_echo.empty())
    result.text_with_echo = os::share_bytes(text_with_echo += consumed_text.substr(copied_size));

  // A match that ends at a prompt also consumes the inserted line ending, so the result does not depend on
  // when the echo arrived. The echo belongs to the next match.
  consumed_size_ += match.end;
  for (auto echo = echoes_.begin(); echo != echoes_.end() && echo->offset <= get_consumed_offset(); ++echo)
    consumed_size_ += std::exchange(echo->inserted_size, 0);
  while (!line_starts_.empty() && line_starts_.front() < get_consumed_offset()) line_starts_.pop_front();
  if (text_.view().substr(0, consumed_size_).ends_with('\n')) line_starts_.push_front(get_consumed_offset());
  if (consumed_size_ > text_.size() / 2) {
    text_ = os::Bytes(get_unmatched_text());
    discarded_size_ += std::exchange(consumed_size_, 0);
  }
  return result;
}

std::optional<text::Match> ExpectBuffer::find_match(text::Regex& pattern, bool is_stream_closed,
                                                    const CancellationCheck& check_cancellation) {
  const std::string_view text = get_unmatched_text();
  auto match = find_in_text(pattern, text, {.starts_line = is_at_line_start(), .ends_line = is_stream_closed},
                            resume_offset_, check_cancellation);
  // ^ matches within a line only in a text that starts there, where \A would match too.
  if (!pattern.get_source().contains('^') || pattern.get_source().contains("\\A")) return match;
  for (std::size_t index = rejected_line_start_count_; index < line_starts_.size(); ++index) {
    const std::size_t offset = line_starts_[index] - get_consumed_offset();
    if (match && match->begin <= offset) break;
    if (offset == 0 || text[offset - 1] == '\n' ||
        rejects_prefix(pattern, text.substr(offset), check_cancellation)) {
      if (index == rejected_line_start_count_) ++rejected_line_start_count_;
      continue;
    }
    const auto find_at_offset = [&](bool starts_line) {
      std::size_t resume_offset = 0;
      auto found = find_in_text(pattern, text.substr(offset),
                                {.starts_line = starts_line, .ends_line = is_stream_closed}, resume_offset,
                                check_cancellation);
      return found && found->begin == 0 ? found : std::nullopt;
    };
    // A match that does not need ^ may be due to the missing context, as with \b.
    if (auto found = find_at_offset(true); found && !find_at_offset(false))
      return text::Match{
          .begin = offset, .end = offset + found->end, .named_groups = std::move(found->named_groups)};
  }
  return match;
}

std::optional<ExpectBuffer::Match> ExpectBuffer::search(text::Regex& pattern, bool is_stream_closed,
                                                        bool is_final_attempt,
                                                        const CancellationCheck& check_cancellation) {
  const std::size_t line_start_count = line_starts_.size();
  decode_new_output(is_stream_closed);
  const std::string_view text = get_unmatched_text();
  next_search_time_ = Clock::time_point::max();
  if (searched_size_ == text.size() && line_start_count == line_starts_.size() && !is_stream_closed)
    return std::nullopt;
  // A partial match, as of (?s)begin.*end, must be rescanned from its start. To avoid quadratic time, the
  // rescan is deferred until the text has grown by a quarter, or for kBackoffFactor times the last search's
  // duration.
  const std::size_t rescan_size = searched_size_.value_or(0) - resume_offset_;
  const auto start_time = Clock::now();
  if (rescan_size > kMaxImmediateRescanBytes && text.size() - searched_size_.value_or(0) < rescan_size / 4 &&
      start_time < backoff_end_ && !is_final_attempt) {
    next_search_time_ = backoff_end_;
    return std::nullopt;
  }
  const auto match = find_match(pattern, is_stream_closed, check_cancellation);
  searched_size_ = text.size();
  backoff_end_ = start_time + ((Clock::now() - start_time) * kBackoffFactor);
  // The rest of a word may still arrive.
  if (!match || (match->end == text.size() && !is_stream_closed && pattern.get_source().ends_with("\\b")))
    return std::nullopt;
  return consume_match(*match);
}

}  // namespace cliscript::process
