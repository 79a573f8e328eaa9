#include "process/defects.h"

#include <algorithm>
#include <array>
#include <format>

#include "base/strings.h"
#include "launcher/sanitizer_options.h"
#include "os/file_trees.h"
#include "os/paths.h"
#include "os/system.h"
#include "parse/sanitizer_text.h"
#include "process/failure_signatures.h"

namespace cliscript::process {
namespace {

using launcher::kMaxLogBytes;
using launcher::kSanitizerLogPrefix;

constexpr std::string_view kValgrindLogPrefix = ".cliscript-valgrind";

os::Bytes read_log(const std::string& path) { return os::read_all(os::open_file(path), kMaxLogBytes); }

bool is_log(std::string_view name) {
  return name.starts_with(kSanitizerLogPrefix) || name.starts_with(kValgrindLogPrefix);
}

std::optional<std::string> find_first_defect(std::string_view name, std::string_view log, bool all_exited) {
  if (name.starts_with(kValgrindLogPrefix)) return parse::find_valgrind_defect(log);
  // A sanitizer creates its log only when it has output.
  if (log.empty() && all_exited) return "a sanitizer began a report, but its log is empty; is the disk full?";
  return parse::find_sanitizer_defect(log, all_exited);
}

constexpr std::size_t kMaxMarkerLength = 256;
constexpr auto kReportMarkers =
    std::to_array<std::string_view>({"==ERROR: RealtimeSanitizer: ", "==ERROR: TypeSanitizer: "});
// Each starts in the first word of a line, unlike a quotation of it.
constexpr auto kStartupErrorMarkers = std::to_array<std::string_view>(
    {"==ASan runtime does not come first", "==Your application is linked against incompatible ASan runtimes",
     "Sanitizer: ERROR: "});

// The minimal runtime prints "ubsan: CHECK", and newer versions append " by ADDRESS".
constexpr std::string_view kMinimalUbsanPrefix = "ubsan: ";
constexpr auto kMinimalUbsanChecks = std::to_array<std::string_view>(
    {"add-overflow",           "alignment-assumption", "builtin-unreachable",
     "cfi-check-fail",         "divrem-overflow",      "float-cast-overflow",
     "function-type-mismatch", "implicit-conversion",  "invalid-builtin",
     "invalid-objc-cast",      "load-invalid-value",   "missing-return",
     "mul-overflow",           "negate-overflow",      "nonnull-arg",
     "nonnull-return",         "nullability-arg",      "nullability-return",
     "out-of-bounds",          "pointer-overflow",     "shift-out-of-bounds",
     "sub-overflow",           "type-mismatch",        "vla-bound-not-positive"});

bool is_startup_error(std::string_view text, std::size_t offset) {
  const std::size_t separator = text.find_last_of(" \n", offset);
  return separator == std::string_view::npos || text[separator] == '\n';
}

// A report may follow the program's incomplete line.
bool is_minimal_ubsan_report(std::string_view text, std::size_t offset) {
  if (text.substr(0, offset).ends_with(' ')) return false;
  const std::string_view rest = text.substr(offset + kMinimalUbsanPrefix.size(), kMaxMarkerLength);
  const std::string_view check = rest.substr(0, rest.find_first_of(" \r\n"));
  const std::string_view suffix = rest.substr(check.size());
  return suffix.starts_with(" by 0x") ||
         (!suffix.starts_with(' ') && std::ranges::contains(kMinimalUbsanChecks, check));
}

// The offset of a report's marker in `text`.
std::optional<std::size_t> find_stderr_marker(std::string_view text) {
  const auto find_marker = [text](std::string_view marker, auto is_genuine) -> std::optional<std::size_t> {
    for (std::size_t offset = 0; (offset = text.find(marker, offset)) != std::string_view::npos; ++offset) {
      if (is_genuine(text, offset)) return offset;
    }
    return std::nullopt;
  };
  for (const auto marker : kReportMarkers) {
    if (text.contains(marker)) return text.find(marker);
  }
  for (const auto marker : kStartupErrorMarkers) {
    if (const auto offset = find_marker(marker, is_startup_error)) return offset;
  }
  return find_marker(kMinimalUbsanPrefix, is_minimal_ubsan_report);
}

}  // namespace

DefectLogs::DefectLogs(std::string directory, const std::vector<std::string>& valgrind_command)
    : directory_(std::move(directory)) {
  if (valgrind_command.empty()) return;
  for (std::string_view argument : valgrind_command) {
    if (take_prefix(argument, "--log-file=")) {
      destinations_.valgrind = os::make_absolute(os::get_current_directory(), argument);
    } else if (take_prefix(argument, "--suppressions=")) {
      valgrind_command_.push_back("--suppressions=" +
                                  os::make_absolute(os::get_current_directory(), argument));
    } else {
      valgrind_command_.emplace_back(argument);
    }
  }
  valgrind_command_.push_back("--log-file=" + os::join_path(directory_, kValgrindLogPrefix) + ".%p");
}

void DefectLogs::configure(Variables& variables, const std::string& current_directory) {
  auto options = launcher::make_sanitizer_options(
      [&variables](const char* name) { return variables.get(name); }, directory_, current_directory);
  for (auto& [name, value] : options.variables) variables.set(name, std::move(value));
  if (options.user_log_path) destinations_.sanitizer = *std::move(options.user_log_path);
}

std::vector<std::string> DefectLogs::list_log_names() const {
  std::vector<std::string> names;
  for (auto& [name, kind] : os::list_directory(directory_)) {
    if (is_log(name)) names.push_back(std::move(name));
  }
  std::ranges::sort(names);
  return names;
}

std::optional<Outcome> DefectLogs::find_new_report(std::span<const std::string> names, bool all_exited) {
  for (const auto& name : names) {
    if (!is_log(name) || reported_logs_.contains(name)) continue;
    const os::Bytes log = read_log(os::join_path(directory_, name));
    const auto summary = find_first_defect(name, log.view(), all_exited);
    if (!summary) continue;
    reported_logs_.insert(name);
    Outcome outcome = Outcome::fatal(*summary);
    // ctest reads both the test's output and the forwarded file, and would count the defect twice.
    if (name.starts_with(kSanitizerLogPrefix) &&
        os::get_base_name(destinations_.sanitizer).starts_with("MemoryChecker.")) {
      outcome.diagnostic.notes = {"the report is in ctest's memory check log"};
    } else {
      outcome.diagnostic.defect_report = log.view();
    }
    return outcome;
  }
  return std::nullopt;
}

std::optional<Outcome> DefectLogs::find_report_in_output(std::string_view output) const {
  constexpr std::size_t kTailSize = 4096;
  output.remove_prefix(output.size() - std::min(output.size(), kTailSize));
  if (output.empty() ||
      !output.contains("Can't open file: " + os::join_path(directory_, kSanitizerLogPrefix)))
    return std::nullopt;
  return Outcome::fatal("a sanitizer found a defect, but was not allowed to write its report");
}

std::optional<Outcome> find_report_in_stderr(const os::Content& stderr_content) {
  // The stream may be a file of any size. Chunks overlap, so that one contains a report's entire first line.
  const std::uint64_t size = stderr_content.size();
  for (std::uint64_t offset = 0; offset < size; offset += os::kChunkSize) {
    const os::Bytes chunk = read_stderr_slice(
        stderr_content, offset,
        static_cast<std::size_t>(std::min<std::uint64_t>(size - offset, os::kChunkSize + kMaxMarkerLength)));
    const auto marker_offset = find_stderr_marker(chunk.view());
    if (!marker_offset) continue;
    const os::Bytes report = read_stderr_slice(
        stderr_content, offset + find_line_start(chunk.view(), *marker_offset), kMaxLogBytes);
    Outcome outcome = Outcome::fatal(
        parse::find_sanitizer_defect(report.view(), true)
            .value_or(std::format("sanitizer: {}", find_first_error_line(report.view()).value_or(""))));
    outcome.diagnostic.defect_report = report.view();
    return outcome;
  }
  return std::nullopt;
}

void DefectLogs::record_signal() {
  if (valgrind_command_.empty()) return;
  for (const auto& name : list_log_names())
    size_at_signal_.emplace(name, os::get_file_info(os::join_path(directory_, name)).size);
}

void DefectLogs::override_destinations(const Destinations& destinations) {
  if (!destinations.sanitizer.empty()) destinations_.sanitizer = destinations.sanitizer;
  if (!destinations.valgrind.empty()) destinations_.valgrind = destinations.valgrind;
}

void DefectLogs::forward_logs() const {
  if (destinations_.sanitizer.empty() && valgrind_command_.empty()) return;
  for (const auto& name : list_log_names()) {
    const os::Bytes log = read_log(os::join_path(directory_, name));
    if (name.starts_with(kSanitizerLogPrefix) && !destinations_.sanitizer.empty()) {
      launcher::forward_sanitizer_log(directory_, name.substr(kSanitizerLogPrefix.size() + 1),
                                      destinations_.sanitizer);
    } else if (name.starts_with(kValgrindLogPrefix) && !destinations_.valgrind.empty()) {
      const auto signalled = size_at_signal_.find(name);
      const std::string_view before_signal =
          log.view().substr(0, signalled == size_at_signal_.end() ? log.size() : signalled->second);
      os::append_file(destinations_.valgrind,
                      std::string(before_signal) +
                          parse::remove_reachable_records(log.view().substr(before_signal.size())));
    }
  }
}

}  // namespace cliscript::process
