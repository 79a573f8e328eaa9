#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

// Exit statuses, distinct so that callers can tell the causes apart.
enum class Status : std::uint8_t {
  ok = 0,
  failed = 1,
  usage = 2,
  no_such_job = 3,
  job_exists = 4,
  daemon_running = 5
};

struct Failure : std::runtime_error {
  Failure(Status code, const std::string& message) : std::runtime_error(message), status(code) {}
  Status status;
};
