#include "process/failure_signatures.h"

#include <algorithm>
#include <array>
#include <format>

#include "base/strings.h"
#include "launcher/reports.h"
#include "text/excerpt.h"

namespace cliscript::process {
namespace {

constexpr std::size_t kMaxErrorLineLength = 160;
constexpr std::size_t kSearchWindowSize = 8192;
// A Go program prints every goroutine's stack after its panic.
constexpr std::size_t kPanicSearchWindowSize = std::size_t{16} << 20U;
constexpr int kRustPanicStatus = 101;
constexpr int kGoPanicStatus = 2;

struct Signature {
  int status;
  std::string_view message;
  std::string_view same_line_text{};
};
constexpr auto kLoaderSignatures = std::to_array<Signature>({
    {127, ": error while loading shared libraries: "},
    {127, ": symbol lookup error: "},
    {127, "Error loading shared library "},
    {127, "Error relocating "},
    {1, "' not found (required by ", ": version `"},
    {1, "ld-elf.so.1: "},
    {255, ": Could not open '/lib"},
    {53, ":import_dll Library "},
});
// The launcher must report every status that has a signature.
static_assert(std::ranges::all_of(kLoaderSignatures, launcher::may_be_panic_or_loader_error,
                                  &Signature::status) &&
              launcher::may_be_panic_or_loader_error(kRustPanicStatus) &&
              launcher::may_be_panic_or_loader_error(kGoPanicStatus));

constexpr auto kShellErrors = std::to_array<std::string_view>(
    {": not found", "command not found", "No such file or directory", "no such file or directory",
     "Permission denied", "permission denied", "cannot execute", "can't execute", "Exec format error",
     "Is a directory", "Not a directory", "bad interpreter", "Text file busy", "Argument list too long"});

std::string extract_line(std::string_view text, std::size_t offset, std::size_t max_length) {
  return text::clip_line(trim(strip_newline(get_first_line(text.substr(find_line_start(text, offset))))),
                         max_length);
}

// The last bytes of a stream, which is where a program's final message is.
class StderrTail {
 public:
  StderrTail(const os::Content& stderr_content, std::size_t max_bytes) {
    const std::uint64_t size = stderr_content.size();
    const auto length = static_cast<std::size_t>(std::min<std::uint64_t>(size, max_bytes));
    bytes_ = read_stderr_slice(stderr_content, size - length, length);
  }

  [[nodiscard]] std::optional<std::string> find_line(std::string_view message) const {
    const std::size_t offset = bytes_.view().find(message);
    if (offset == std::string_view::npos) return std::nullopt;
    return extract_line(bytes_.view(), offset, 3 * kMaxErrorLineLength);
  }

 private:
  os::Bytes bytes_;
};

std::optional<std::string> find_panic_line(int status, const os::Content& stderr_content) {
  if (status != kRustPanicStatus && status != kGoPanicStatus) return std::nullopt;
  const StderrTail tail(stderr_content, kPanicSearchWindowSize);
  if (status == kRustPanicStatus) return tail.find_line(" panicked at ");
  if (!tail.find_line("\ngoroutine ")) return std::nullopt;
  for (const std::string_view prefix :
       {"panic: ", "fatal error: ", "SIGSEGV: ", "SIGABRT: ", "SIGBUS: ", "SIGILL: "}) {
    if (auto line = tail.find_line(prefix)) return line;
  }
  return std::nullopt;
}

}  // namespace

os::Bytes read_stderr_slice(const os::Content& stderr_content, std::uint64_t offset, std::size_t length) {
  try {
    return stderr_content.read_slice(offset, length);
  } catch (const os::FileError&) {
    return {};
  }
}

std::optional<std::string> detect_panic_or_loader_error(int status, const os::Content& stderr_content) {
  if (const auto line = find_panic_line(status, stderr_content)) return std::format("panicked: {}", *line);
  const StderrTail tail(stderr_content, kSearchWindowSize);
  for (const auto& signature : kLoaderSignatures) {
    const auto line = signature.status == status ? tail.find_line(signature.message) : std::nullopt;
    if (line && line->contains(signature.same_line_text)) return std::format("could not start: {}", *line);
  }
  return std::nullopt;
}

std::optional<std::string> find_shell_error(int status, const os::Content& stderr_content) {
  if (status != 126 && status != 127) return std::nullopt;
  const StderrTail tail(stderr_content, kSearchWindowSize);
  for (const auto message : kShellErrors) {
    if (auto line = tail.find_line(message)) return line;
  }
  return std::nullopt;
}

std::optional<std::string_view> find_rank_crash_signal(int status, const os::Content& stdout_content) {
  const std::string_view signal = launcher::get_crash_signal(128 + status);
  if (signal.empty()) return std::nullopt;
  const auto line =
      StderrTail(stdout_content, kSearchWindowSize).find_line("TERMINATED WITH THE EXIT STRING: ");
  return line && line->ends_with(std::format("(signal {})", status)) ? std::optional(signal) : std::nullopt;
}

std::optional<std::string> find_wine_crash(const os::Content& stderr_content) {
  return StderrTail(stderr_content, kSearchWindowSize).find_line("wine: Unhandled ");
}

std::optional<std::string> find_first_error_line(std::string_view stderr_content) {
  stderr_content = stderr_content.substr(0, kSearchWindowSize);
  const std::size_t offset = stderr_content.find_first_not_of(" \t\r\n");
  if (offset == std::string_view::npos) return std::nullopt;
  return extract_line(stderr_content, offset, kMaxErrorLineLength);
}

}  // namespace cliscript::process
