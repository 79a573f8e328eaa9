#pragma once

#include <cstdint>
#include <string_view>

#include "os/process.h"

namespace cliscript::os {

// The exit status of processes that the runner terminates, from the range reserved for application
// exceptions.
constexpr std::uint32_t kKilledStatus = 0xE0C1'0009;
// The same, for a stage of a pipeline that writes after its reader has ended.
constexpr std::uint32_t kBrokenPipeStatus = 0xE0C1'000D;

// `error_output` may show that the program called abort().
ExitStatus decode_exit_status(std::uint32_t status, std::string_view error_output = {});
bool is_crash(const ExitStatus& exit);

}  // namespace cliscript::os
