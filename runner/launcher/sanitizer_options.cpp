#include "launcher/sanitizer_options.h"

#include <array>
#include <format>

#include "os/file_trees.h"
#include "os/paths.h"
#include "parse/sanitizer_text.h"

namespace cliscript::launcher {
namespace {

struct Sanitizer {
  const char* variable;
  std::string_view options;
};

// Some versions of RealtimeSanitizer and TypeSanitizer ignore log_path, so they abort, which no parent can
// mask.
constexpr std::string_view kAbortOnError = ":halt_on_error=1:abort_on_error=1";

constexpr auto kSanitizers =
    std::to_array<Sanitizer>({{"ASAN_OPTIONS", ""},
                              {"HWASAN_OPTIONS", ""},
                              {"LSAN_OPTIONS", ""},
                              {"MSAN_OPTIONS", ""},
                              {"RTSAN_OPTIONS", kAbortOnError},
                              {"TSAN_OPTIONS", ""},
                              {"TYSAN_OPTIONS", kAbortOnError},
                              {"UBSAN_OPTIONS", ":halt_on_error=1:print_stacktrace=1"}});

}  // namespace

SanitizerOptions make_sanitizer_options(const VariableLookup& get_variable, const std::string& log_directory,
                                        const std::string& current_directory) {
  const std::string log_path = os::join_path(log_directory, kSanitizerLogPrefix);
  // Combined with ASan, GCC's UBSan writes only its summary to the log.
  const std::string required_options = std::format("log_path=\"{}\":print_summary=1", log_path);
  SanitizerOptions result;
  for (const auto& [variable, options] : kSanitizers) {
    std::string value = get_variable(variable).value_or("");
    const std::string default_options = required_options + std::string(options);
    if (value == default_options) continue;
    const auto paths = parse::find_sanitizer_option(value, "log_path");
    const auto summaries = parse::find_sanitizer_option(value, "print_summary");
    // If our log_path is last, an earlier call has already resolved the user's against the correct directory.
    if (!paths.empty() && paths.back() != "stderr" && paths.back() != "stdout" &&
        !paths.back().ends_with(kSanitizerLogPrefix))
      result.user_log_path = os::make_absolute(current_directory, paths.back());
    const bool is_overridden =
        (!paths.empty() && paths.back() != log_path) || (!summaries.empty() && summaries.back() != "1");
    if (!value.starts_with(default_options))
      value.insert(0, value.empty() ? default_options : default_options + ":");
    if (is_overridden) value += ":" + required_options;
    result.variables.emplace_back(variable, std::move(value));
  }
  return result;
}

void forward_sanitizer_log(const std::string& log_directory, const std::string& process_id,
                           const std::string& user_log_path) {
  const std::string log = os::join_path(log_directory, kSanitizerLogPrefix) + "." + process_id;
  if (os::get_file_info(log).kind != os::FileKind::regular) return;
  os::make_directories(os::get_parent_path(user_log_path));
  os::write_file(user_log_path + "." + process_id, os::read_all(os::open_file(log), kMaxLogBytes).view());
}

}  // namespace cliscript::launcher
