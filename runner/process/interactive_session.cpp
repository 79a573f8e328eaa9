#include "process/interactive_session.h"

#include <algorithm>

#include "base/strings.h"
#include "core/outcome.h"
#include "terminal/control_sequence.h"
#include "text/excerpt.h"

namespace cliscript::process {
namespace {

constexpr std::uint64_t kMaxUnreadInputBytes = std::uint64_t{64} << 20U;
// A program that sends queries without reading its input gets no further responses.
constexpr std::uint64_t kMaxUnreadBytesForResponse = 4096;
constexpr std::size_t kMaxHistoryEntries = 30;
constexpr std::size_t kMaxExcerptBytes = 1200;
constexpr std::size_t kRenderChunkSize = 4096;
// Enter, end-of-file, Ctrl-U and the signal keys leave the terminal's line buffer empty.
constexpr std::string_view kLineEndingKeys = "\r\n\x04\x15\x03\x1A\x1C";

void append_labeled_lines(std::string& history, std::string_view label, std::string_view text) {
  const std::string excerpt = text::truncate_middle(text, kMaxExcerptBytes);
  for (const auto line : split_lines(excerpt)) ((history += label) += strip_newline(line)) += '\n';
}

}  // namespace

InteractiveSession::InteractiveSession(os::Supervisor& supervisor,
                                       std::shared_ptr<const os::Pipeline> pipeline, const Options& options)
    : supervisor_(supervisor),
      pipeline_(std::move(pipeline)),
      options_(options),
      output_buffer_(options.has_terminal ? pipeline_->terminal : pipeline_->out, options.has_terminal,
                     options.crlf_as_lf) {
  for (const auto& process : pipeline_->processes)
    error_buffers_.emplace_back(process.err, false, options.crlf_as_lf);
}

void InteractiveSession::record_send(std::string_view sent) {
  output_buffer_.record_send_offset();
  for (auto& buffer : error_buffers_) buffer.record_send_offset();
  history_.push_back(
      {.output_offset = get_raw_output()->size(), .text = text::truncate_middle(sent, kMaxExcerptBytes)});
  if (history_.size() <= kMaxHistoryEntries) return;
  history_start_offset_ = history_.front().output_offset;
  history_.pop_front();
}

void InteractiveSession::track_line_length(std::string_view input, const os::InputState& state) {
  if (state.terminal_is_raw || state.max_line_length == 0) {
    line_length_ = 0;
    return;
  }
  for (const char byte : input) {
    if (kLineEndingKeys.contains(byte)) {
      line_length_ = 0;
    } else if (byte == '\x7F') {
      line_length_ -= std::min<std::size_t>(line_length_, 1);
    } else if (++line_length_ > state.max_line_length) {
      throw_fatal(
          "the terminal is in canonical mode, which truncates a line after {} bytes; send shorter lines, "
          "wait "
          "until the program has set raw mode, or use a pipe",
          state.max_line_length);
    }
  }
}

void InteractiveSession::record_type_ahead(const os::Content& input) {
  const os::InputState initial_state{.terminal_echoes = true,
                                     .max_line_length = get_input_state().max_line_length};
  const os::SharedBytes bytes = input.load();
  track_line_length(bytes->view(), initial_state);
  output_buffer_.record_input(bytes->view(), initial_state);
}

void InteractiveSession::send_bytes(const os::SharedBytes& bytes) {
  const os::InputState state = get_input_state();
  if (state.unwritten > kMaxUnreadInputBytes)
    throw_fatal("the job has left over 64 MiB of its input unread, which is the limit");
  const std::string_view input = bytes->view();
  track_line_length(input, state);
  follows_escape_ = options_.has_terminal && input == "\x1B";
  has_suspend_request_ |= options_.has_terminal && input.contains('\x1A');
  output_buffer_.record_input(input, state);
  record_send(input);
  supervisor_.write(*pipeline_, os::Content::from_bytes(bytes));
}

void InteractiveSession::send_end_of_file() {
  if (options_.has_terminal) {
    // In the middle of a line, the first Ctrl-D only flushes the typed text.
    const bool needs_flush = line_length_ > 0 && !get_input_state().terminal_is_raw;
    send_bytes(os::share_bytes(needs_flush ? "\4\4" : "\4"));
  } else {
    record_send("(end of input)");
    supervisor_.close_input(*pipeline_);
  }
}

std::string InteractiveSession::encode_key(std::string_view key,
                                           const CancellationCheck& check_cancellation) {
  return key == "Enter" && !options_.has_terminal ? "\n" : update_screen(check_cancellation).encode_key(key);
}

terminal::Screen& InteractiveSession::get_screen() {
  const auto scrollback =
      static_cast<std::size_t>(std::min<std::uint64_t>(options_.scrollback_bytes, SIZE_MAX));
  if (!screen_) screen_ = std::make_unique<terminal::Screen>(options_.size, scrollback);
  return *screen_;
}

void InteractiveSession::render_chunk() {
  const std::string_view chunk = pipeline_->terminal->view().substr(rendered_size_, kRenderChunkSize);
  rendered_size_ += chunk.size();
  const std::string responses = get_screen().feed(chunk);
  if (responses.empty()) return;
  const os::InputState state = get_input_state();
  if (state.unwritten >= kMaxUnreadBytesForResponse) return;
  // A line editor does not echo a response.
  if (state.terminal_echoes) output_buffer_.record_input(responses, state);
  supervisor_.write(*pipeline_, os::Content::from_bytes(os::share_bytes(responses)));
}

terminal::Screen& InteractiveSession::update_screen(const CancellationCheck& check_cancellation) {
  for (const std::size_t end = pipeline_->terminal->size(); rendered_size_ < end;) {
    render_chunk();
    if (rendered_size_ < end) check_cancellation();
  }
  return get_screen();
}

void InteractiveSession::resize(os::TerminalSize size, const CancellationCheck& check_cancellation) {
  update_screen(check_cancellation).resize(size);
  supervisor_.resize(*pipeline_, size);
}

std::string InteractiveSession::format_screen(terminal::View view,
                                              const CancellationCheck& check_cancellation) {
  return update_screen(check_cancellation)
      .format_view(view,
                   pipeline_->has_running_stage() ? get_input_state() : pipeline_->final_terminal_modes);
}

bool InteractiveSession::answer_queries() {
  const std::string_view output = pipeline_->terminal->view();
  while ((query_scan_offset_ = std::min(output.find(terminal::kEscape, query_scan_offset_), output.size())) <
         output.size()) {
    const std::size_t length = terminal::get_control_sequence_length(output.substr(query_scan_offset_));
    if (length == 0) break;
    if (terminal::may_be_query(output.substr(query_scan_offset_, length)))
      last_query_end_ = query_scan_offset_ + length;
    query_scan_offset_ += length;
  }
  if (rendered_size_ < last_query_end_) render_chunk();
  return rendered_size_ < last_query_end_;
}

std::string InteractiveSession::format_history() const {
  const std::string_view output = get_raw_output()->view();
  std::string history = history_start_offset_ > 0 ? "[... earlier history omitted ...]\n" : "";
  std::size_t start_offset = history_start_offset_;
  for (const auto& [output_offset, sent] : history_) {
    append_labeled_lines(history, "received ", output.substr(start_offset, output_offset - start_offset));
    append_labeled_lines(history, "sent     ", sent);
    start_offset = output_offset;
  }
  append_labeled_lines(history, "received ", output.substr(start_offset));
  return history;
}

}  // namespace cliscript::process
