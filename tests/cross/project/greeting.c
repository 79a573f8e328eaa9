#include "greeting.h"

const char* get_greeting(void) {
#ifdef _WIN32
  return "hello from windows";
#elif defined(__aarch64__)
  return "hello from arm64";
#else
  return "hello from the build machine";
#endif
}
