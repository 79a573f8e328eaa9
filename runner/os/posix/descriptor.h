#pragma once

#include <unistd.h>

#include <cerrno>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "os/files.h"

namespace cliscript::os {

// Owns a file descriptor, and closes it.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    other.close();
    return *this;
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(); }

  void close() {
    if (number_ >= 0) ::close(release());
  }
  int release() { return std::exchange(number_, -1); }
  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

struct Pipe {
  Descriptor read;
  Descriptor write;
};

inline std::error_code get_last_error() { return {errno, std::generic_category()}; }

// Returns `result`, or throws ProcessError("cannot ACTION: CAUSE") if it is negative.
int check_result(int result, std::string_view action);
void set_nonblocking(const Descriptor& descriptor);
// Returns false and sets errno on failure.
bool write_all(int descriptor, std::string_view text);

// `path` is only for messages.
std::vector<DirectoryEntry> list_open_directory(Descriptor directory, const std::string& path);
// The exclusive upper bound for iterating over descriptors, on systems that cannot enumerate open ones.
int get_descriptor_limit();

}  // namespace cliscript::os
