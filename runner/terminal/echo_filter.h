#pragma once

// Removes the echo of input from a terminal's output, so that no check matches it. The terminal
// echoes input unless the program has disabled that. A line editor such as readline disables it, and echoes
// each line itself with its own control sequences.

#include <cstddef>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "os/process.h"

namespace cliscript::terminal {

class EchoFilter {
 public:
  struct EchoRange {
    std::size_t begin;
    std::size_t end;
  };
  using RangeHandler = std::function<void(std::string_view)>;

  // `output` is the terminal's entire output at the time of sending `input`.
  void record_input(std::string_view input, std::string_view output, const os::InputState& state);
  // Passes each new range of `output` to `handle_output` or `handle_echo`. Withholds a suffix that may become
  // an echo, unless `is_complete`.
  void filter(std::string_view output, bool is_complete, const RangeHandler& handle_output,
              const RangeHandler& handle_echo);
  // Returns the part of `output` that filter() has processed, without echoes. An echo that ended a prompt's
  // line leaves its line ending.
  [[nodiscard]] std::string remove_echoes(std::string_view output) const;

 private:
  struct SentLine {
    // All kinds but `line` are echoed only by the terminal, and `text` is their exact echo.
    enum class Kind {
      line,      // Followed by Enter.
      fragment,  // Keys without Enter, or Enter alone.
      signal,    // A key such as Ctrl-C, which discards the echoes that are still queued.
      erasure    // An editing key, whose echo is `text` any number of times.
    };
    Kind kind = Kind::line;
    std::string text;
    std::size_t offset;  // Minimum output offset of the echo.
    bool is_echoed_by_terminal;
    std::string prompt{};  // Text on the cursor's line at the time of sending.
  };
  class Line;

  void record_terminal_input(std::string_view input, std::size_t offset, bool is_canonical);
  void record_editor_input(std::string_view input, std::string_view output);
  bool consume_paste_mode_sequence(std::string_view rest, bool is_complete, bool& needs_more_output);
  // Both examine the `line` at filtered_size_. An empty range means that output from its offset on is
  // undecided.
  std::optional<EchoRange> find_immediate_echo(const Line& line);
  std::optional<EchoRange> find_delayed_echo(const Line& line, std::string_view output);
  // Sets `was_discarded` if it removed a pending line whose echo will never come; the result is then void.
  std::optional<EchoRange> find_terminal_echo(const Line& line, bool& was_discarded);
  void pop_pending_line(bool editor_may_echo);
  [[nodiscard]] bool expects_editor_echo() const;

  std::size_t filtered_size_ = 0;
  std::vector<EchoRange> echoes_;
  // Keys sent to an editor without Enter. They become a prefix of the next line, unless filter() is called
  // first.
  std::optional<SentLine> typed_line_;
  std::deque<SentLine> pending_lines_;
  // Lines sent before an editor started, or between its prompts. It echoes each when it reads it.
  std::deque<SentLine> type_ahead_lines_;
  bool is_editor_active_ = false;
  // The prompt of the editor's last echo. It identifies an active editor that does not use bracketed paste.
  std::string editor_prompt_;
};

}  // namespace cliscript::terminal
