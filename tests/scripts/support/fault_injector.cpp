// Injects the fault that its first argument names, in a function of that name.
#include <cassert>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <stdexcept>
#include <string>
#include <thread>

// The functions have external linkage, so that an optimised build keeps their names.
// NOLINTBEGIN(misc-use-internal-linkage)
[[gnu::noinline]] void write_through(volatile int* address) {
  *address = 1;  // NOLINT(clang-analyzer-core.NullDereference): The injected fault.
}

[[gnu::noinline]] void check_count([[maybe_unused]] int count) { assert(count > 100); }

[[gnu::noinline]] void throw_uncaught() { throw std::runtime_error("uncaught exception"); }

[[gnu::noinline]] void wait_in_thread() {
  for (;;) std::this_thread::sleep_for(std::chrono::seconds(1));
}

[[gnu::noinline]] void wait_for_thread() {
  std::thread other(wait_in_thread);
  std::cout << "waiting\n" << std::flush;
  other.join();
}

[[gnu::noinline]] void abort_on_signal(int /*signal*/) { std::abort(); }

[[gnu::noinline]] void serve_until_stopped() {
  for (const int signal : {SIGINT, SIGTERM}) static_cast<void>(std::signal(signal, abort_on_signal));
  std::cout << "waiting\n" << std::flush;
  wait_in_thread();
}

[[gnu::noinline]] void echo_input(const char* argument) {
  std::string line;
  std::getline(std::cin, line);
  std::cout << "read " << line << " with " << argument << " beside " << std::ifstream("marker").rdbuf()
            << std::flush;
}
// NOLINTEND(misc-use-internal-linkage)

// NOLINTNEXTLINE(bugprone-exception-escape): An uncaught exception is one of the faults.
int main(int argc, char** argv) {
  const std::string fault = argc > 1 ? argv[1] : "";
  int* volatile null_pointer = nullptr;
  if (fault == "segv") write_through(null_pointer);
  if (fault == "assert") check_count(argc);
  if (fault == "throw") throw_uncaught();
  if (fault == "thread") std::thread(check_count, argc).join();
  if (fault == "hang") wait_for_thread();
  if (fault == "serve") serve_until_stopped();
  if (fault == "at-90" && std::string(argv[2]) == "90") write_through(null_pointer);
  if (fault == "echo") echo_input(argv[2]);
  // "once" crashes only while the file exists, and removes it.
  if (fault == "once" && std::remove(argv[2]) == 0) write_through(null_pointer);
  return 0;
}
