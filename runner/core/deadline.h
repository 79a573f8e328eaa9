#pragma once

#include <algorithm>
#include <functional>

#include "os/process.h"
#include "parse/quantities.h"

namespace cliscript {

// Tracks a script's timeout, interrupts and slow lines.
class Deadline {
 public:
  // `on_slow` is called a few times a second, once a line has taken a second.
  Deadline(parse::Duration timeout, std::function<void()> on_slow);

  // Makes the script time out `timeout` from now.
  void restart(parse::Duration timeout);
  void begin_line();
  // Every long wait or computation must call check(). It throws a fatal outcome once the script must end.
  void check();
  // A caller that waits must call check() again by this time.
  [[nodiscard]] os::Clock::time_point get_next_check_time() const {
    return std::min({end_, attempt_end_, next_notice_});
  }
  [[nodiscard]] bool has_expired() const;
  [[nodiscard]] os::Clock::duration get_remaining_time() const { return end_ - os::Clock::now(); }

  // Bounds one attempt of `await`, and returns the previous deadline.
  os::Clock::time_point set_attempt_deadline(os::Clock::time_point end);
  // Gives `action` at least `grace_period`, even after a timeout or an interrupt.
  void run_with_grace_period(parse::Duration grace_period, const std::function<void()>& action);

 private:
  parse::Duration timeout_;
  std::function<void()> on_slow_;
  os::Clock::time_point end_;
  os::Clock::time_point attempt_end_ = os::Clock::time_point::max();
  os::Clock::time_point next_notice_ = os::Clock::time_point::max();
  int ignored_interrupts_ = 0;
};

}  // namespace cliscript
