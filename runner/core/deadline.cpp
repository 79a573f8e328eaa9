#include "core/deadline.h"

#include <algorithm>
#include <format>
#include <utility>

#include "core/outcome.h"

namespace cliscript {
namespace {

using namespace std::chrono_literals;
using os::Clock;

constexpr auto kSlowLineThreshold = 1s;
constexpr auto kNoticeInterval = 250ms;

[[noreturn]] void throw_timeout(std::string reason) {
  Outcome outcome = Outcome::fatal(std::move(reason));
  outcome.diagnostic.needs_stacks = true;
  throw Abort(std::move(outcome));
}

}  // namespace

Deadline::Deadline(parse::Duration timeout, std::function<void()> on_slow)
    : timeout_(timeout), on_slow_(std::move(on_slow)), end_(Clock::now() + timeout) {}

void Deadline::restart(parse::Duration timeout) {
  timeout_ = timeout;
  end_ = Clock::now() + timeout;
  next_notice_ = Clock::time_point::max();
}

void Deadline::begin_line() { next_notice_ = Clock::now() + kSlowLineThreshold; }

void Deadline::check() {
  const auto now = Clock::now();
  if (os::get_interrupt_count() > ignored_interrupts_) throw_fatal("interrupted");
  if (now >= end_)
    throw_timeout(std::format("timed out after {} (the script's timeout)", parse::format_duration(timeout_)));
  if (now >= attempt_end_) throw_timeout("await timed out");
  if (now >= next_notice_) {
    next_notice_ = now + kNoticeInterval;
    on_slow_();
  }
}

bool Deadline::has_expired() const {
  return os::get_interrupt_count() > ignored_interrupts_ || Clock::now() >= end_;
}

Clock::time_point Deadline::set_attempt_deadline(Clock::time_point end) {
  return std::exchange(attempt_end_, end);
}

void Deadline::run_with_grace_period(parse::Duration grace_period, const std::function<void()>& action) {
  const auto end = std::exchange(end_, std::max<Clock::time_point>(end_, Clock::now() + grace_period));
  ignored_interrupts_ = os::get_interrupt_count();
  action();
  end_ = end;
  ignored_interrupts_ = 0;
}

}  // namespace cliscript
