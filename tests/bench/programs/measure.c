// measure REPORT PROGRAM ARG...
// Runs PROGRAM and writes its wall seconds, CPU seconds and peak kilobytes to REPORT. A child's peak memory
// starts at its parent's, so the parent has to be this small program and not Python.
#include <err.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clock.h"

enum { kInternalError = 125, kSignalBase = 128 };

static double to_seconds(struct timeval time) { return (double)time.tv_sec + ((double)time.tv_usec / 1e6); }

int main(int argc, char** argv) {
  if (argc < 3) errx(kInternalError, "usage: measure REPORT PROGRAM ARG...");
  const double start = get_monotonic_seconds();
  const pid_t child = fork();
  if (child < 0) err(kInternalError, "fork");
  if (child == 0) {
    execv(argv[2], argv + 2);
    err(kInternalError, "%s", argv[2]);
  }
  int status = 0;
  struct rusage usage;
  if (wait4(child, &status, 0, &usage) < 0) err(kInternalError, "wait4");
  const double wall = get_monotonic_seconds() - start;

  FILE* report = fopen(argv[1], "w");
  const double cpu = to_seconds(usage.ru_utime) + to_seconds(usage.ru_stime);
  if (!report || fprintf(report, "%f %f %ld\n", wall, cpu, usage.ru_maxrss) < 0 || fclose(report) != 0) {
    err(kInternalError, "%s", argv[1]);
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : kSignalBase + WTERMSIG(status);
}
