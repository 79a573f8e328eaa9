#include "os/windows/exit_status.h"

#include <algorithm>
#include <array>
#include <format>
#include <string>

#include "os/signal_names.h"

namespace cliscript::os {
namespace {

struct StatusMapping {
  std::uint32_t status;
  std::string_view signal;  // Empty for a loader failure.
  std::string_view description;
};

constexpr auto kStatusMappings = std::to_array<StatusMapping>({
    {0x2047'4343, "ABRT", "Unhandled C++ exception"},
    {0x4000'0015, "ABRT", "Fatal application exit"},
    {0x8000'0001, "SEGV", "Guard page violation"},
    {0x8000'0002, "BUS", "Misaligned data"},
    {0x8000'0003, "TRAP", "Breakpoint"},
    {0x8000'0004, "TRAP", "Single step"},
    {0xC000'0005, "SEGV", "Access violation"},
    {0xC000'0006, "BUS", "Page could not be read"},
    {0xC000'001D, "ILL", "Illegal instruction"},
    {0xC000'0022, "", "a DLL that it needs may not be read"},
    {0xC000'007B, "", "a DLL that it needs is damaged or for another processor"},
    {0xC000'008C, "SEGV", "Array bounds exceeded"},
    {0xC000'008E, "FPE", "Floating-point division by zero"},
    {0xC000'0090, "FPE", "Invalid floating-point operation"},
    {0xC000'0091, "FPE", "Floating-point overflow"},
    {0xC000'0094, "FPE", "Integer division by zero"},
    {0xC000'0095, "FPE", "Integer overflow"},
    {0xC000'0096, "ILL", "Privileged instruction"},
    {0xC000'00FD, "SEGV", "Stack overflow"},
    {0xC000'0135, "", "a DLL that it needs is missing"},
    {0xC000'0138, "", "a DLL lacks a function that it needs"},
    {0xC000'0139, "", "a DLL lacks a function that it needs"},
    {0xC000'013A, "INT", "Interrupted"},
    {0xC000'0142, "", "a DLL that it needs failed to start"},
    {0xC000'0374, "ABRT", "Heap corruption"},
    {0xC000'0409, "ABRT", "abort() or a failed security check"},
    {0xE043'4352, "ABRT", "Unhandled .NET exception"},
    {0xE06D'7363, "ABRT", "Unhandled C++ exception"},
});

std::string format_description(std::string_view description, std::uint32_t status) {
  return std::format("{}, status 0x{:08X}", description, status);
}

// In MinGW's C library and Microsoft's debugging one, abort() is exit(3). Only a message tells them apart.
bool has_abort_message(std::string_view error_output) {
  constexpr std::size_t kTailSize = 4096;
  constexpr auto kMessages =
      std::to_array<std::string_view>({"requested the Runtime to terminate it", "Assertion failed",
                                       "terminate called ", "abort() has been called"});
  error_output.remove_prefix(error_output.size() - std::min(error_output.size(), kTailSize));
  return std::ranges::any_of(kMessages, [&](auto message) { return error_output.contains(message); });
}

}  // namespace

ExitStatus decode_exit_status(std::uint32_t status, std::string_view error_output) {
  if (status == kKilledStatus) return {.signal = "KILL", .description = "Killed"};
  if (status == kBrokenPipeStatus) return {.signal = "PIPE", .description = "Broken pipe"};
  if (status == 3 && has_abort_message(error_output)) return {.signal = "ABRT", .description = "Aborted"};
  for (const auto& mapping : kStatusMappings) {
    if (mapping.status != status) continue;
    return {.status = mapping.signal.empty() ? static_cast<int>(status) : 0,
            .signal = std::string(mapping.signal),
            .description = format_description(mapping.description, status),
            .never_started = mapping.signal.empty()};
  }
  // NTSTATUS errors. exit(-1) and COM error codes are outside this range.
  if (status >> 28U == 0xC)
    return {.signal = "ABRT", .description = format_description("Unhandled exception", status)};
  return {.status = static_cast<int>(status)};
}

bool is_crash(const ExitStatus& exit) { return is_fault_signal(exit.signal); }

int get_shell_status(std::string_view /*signal*/) { return -1; }

}  // namespace cliscript::os
