#include "terminal/echo_filter.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <utility>
#include <vector>

#include "base/strings.h"
#include "terminal/control_sequence.h"
#include "text/utf8.h"

namespace cliscript::terminal {
namespace {

// Line editors enable bracketed paste mode while they read a line, so the mode indicates an active editor.
constexpr std::string_view kPasteModePrefix = "\x1B[?2004";
constexpr std::string_view kPasteModeOn = "\x1B[?2004h";
constexpr std::string_view kPasteModeOff = "\x1B[?2004l";
// Canonical mode does not echo these as ^X: Ctrl-D, Ctrl-Q, Ctrl-S, Ctrl-U, Ctrl-W and Backspace.
constexpr std::string_view kEditingKeys = "\x04\x11\x13\x15\x17\x7F";
// An editor has displayed the text that these erase: Ctrl-H, Ctrl-U, Ctrl-W and Backspace.
constexpr std::string_view kErasingKeys = "\b\x15\x17\x7F";
// Moves the cursor to column 1, as CR does.
constexpr std::string_view kFirstColumnSequence = "\x1B[1G";
constexpr std::size_t kMaxLookaheadCount = 64;
constexpr std::size_t kMaxLineLength = 8192;
constexpr std::size_t kMaxTypeAheadLines = 256;
// An editor that scrolls horizontally displays at least this many bytes of a line's start or end.
constexpr std::size_t kMinVisibleLength = 8;

bool is_control_byte(char c) { return (c >= '\0' && c < ' ') || c == '\x7F'; }

bool contains_prefix_or_suffix(std::string_view visible, std::string_view line) {
  const std::size_t length = std::min(line.size(), kMinVisibleLength);
  return visible.contains(line.substr(0, length)) || visible.contains(line.substr(line.size() - length));
}

// The length of the longest suffix of `text` that is a prefix of `full_text`.
std::size_t get_overlap_length(std::string_view text, std::string_view full_text) {
  std::size_t length = std::min(text.size(), full_text.size());
  while (length > 0 && !text.ends_with(full_text.substr(0, length))) --length;
  return length;
}

// The length of the backspace and spaces at the start of `text` that erase characters; 0 if there are none.
std::size_t get_erasure_length(std::string_view text, bool is_complete) {
  if (!text.starts_with('\b')) return 0;
  const std::size_t length = text.find_first_not_of(' ', 1);
  if (length == std::string_view::npos) return is_complete ? 0 : text.size();
  return text[length] == '\b' ? length : 0;
}

// Whether `visible` is a nonempty prefix of `line`, followed by a redrawn `prompt` or its start.
bool has_prompt_after_prefix(std::string_view visible, std::string_view line, std::string_view prompt) {
  const std::size_t length =
      std::min(visible.find(prompt), visible.size() - get_overlap_length(visible, prompt));
  return length > 0 && length < visible.size() && line.starts_with(visible.substr(0, length));
}

// The offset in `output` at which the cursor last returned to column 1, within kMaxLineLength of its end.
std::size_t find_row_start(std::string_view output) {
  std::string_view tail = output.substr(output.size() - std::min(output.size(), kMaxLineLength));
  if (const std::size_t index = tail.rfind(kFirstColumnSequence); index != std::string_view::npos)
    tail.remove_prefix(index);
  return output.size() - tail.substr(tail.find_last_of("\r\n") + 1).size();
}

// A terminal echoes a control byte as ^X.
std::string to_caret_notation(std::string_view line) {
  std::string visible;
  for (const char c : line) {
    const bool is_control = is_control_byte(c) && c != '\t';
    if (is_control) visible += '^';
    visible += is_control ? static_cast<char>(static_cast<unsigned char>(c) ^ 0x40U) : c;
  }
  return visible;
}

}  // namespace

// A line of output, and its visible characters.
class EchoFilter::Line {
 public:
  Line(std::string_view bytes, std::size_t start, bool is_terminated)
      : raw(bytes), begin(start), is_finished(is_terminated) {
    // Only the end of a long line can be an echo.
    for (std::size_t offset = raw.size() - std::min(raw.size(), 4 * kMaxLineLength); offset < raw.size();) {
      const std::string_view rest = raw.substr(offset);
      if (rest.front() == kEscape) {
        const std::size_t length = get_control_sequence_length(rest);
        offset += length == 0 ? rest.size() : length;
        continue;
      }
      if (const std::size_t length = get_erasure_length(rest, is_finished); length > 0) {
        offset += length;
        continue;
      }
      // An editor wraps a full row by writing a space or the next character, then CR, and overwriting it.
      const std::string_view character =
          rest.substr(0, std::max<std::size_t>(text::get_character_length(rest), 1));
      const bool is_rewritten = offset > 0 && raw[offset - 1] == '\r' && character != " " &&
                                raw.substr(0, offset - 1).ends_with(character);
      const bool is_wrap = is_rewritten || (rest.starts_with(" \r") && !rest.starts_with(" \r\n"));
      if (!is_wrap && (character == "\t" || static_cast<unsigned char>(character.front()) >= ' ')) {
        visible += character;
        for (std::size_t index = 0; index < character.size(); ++index)
          offsets_.push_back(begin + offset + index);
      }
      offset += character.size();
    }
  }

  [[nodiscard]] std::size_t get_end() const { return begin + raw.size(); }
  // The visible text at or after `output_offset`.
  [[nodiscard]] std::string_view get_visible_from(std::size_t output_offset) const {
    return std::string_view(visible).substr(
        static_cast<std::size_t>(std::ranges::lower_bound(offsets_, output_offset) - offsets_.begin()));
  }
  // The output offset of the last `count` visible bytes.
  [[nodiscard]] std::size_t get_suffix_offset(std::size_t count) const {
    return count == 0 ? get_end() : offsets_[offsets_.size() - count];
  }

  // Whether the last `count` visible bytes follow the preceding one with no control byte between.
  [[nodiscard]] bool is_suffix_contiguous(std::size_t count) const {
    return count > 0 && get_suffix_offset(count) == get_suffix_offset(count + 1) + 1;
  }

  // Whether an editor may be redrawing `sent` from column 1: after its prompt, or scrolled horizontally
  // after a "<". Until the line is finished, the start of either suffices.
  [[nodiscard]] bool may_redraw(const SentLine& sent) const {
    const std::string_view rest = raw.substr(std::max(sent.offset, begin) - begin, kMaxLineLength);
    const std::size_t index = std::min(rest.find('\r'), rest.find(kFirstColumnSequence));
    if (index == std::string_view::npos) return false;
    const std::string echoed = Line(rest.substr(0, index), 0, true).visible;
    if (echoed.size() >= sent.text.size() || !sent.text.starts_with(echoed)) return false;
    const std::string redrawn = Line(rest.substr(index), 0, is_finished).visible;
    if (redrawn.starts_with('<') && sent.text.size() > kMinVisibleLength &&
        sent.text.contains(std::string_view(redrawn).substr(1, kMinVisibleLength)))
      return true;
    return !sent.prompt.empty() &&
           (redrawn.starts_with(sent.prompt) || (!is_finished && sent.prompt.starts_with(redrawn)));
  }

  // The echo of `sent` by an editor that redraws `prompt` after each key. `full_text` is the visible text
  // from the start of the row.
  [[nodiscard]] std::optional<EchoRange> find_repeated_echo(const SentLine& sent, std::string_view prompt,
                                                            std::string_view full_text) const {
    while (full_text.starts_with(prompt)) full_text.remove_prefix(prompt.size());
    const bool is_echo =
        raw.contains(kFirstColumnSequence) && has_prompt_after_prefix(full_text, sent.text, prompt);
    if (!is_finished && !is_echo && !sent.text.starts_with(full_text)) return std::nullopt;
    if (full_text.empty() || (is_finished && (!is_echo || !visible.ends_with(sent.text))))
      return std::nullopt;
    const std::size_t start = get_suffix_offset(std::min(full_text.size(), visible.size()));
    return EchoRange{.begin = start, .end = is_finished ? get_end() : start};
  }

  // The echo of `sent` is a suffix of a line of output.
  [[nodiscard]] std::optional<EchoRange> find_trailing_echo(const SentLine& sent) const {
    const std::size_t length = get_overlap_length(get_visible_from(sent.offset), sent.text);
    if (length == 0 || (is_finished && length < sent.text.size())) return std::nullopt;
    return EchoRange{.begin = get_suffix_offset(length),
                     .end = is_finished ? get_end() : get_suffix_offset(length)};
  }

  // The terminal's echo of `sent`; an empty range if the end of an unfinished line may be its start.
  [[nodiscard]] std::optional<EchoRange> find_terminal_echo(const SentLine& sent) const {
    if (sent.kind == SentLine::Kind::line) return find_trailing_echo(sent);
    const std::string_view rest = raw.substr(std::clamp(sent.offset, begin, get_end()) - begin);
    const std::size_t index = rest.find(sent.text);
    if (sent.kind == SentLine::Kind::erasure ? index == 0 : index != std::string_view::npos) {
      const std::size_t start = get_end() - rest.size() + index;
      return EchoRange{.begin = start, .end = start + sent.text.size()};
    }
    const std::size_t length = is_finished ? 0 : get_overlap_length(rest, sent.text);
    if (length == 0 || (sent.kind == SentLine::Kind::erasure && length < rest.size())) return std::nullopt;
    return EchoRange{.begin = get_end() - length, .end = get_end() - length};
  }

  std::string_view raw;
  std::size_t begin;
  bool is_finished;
  std::string visible;

 private:
  std::vector<std::size_t> offsets_;
};

void EchoFilter::record_input(std::string_view input, std::string_view output, const os::InputState& state) {
  if (state.terminal_echoes || !state.terminal_is_raw) typed_line_.reset();
  // A password is read with no echo and no editor.
  if (state.terminal_echoes) {
    record_terminal_input(input, output.size(), !state.terminal_is_raw);
  } else if (state.terminal_is_raw) {
    record_editor_input(input, output);
  }
}

void EchoFilter::record_terminal_input(std::string_view input, std::size_t offset, bool is_canonical) {
  using Kind = SentLine::Kind;
  const auto add = [&](Kind kind, std::string echo) {
    if (echo.empty() || echo.size() > kMaxLineLength) return;
    pending_lines_.push_back(
        {.kind = kind, .text = std::move(echo), .offset = offset, .is_echoed_by_terminal = true});
  };
  const std::string separators = std::format("\r\n{}{}", kSignalKeys, is_canonical ? kEditingKeys : "");
  while (!input.empty()) {
    const std::string_view keys = input.substr(0, input.find_first_of(separators));
    const std::string_view separator = input.substr(keys.size(), 1);
    input.remove_prefix(keys.size() + separator.size());
    const bool is_enter = separator == "\r" || separator == "\n";
    add(is_enter ? Kind::line : Kind::fragment, to_caret_notation(keys));
    if (is_enter) {
      if (keys.empty() && is_canonical) add(Kind::fragment, "\r\n");
    } else if (kSignalKeys.contains(separator)) {
      add(Kind::signal, to_caret_notation(separator));
    } else if (pending_lines_.empty() || pending_lines_.back().kind != Kind::erasure) {
      add(Kind::erasure, "\b \b");
    }
  }
}

void EchoFilter::record_editor_input(std::string_view input, std::string_view output) {
  const std::string prompt = Line(output.substr(find_row_start(output)), 0, false).visible;
  while (!input.empty()) {
    std::string keys(input.substr(0, input.find_first_of("\r\n")));
    const bool has_enter = keys.size() < input.size();
    input.remove_prefix(keys.size() + (has_enter ? 1 : 0));
    std::erase_if(keys, [](char key) { return kErasingKeys.contains(key); });
    SentLine sent =
        std::exchange(typed_line_, std::nullopt)
            .value_or(SentLine{
                .text = "", .offset = output.size(), .is_echoed_by_terminal = false, .prompt = prompt});
    sent.text += keys.substr(0, kMaxLineLength + 1);
    if (sent.text.empty() || sent.text.size() > kMaxLineLength) continue;
    if (has_enter) {
      pending_lines_.push_back(std::move(sent));
    } else if (std::ranges::none_of(keys, is_control_byte)) {
      // After a cursor or completion key, the line's echo would be unpredictable.
      typed_line_ = std::move(sent);
    }
  }
}

void EchoFilter::pop_pending_line(bool editor_may_echo) {
  if (editor_may_echo && pending_lines_.front().kind == SentLine::Kind::line)
    type_ahead_lines_.push_back(std::move(pending_lines_.front()));
  if (type_ahead_lines_.size() > kMaxTypeAheadLines) type_ahead_lines_.pop_front();
  pending_lines_.pop_front();
}

bool EchoFilter::expects_editor_echo() const {
  return !type_ahead_lines_.empty() && (is_editor_active_ || !editor_prompt_.empty());
}

std::optional<EchoFilter::EchoRange> EchoFilter::find_terminal_echo(const Line& line, bool& was_discarded) {
  using Kind = SentLine::Kind;
  const auto is_whole = [](const std::optional<EchoRange>& range) {
    return range && range->begin < range->end;
  };
  const bool is_erasure = pending_lines_.front().kind == Kind::erasure;
  const auto echo = line.find_terminal_echo(pending_lines_.front());
  // A signal, or a program that has since disabled echo, may have discarded the input. The echo of a later
  // line or signal shows that.
  auto later_lines = pending_lines_ | std::views::drop(1) | std::views::take(kMaxLookaheadCount);
  const auto later = std::ranges::find_if(
      later_lines, [](const SentLine& sent) { return sent.kind == Kind::line || sent.kind == Kind::signal; });
  const auto later_echo = later == later_lines.end() ? std::nullopt : line.find_terminal_echo(*later);
  const bool is_overtaken =
      later_echo && (!echo || (later->kind == Kind::signal && later_echo->begin < echo->begin));
  was_discarded = (is_erasure && !echo) || (is_overtaken && is_whole(later_echo));
  if (was_discarded || (is_whole(echo) && !is_overtaken && !is_erasure)) pop_pending_line(true);
  return is_overtaken ? later_echo : echo;
}

std::optional<EchoFilter::EchoRange> EchoFilter::find_immediate_echo(const Line& line) {
  if (pending_lines_.empty() || line.get_end() <= pending_lines_.front().offset) return std::nullopt;
  const SentLine& sent = pending_lines_.front();
  if (sent.is_echoed_by_terminal) {
    bool was_discarded = false;
    const auto echo = find_terminal_echo(line, was_discarded);
    return was_discarded ? find_immediate_echo(line) : echo;
  }
  // Many programs in raw mode echo nothing, so only output that immediately follows the input can be an echo.
  const std::size_t start = std::max(sent.offset, line.begin);
  const std::string_view visible = line.get_visible_from(start);
  const bool may_redraw = line.may_redraw(sent);
  // A final space may be the one that makes a row wrap.
  const std::string_view unambiguous_text =
      visible.substr(0, visible.size() - (visible.ends_with(' ') ? 1 : 0));
  if (!line.is_finished && (may_redraw || sent.text.starts_with(unambiguous_text)))
    return EchoRange{.begin = start, .end = start};
  const std::size_t excess_length = visible.size() - std::min(visible.size(), sent.text.size());
  const bool is_echo =
      may_redraw ? contains_prefix_or_suffix(
                       visible.substr(visible.starts_with(sent.prompt) ? sent.prompt.size() : 0), sent.text)
                 : visible.starts_with(sent.text) && !line.is_suffix_contiguous(excess_length);
  // Without a prompt, the echo may be the terminal's, from an interval in which the editor was inactive.
  const bool is_editor_echo = is_echo && line.begin <= sent.offset && !sent.prompt.empty();
  if (is_editor_echo) editor_prompt_ = sent.prompt;
  pop_pending_line(!is_editor_echo);
  return is_echo ? EchoRange{.begin = start,
                             .end = may_redraw ? line.get_end() : line.get_suffix_offset(excess_length)}
                 : find_immediate_echo(line);
}

std::optional<EchoFilter::EchoRange> EchoFilter::find_delayed_echo(const Line& line,
                                                                   std::string_view output) {
  if (!expects_editor_echo()) return std::nullopt;
  const std::string_view row =
      output.substr(0, line.get_end()).substr(find_row_start(output.substr(0, line.begin)));
  const std::string full_text = Line(row, 0, line.is_finished).visible;
  const bool has_prompt = !editor_prompt_.empty() && full_text.starts_with(editor_prompt_);
  for (auto sent = type_ahead_lines_.begin(); sent != type_ahead_lines_.end(); ++sent) {
    const auto repeated_echo =
        has_prompt ? line.find_repeated_echo(*sent, editor_prompt_, full_text) : std::nullopt;
    const bool is_editor_echo =
        is_editor_active_ || repeated_echo.has_value() ||
        (has_prompt && sent->text.starts_with(std::string_view(full_text).substr(editor_prompt_.size())));
    // The editor may have left raw mode just before the line arrived, so that it is echoed twice.
    const bool is_terminal_echo = !sent->is_echoed_by_terminal && sent->text.starts_with(full_text);
    if (!is_editor_echo && !is_terminal_echo) continue;
    const auto echo = repeated_echo ? repeated_echo : line.find_trailing_echo(*sent);
    if (!echo) continue;
    if (line.is_finished && !is_editor_echo) sent->is_echoed_by_terminal = true;
    if (line.is_finished && is_editor_echo)
      type_ahead_lines_.erase(type_ahead_lines_.begin(), std::next(sent));
    return echo;
  }
  return std::nullopt;
}

// Paste mode sequences are removed too: one after an echo would prevent ^ from matching the reply's first
// line.
bool EchoFilter::consume_paste_mode_sequence(std::string_view rest, bool is_complete,
                                             bool& needs_more_output) {
  const bool is_on = rest.starts_with(kPasteModeOn);
  if (!is_on && !rest.starts_with(kPasteModeOff)) return false;
  const std::string_view following = rest.substr(kPasteModeOn.size());
  needs_more_output = !is_on && !is_complete && (following.empty() || following == "\r");
  if (needs_more_output) return true;
  is_editor_active_ = is_on;
  filtered_size_ +=
      kPasteModeOn.size() + (!is_on && following.starts_with('\r') && !following.starts_with("\r\n") ? 1 : 0);
  return true;
}

void EchoFilter::filter(std::string_view output, bool is_complete, const RangeHandler& handle_output,
                        const RangeHandler& handle_echo) {
  typed_line_.reset();
  for (bool needs_more_output = false; !needs_more_output && filtered_size_ < output.size();) {
    const std::string_view rest = output.substr(filtered_size_);
    if (consume_paste_mode_sequence(rest, is_complete, needs_more_output)) continue;
    const bool expects_echo = !pending_lines_.empty() || expects_editor_echo();
    std::string_view raw = expects_echo ? get_first_line(rest) : rest;
    const std::size_t paste_mode_offset = raw.find(kPasteModePrefix, 1);
    const bool is_finished =
        is_complete || raw.ends_with('\n') || paste_mode_offset != std::string_view::npos;
    raw = raw.substr(
        0, is_finished ? paste_mode_offset : raw.size() - get_overlap_length(raw, kPasteModePrefix));
    std::optional<EchoRange> echo;
    if (expects_echo) {
      if (!is_finished) raw = raw.substr(0, text::get_complete_length(raw));
      const Line line(raw, filtered_size_, is_finished);
      echo = find_immediate_echo(line);
      if (!echo) echo = find_delayed_echo(line, output);
    }
    const auto [begin, end] =
        echo.value_or(EchoRange{.begin = filtered_size_ + raw.size(), .end = filtered_size_ + raw.size()});
    handle_output(output.substr(filtered_size_, begin - filtered_size_));
    if (begin < end) {
      echoes_.push_back({.begin = begin, .end = end});
      handle_echo(output.substr(begin, end - begin));
    }
    needs_more_output = !is_finished && begin == end;
    filtered_size_ = end;
  }
}

std::string EchoFilter::remove_echoes(std::string_view output) const {
  std::string text;
  std::size_t offset = 0;
  for (const auto& [begin, end] : echoes_) {
    text += output.substr(offset, begin - offset);
    if (output[end - 1] == '\n' && !text.empty() && !text.ends_with('\n')) text += "\r\n";
    offset = end;
  }
  return text += output.substr(offset, filtered_size_ - offset);
}

}  // namespace cliscript::terminal
