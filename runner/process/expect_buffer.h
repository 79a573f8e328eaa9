#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "os/process.h"
#include "terminal/echo_filter.h"
#include "text/regex.h"

namespace cliscript::process {

// One stream of a job as `expect` reads it. Each match consumes the text up to its end. In a pattern, \A is
// the end of the last match, ^ is the start of a line or the offset at which input was sent, and $ needs a
// newline or the end of the stream.
class ExpectBuffer {
 public:
  ExpectBuffer(os::SharedBytes stream, bool is_terminal, bool crlf_as_lf)
      : stream_(std::move(stream)), crlf_as_lf_(crlf_as_lf) {
    if (is_terminal) echo_filter_.emplace();
  }

  struct Match {
    os::SharedBytes consumed_text;   // From the end of the previous match to the end of this one.
    os::SharedBytes text_with_echo;  // The same with its echoes; null if it has none.
    std::vector<std::pair<std::string, std::string>> named_groups;
  };

  // Makes ^ match at the stream's current end.
  void record_send_offset();
  // Records bytes that are written to the terminal, and that it may echo.
  void record_input(std::string_view input, const os::InputState& state);
  // Must be called before searching for a different pattern.
  void begin_search();
  // Resumes the previous search. Unless `is_final_attempt`, it may defer an expensive rescan until
  // get_next_search_time().
  std::optional<Match> search(text::Regex& pattern, bool is_stream_closed, bool is_final_attempt,
                              const CancellationCheck& check_cancellation);
  [[nodiscard]] os::Clock::time_point get_next_search_time() const { return next_search_time_; }

  // The output after the last match, as valid UTF-8 and without echoes.
  [[nodiscard]] std::string_view get_unmatched_text() const { return text_.view().substr(consumed_size_); }
  [[nodiscard]] bool is_at_line_start() const;
  [[nodiscard]] const os::SharedBytes& get_stream() const { return stream_; }
  // The whole stream without echoes; null if nothing can have been echoed.
  std::shared_ptr<os::Bytes> remove_echoes(bool is_stream_closed);

 private:
  struct Echo {
    std::size_t offset;
    std::string text;
    std::size_t inserted_size;  // Of the line ending that replaces it in text_.
  };
  void decode_new_output(bool is_stream_closed);
  void decode_range(std::string_view range);
  void decode_bytes(std::string_view bytes, bool flushes_tail);
  void record_echo(std::string_view echo);
  std::optional<text::Match> find_match(text::Regex& pattern, bool is_stream_closed,
                                        const CancellationCheck& check_cancellation);
  Match consume_match(const text::Match& match);
  [[nodiscard]] std::size_t get_consumed_offset() const { return discarded_size_ + consumed_size_; }

  os::SharedBytes stream_;
  bool crlf_as_lf_;
  std::optional<terminal::EchoFilter> echo_filter_;
  bool has_terminal_input_ = false;
  std::deque<std::size_t> send_offsets_;  // In stream_, and not decoded yet.
  std::size_t decoded_size_ = 0;          // Bytes of stream_ already decoded; unused for a terminal.
  std::string incomplete_tail_;           // An incomplete character, or a CR that an LF may follow.
  os::Bytes text_;
  std::size_t consumed_size_ = 0;
  std::size_t discarded_size_ = 0;  // Bytes removed from the start of text_.
  // The offsets in the next two include discarded_size_.
  std::deque<Echo> echoes_;
  std::deque<std::size_t> line_starts_{0};  // Where ^ matches although text_ has no newline before it.
  // Relative to get_unmatched_text().
  std::size_t resume_offset_ = 0;
  std::optional<std::size_t> searched_size_;
  std::size_t rejected_line_start_count_ = 0;  // Leading line_starts_ at which the pattern can never match.
  os::Clock::time_point backoff_end_;
  os::Clock::time_point next_search_time_;
};

}  // namespace cliscript::process
