#pragma once

#include <chrono>
#include <deque>
#include <string>
#include <string_view>

#include "report/style.h"

namespace cliscript::report {

// A bounded log of a script's commands and output. Entries are kept raw, since most are never printed.
class Log {
 public:
  enum class Kind { heading, command, note, output };

  // Unless `is_verbose`, a finished phase collapses to its heading, and the oldest entries are dropped.
  explicit Log(bool is_verbose) : is_verbose_(is_verbose) {}

  void begin_phase(std::string_view heading);
  void add(Kind kind, std::string_view label, std::string_view text = {});
  [[nodiscard]] bool has_output() const;
  [[nodiscard]] std::size_t get_checkpoint() const { return next_serial_; }
  void rewind_to(std::size_t checkpoint);

  // The entries since the last call: the last of them that fit in `max_bytes`.
  std::string take_entries(const Style& style, std::size_t max_bytes);

 private:
  struct Entry {
    Kind kind;
    std::string label;
    std::string text;
    std::size_t serial;
  };
  [[nodiscard]] std::string render_entry(const Entry& entry, const Style& style) const;

  bool is_verbose_;
  std::deque<std::string> passed_phases_;
  std::deque<Entry> entries_;
  std::string heading_;
  std::chrono::steady_clock::time_point phase_start_;
  bool phase_has_commands_ = false;
  std::size_t next_serial_ = 0;
  bool has_dropped_entries_ = false;
};

}  // namespace cliscript::report
