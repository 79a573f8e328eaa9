// Measures how long `await` takes to notice something.
//   stopwatch start MILLISECONDS   sleeps, then makes the file "started", prints "started", and stays alive
//   stopwatch read                 prints "started" and succeeds once that file is there
//   stopwatch stop LOG             appends the seconds since then to LOG
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "clock.h"

static const char started_file[] = "started";

static int print_started(void) { return puts(started_file) < 0 || fflush(stdout) != 0; }

static int start_watch(const char* milliseconds) {
  usleep((useconds_t)strtoul(milliseconds, NULL, 10) * 1000);
  // The rename makes the file appear with its content.
  FILE* temporary = fopen("temporary", "w");
  const double time = get_monotonic_seconds();
  if (!temporary || fwrite(&time, sizeof time, 1, temporary) != 1 || fclose(temporary) != 0 ||
      rename("temporary", started_file) != 0 || print_started() != 0) {
    err(1, "start");
  }
  // Exiting would wake the runner, which a real server does not do.
  return pause();
}

static int stop_watch(const char* log_path) {
  const double stopped = get_monotonic_seconds();
  double started = 0;
  FILE* file = fopen(started_file, "r");
  if (!file || fread(&started, sizeof started, 1, file) != 1 || fclose(file) != 0) err(1, "%s", started_file);
  FILE* log = fopen(log_path, "a");
  if (!log || fprintf(log, "%f\n", stopped - started) < 0 || fclose(log) != 0) err(1, "%s", log_path);
  return 0;
}

int main(int argc, char** argv) {
  if (argc == 3 && strcmp(argv[1], "start") == 0) return start_watch(argv[2]);
  if (argc == 2 && strcmp(argv[1], "read") == 0)
    return access(started_file, F_OK) != 0 || print_started() != 0;
  if (argc == 3 && strcmp(argv[1], "stop") == 0) return stop_watch(argv[2]);
  errx(2, "usage: stopwatch start MILLISECONDS | read | stop LOG");
}
