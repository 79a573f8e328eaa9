#pragma once

#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/cancellation.h"
#include "os/process.h"
#include "process/expect_buffer.h"
#include "terminal/screen.h"

namespace cliscript::process {

// The script's side of an interactive session with a job, over its terminal or its pipes. No member blocks:
// input is queued, and the caller processes events until the reply arrives.
class InteractiveSession {
 public:
  struct Options {
    bool has_terminal = false;
    os::TerminalSize size{};
    std::uint64_t scrollback_bytes = 0;
    bool crlf_as_lf = false;
  };
  InteractiveSession(os::Supervisor& supervisor, std::shared_ptr<const os::Pipeline> pipeline,
                     const Options& options);

  // Records the input that the terminal received before the job started. Throws as send_bytes() does.
  void record_type_ahead(const os::Content& input);
  // Both throw a fatal outcome if more than 64 MiB of input is unread, or if the terminal would truncate a
  // line.
  void send_bytes(const os::SharedBytes& bytes);
  void send_end_of_file();
  // The bytes that `key` sends. Throws InputError for an unknown key.
  std::string encode_key(std::string_view key, const CancellationCheck& check_cancellation);
  [[nodiscard]] os::InputState get_input_state() const { return supervisor_.get_input_state(*pipeline_); }
  // Whether the last input was the Escape key on a terminal.
  [[nodiscard]] bool follows_escape() const { return follows_escape_; }
  // Whether Ctrl-Z was sent since the last call.
  bool take_suspend_request() { return std::exchange(has_suspend_request_, false); }

  // The terminal's output, or else standard output.
  ExpectBuffer& get_output_buffer() { return output_buffer_; }
  [[nodiscard]] const os::SharedBytes& get_raw_output() const { return output_buffer_.get_stream(); }
  // One buffer per stage.
  std::vector<ExpectBuffer>& get_error_buffers() { return error_buffers_; }

  // The next three members require a terminal.
  void resize(os::TerminalSize size, const CancellationCheck& check_cancellation);
  std::string format_screen(terminal::View view, const CancellationCheck& check_cancellation);
  // Must be called after processing events, so that a program that queries the terminal gets a response. It
  // renders at most one chunk, so that timeouts are enforced, and returns true if it must be called again.
  bool answer_queries();

  // The sent and received text in chronological order, for a report.
  [[nodiscard]] std::string format_history() const;

 private:
  struct HistoryEntry {
    std::size_t output_offset;
    std::string text;
  };
  // Renders the pending output.
  terminal::Screen& update_screen(const CancellationCheck& check_cancellation);
  terminal::Screen& get_screen();
  void render_chunk();
  void record_send(std::string_view sent);
  void track_line_length(std::string_view input, const os::InputState& state);

  os::Supervisor& supervisor_;
  std::shared_ptr<const os::Pipeline> pipeline_;
  Options options_;
  ExpectBuffer output_buffer_;
  std::vector<ExpectBuffer> error_buffers_;
  std::unique_ptr<terminal::Screen> screen_;
  std::size_t rendered_size_ = 0;
  std::size_t query_scan_offset_ = 0;
  std::size_t last_query_end_ = 0;
  std::deque<HistoryEntry> history_;
  std::size_t history_start_offset_ = 0;
  std::size_t line_length_ = 0;  // Bytes typed on the current line in canonical mode.
  bool follows_escape_ = false;
  bool has_suspend_request_ = false;
};

}  // namespace cliscript::process
