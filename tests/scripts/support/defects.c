// Triggers the defect that its argument names, or none, and then exits with status 0.
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static volatile int shared;
static char* volatile block;

static void* race(void* unused) {
  for (int round = 0; round < 100000; ++round) shared = round;
  return unused;
}

int main(int argc, char** argv) {
  const char* defect = argc > 1 ? argv[1] : "";
  if (strcmp(defect, "use-after-free") == 0) {
    block = malloc(8);
    free(block);
    shared = block[0];  // NOLINT: the defect itself
  } else if (strcmp(defect, "overflow") == 0) {
    shared = INT_MAX;
    shared += argc;
  } else if (strcmp(defect, "leak") == 0) {
    for (int round = 0; round < 10; ++round) block = malloc(8);
  } else if (strcmp(defect, "race") == 0) {
    pthread_t other;
    pthread_create(&other, NULL, race, NULL);
    race(NULL);
    pthread_join(other, NULL);
  }
  return 0;
}
