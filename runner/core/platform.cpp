#include "core/platform.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/strings.h"
#include "os/system.h"

namespace cliscript {
namespace {

// The Unix systems come first.
constexpr auto kSystems = std::to_array<std::string_view>(
    {"aix", "android", "darwin", "dragonfly", "freebsd", "hurd", "illumos", "ios", "linux", "netbsd",
     "openbsd", "solaris", "js", "nacl", "plan9", "wasip1", "windows", "zos"});
constexpr std::size_t kUnixCount = 12;

constexpr auto kProcessors = std::to_array<std::string_view>(
    {"386",     "amd64",  "amd64p32", "arm",      "armbe",     "arm64",       "arm64be", "loong64",
     "mips",    "mipsle", "mips64",   "mips64le", "mips64p32", "mips64p32le", "ppc",     "ppc64",
     "ppc64le", "riscv",  "riscv64",  "s390",     "s390x",     "sparc",       "sparc64", "wasm"});

// Maps a prefix of a CMake or uname name to Go's name. The first match wins.
constexpr auto kNameAliases =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"sunos", "solaris"},
                                                                  {"gnu", "hurd"},
                                                                  {"emscripten", "js"},
                                                                  {"wasi", "wasip1"},
                                                                  {"os390", "zos"},
                                                                  {"windows", "windows"},
                                                                  {"x86_64", "amd64"},
                                                                  {"x64", "amd64"},
                                                                  {"x86", "386"},
                                                                  {"i386", "386"},
                                                                  {"i486", "386"},
                                                                  {"i586", "386"},
                                                                  {"i686", "386"},
                                                                  {"aarch64_be", "arm64be"},
                                                                  {"aarch64", "arm64"},
                                                                  {"arm64", "arm64"},
                                                                  {"arm", "arm"},
                                                                  {"loongarch64", "loong64"},
                                                                  {"mips64el", "mips64le"},
                                                                  {"mipsel", "mipsle"},
                                                                  {"powerpc64le", "ppc64le"},
                                                                  {"powerpc64", "ppc64"},
                                                                  {"powerpc", "ppc"},
                                                                  {"wasm", "wasm"}});

std::string to_go_name(std::string_view alias) {
  std::string name = to_lowercase(alias);
  for (const auto& [prefix, go_name] : kNameAliases) {
    if (name.starts_with(prefix)) return std::string(go_name);
  }
  return name;
}

}  // namespace

Platform Platform::from_names(std::string_view system, std::string_view processor) {
  return {.system = to_go_name(system), .processor = to_go_name(processor)};
}

Platform Platform::get_host() { return from_names(os::get_system_name(), os::get_processor_name()); }

bool Platform::is_unix() const {
  return std::ranges::contains(std::span(kSystems).first(kUnixCount), system);
}

std::span<const std::string_view> get_known_systems() { return kSystems; }
std::span<const std::string_view> get_known_processors() { return kProcessors; }

}  // namespace cliscript
