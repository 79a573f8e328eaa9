#include "report/log.h"

#include <algorithm>
#include <format>
#include <utility>

#include "parse/quantities.h"
#include "text/excerpt.h"

namespace cliscript::report {
namespace {

constexpr std::size_t kMaxEntries = 60;
constexpr std::size_t kMaxPhases = 10;
constexpr std::size_t kMaxLineBytes = 400;
constexpr std::size_t kMaxOutputBytes = 2400;
constexpr std::size_t kMaxVerboseOutputBytes = std::size_t{1} << 20U;

}  // namespace

void Log::begin_phase(std::string_view heading) {
  const auto now = std::chrono::steady_clock::now();
  if (is_verbose_ && !heading.empty()) add(Kind::heading, heading);
  // Consecutive comment lines form one heading, named by the first.
  if (is_verbose_ || (!phase_has_commands_ && !heading_.empty() && !heading.empty())) return;
  if (phase_has_commands_ && !heading_.empty()) {
    passed_phases_.push_back(std::format("{} ({})", heading_, parse::format_duration(now - phase_start_)));
    if (passed_phases_.size() > kMaxPhases) passed_phases_.pop_front();
  }
  entries_.clear();
  has_dropped_entries_ = phase_has_commands_ = false;
  heading_ = text::clip_line(heading, kMaxLineBytes);
  phase_start_ = now;
}

void Log::add(Kind kind, std::string_view label, std::string_view text) {
  phase_has_commands_ |= kind == Kind::command;
  entries_.push_back(
      {.kind = kind,
       .label = text::clip_line(label, kMaxLineBytes),
       .text = text::truncate_middle(text, is_verbose_ ? kMaxVerboseOutputBytes : kMaxOutputBytes),
       .serial = next_serial_++});
  if (is_verbose_ || entries_.size() <= kMaxEntries) return;
  entries_.pop_front();
  has_dropped_entries_ = true;
}

bool Log::has_output() const { return std::ranges::contains(entries_, Kind::output, &Entry::kind); }

void Log::rewind_to(std::size_t checkpoint) {
  while (!entries_.empty() && entries_.back().serial >= checkpoint) entries_.pop_back();
}

std::string Log::render_entry(const Entry& entry, const Style& style) const {
  const std::string label = style.format_line(entry.label);
  switch (entry.kind) {
    case Kind::heading:
      return style.apply_colour(Colour::cyan, label) + "\n";
    case Kind::command:
      return style.apply_colour(Colour::bold, std::format("> {}", label)) + "\n";
    case Kind::note:
      return style.apply_colour(Colour::faint, std::format("  ({})", label)) + "\n";
    case Kind::output:
      break;
  }
  return style.apply_colour(Colour::faint, std::format("  [{}]", label)) + "\n" +
         style.format_block(entry.text, 2 * (is_verbose_ ? kMaxVerboseOutputBytes : kMaxOutputBytes));
}

std::string Log::take_entries(const Style& style, std::size_t max_bytes) {
  std::string output;
  for (const auto& phase : std::exchange(passed_phases_, {}))
    output += style.apply_colour(Colour::faint, style.format_line(phase, 200)) + "\n";
  if (!heading_.empty()) output += style.apply_colour(Colour::cyan, style.format_line(heading_)) + "\n";
  std::deque<std::string> chunks;
  for (std::size_t size = output.size(); !entries_.empty(); entries_.pop_back()) {
    std::string chunk = render_entry(entries_.back(), style);
    size += chunk.size();
    if (size > max_bytes && !is_verbose_) break;
    chunks.push_front(std::move(chunk));
  }
  if (std::exchange(has_dropped_entries_, false) || !entries_.empty())
    output += "[... earlier commands omitted ...]\n";
  entries_.clear();
  for (const auto& chunk : chunks) output += chunk;
  return output;
}

}  // namespace cliscript::report
