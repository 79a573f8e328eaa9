#include "forward.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

int execute_installed_runner(char** argv) {
  const char* prefix = std::getenv("INSTALLED");
  if (prefix == nullptr) {
    std::fputs("INSTALLED is not set\n", stderr);
    return EXIT_FAILURE;
  }
  const std::string path = std::string(prefix) + "/bin/cliscript";
  execv(path.c_str(), argv);
  std::perror(path.c_str());
  return EXIT_FAILURE;
}
