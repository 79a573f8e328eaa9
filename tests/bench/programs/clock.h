#pragma once

#include <time.h>

// Seconds on a clock that all processes share.
static inline double get_monotonic_seconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + ((double)time.tv_nsec / 1e9);
}
