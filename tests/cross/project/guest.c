#include <stdio.h>
#include <string.h>

#include "greeting.h"

int main(int argc, char** argv) {
  if (argc == 2 && strcmp(argv[1], "fail") == 0) return 3;
  if (argc == 2 && strcmp(argv[1], "crash") == 0) {
    volatile int* volatile null_pointer = NULL;
    *null_pointer = 1;  // NOLINT(clang-analyzer-core.NullDereference): the requested crash
  }
  puts(get_greeting());
  for (int i = 1; i < argc; ++i) puts(argv[i]);
  return 0;
}
