#include "launcher/reports.h"

#include <algorithm>
#include <array>
#include <format>
#include <utility>

#include "base/strings.h"
#include "launcher/fields.h"
#include "os/file_trees.h"
#include "os/paths.h"

namespace cliscript::launcher {
namespace {

constexpr std::string_view kReportPrefix = ".cliscript-report.";

using ShellStatus = std::pair<int, std::string_view>;
constexpr auto kShellCrashStatuses = std::to_array<ShellStatus>({{132, "ILL"},
                                                                 {133, "TRAP"},
                                                                 {134, "ABRT"},
                                                                 {135, "BUS"},
                                                                 {136, "FPE"},
                                                                 {139, "SEGV"},
                                                                 {152, "XCPU"},
                                                                 {153, "XFSZ"},
                                                                 {159, "SYS"}});

// A wait status does not identify the sender, and these signals are the usual ways to end another process.
constexpr auto kExternalSignals = std::to_array<std::string_view>({"HUP", "INT", "KILL", "PIPE", "TERM"});

}  // namespace

std::string_view get_crash_signal(int status) {
  const auto found = std::ranges::find(kShellCrashStatuses, status, &ShellStatus::first);
  return found == kShellCrashStatuses.end() ? "" : found->second;
}

// The program's name comes last, since it may contain the separator.
std::string encode_launch(const Launch& launch) {
  return std::format("{}.{:d}.{:d}.{}.{}", launch.group, launch.is_wrapped, launch.is_inside_wrapper,
                     launch.key, launch.program);
}

Launch decode_launch(std::string_view text) {
  FieldReader fields(text, '.');
  Launch launch;
  launch.group = fields.take_integer<os::ProcessId>();
  launch.is_wrapped = fields.take_integer<int>() != 0;
  launch.is_inside_wrapper = fields.take_integer<int>() != 0;
  launch.key = fields.take_string();
  launch.program = fields.get_rest();
  return launch;
}

std::string Report::get_file_name() const {
  return std::format("{}{}.{}.{:d}.{}", kReportPrefix, exit.status, exit.signal, exit.never_started,
                     encode_launch(launch));
}

std::optional<Report> make_report(Launch launch, os::ExitStatus exit) {
  if (std::ranges::contains(kExternalSignals, exit.signal)) return std::nullopt;
  if (exit.signal.empty() && launch.is_wrapped) exit.signal = get_crash_signal(exit.status);
  Report report{.launch = std::move(launch), .exit = std::move(exit)};
  if (report.is_fatal()) return report;
  report.launch.key.clear();
  return may_be_panic_or_loader_error(report.exit.status) ? std::optional(report) : std::nullopt;
}

void write_report(const std::string& directory, const Report& report) {
  os::create_file(os::join_path(directory, report.get_file_name()), report.exit.description);
}

std::optional<Report> take_report(const std::string& directory, std::string_view file_name) {
  if (!file_name.starts_with(kReportPrefix)) return std::nullopt;
  const std::string path = os::join_path(directory, file_name);
  FieldReader fields(file_name.substr(kReportPrefix.size()), '.');
  Report report;
  report.exit.status = fields.take_integer<int>();
  report.exit.signal = fields.take_string();
  report.exit.never_started = fields.take_integer<int>() != 0;
  report.launch = decode_launch(fields.get_rest());
  try {
    report.exit.description = os::read_file(path).view();
  } catch (const os::FileError&) {  // The program's umask can make the file unreadable.
  }
  os::remove_tree(path);
  return report;
}

std::string get_handoff_socket_path(const std::string& directory) {
  return os::join_path(directory, ".cliscript-socket");
}

}  // namespace cliscript::launcher
