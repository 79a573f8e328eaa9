#include "suite/rendezvous.h"

#include <array>
#include <format>
#include <random>
#include <thread>

#include "base/strings.h"
#include "core/outcome.h"
#include "launcher/fields.h"
#include "os/file_trees.h"
#include "os/paths.h"
#include "os/programs.h"
#include "os/system.h"

namespace cliscript::suite {
namespace {

constexpr std::chrono::seconds kStatusTimeout{2};
constexpr std::string_view kDirectoryPrefix = "cliscript.suite-";
constexpr std::string_view kQueryPrefix = "query.";
constexpr std::string_view kAnswerPrefix = "answer.";

std::string format_file_name(Phase phase, std::string_view extension) {
  return std::format("{}.{}", phase == Phase::setup ? "setup" : "teardown", extension);
}

std::string format_file_name(Request request) {
  constexpr auto kNames = std::to_array<std::string_view>({"teardown", "interrupt", "release"});
  return std::format("{}.request", kNames.at(static_cast<std::size_t>(request)));
}

}  // namespace

std::string Rendezvous::make_unique_path() {
  std::random_device random;
  return os::join_path(os::make_absolute(os::get_current_directory(), os::get_temp_directory()),
                       std::format("{}{:08x}{:08x}", kDirectoryPrefix, random(), random()));
}

bool Rendezvous::has_valid_path() const {
  return os::get_base_name(directory_).starts_with(kDirectoryPrefix);
}

os::Lock Rendezvous::create() const {
  // The setup's variables may contain secrets.
  const unsigned previous_umask = os::set_umask(077);
  const bool is_new = os::make_directory(directory_);
  os::set_umask(previous_umask);
  os::Lock lock = is_new ? try_lock() : nullptr;
  if (!lock) throw_fatal("cannot create and lock {} for the suite", directory_);
  return lock;
}

bool Rendezvous::exists() const { return os::get_link_info(directory_).kind != os::FileKind::missing; }

os::Lock Rendezvous::try_lock() const { return os::try_lock_own_directory(directory_); }

void Rendezvous::remove() const {
  // A client may add a file during the first attempt.
  if (!try_run([this] { os::remove_tree(directory_); }).has_passed()) os::remove_tree(directory_);
}

std::string Rendezvous::get_path(std::string_view name) const { return os::join_path(directory_, name); }

std::optional<std::string> Rendezvous::read_message(std::string_view name) const {
  const std::string path = get_path(name);
  std::optional<std::string> content;
  // The directory may be removed between the two calls.
  if (os::get_link_info(path).kind == os::FileKind::regular)
    try_run([&] { content = os::read_file(path).view(); });
  return content;
}

// Unlike os::replace_file(), it does not wait for the disk, and may have several writers.
void Rendezvous::write_message(std::string_view name, std::string_view content) const {
  const std::string staging_path = get_path(std::format("staging.{}", os::get_process_id()));
  os::write_file(staging_path, content);
  os::rename_path(staging_path, get_path(name));
}

std::string Rendezvous::get_log_path(Phase phase) const { return get_path(format_file_name(phase, "log")); }

void Rendezvous::write_result(Phase phase, const PhaseResult& result) const {
  write_message(format_file_name(phase, "result"), std::to_underlying(result.verdict) + result.data);
}

std::optional<PhaseResult> Rendezvous::read_result(Phase phase) const {
  const auto message = read_message(format_file_name(phase, "result"));
  if (!message || message->empty()) return std::nullopt;
  return PhaseResult{.verdict = static_cast<Verdict>(message->front()), .data = message->substr(1)};
}

void Rendezvous::send_request(Request request, std::string_view data) const {
  const Outcome outcome = try_run([&] { write_message(format_file_name(request), data); });
  if (!outcome.has_passed() && exists()) throw Abort(outcome);
}

std::optional<std::string> Rendezvous::find_request(Request request) const {
  return read_message(format_file_name(request));
}

std::optional<engine::SuiteStatus> Rendezvous::query_status() const {
  const std::string answer_name = std::format("{}{}", kAnswerPrefix, os::get_process_id());
  os::write_file(get_path(std::format("{}{}", kQueryPrefix, os::get_process_id())), "");
  for (const auto deadline = os::Clock::now() + kStatusTimeout; os::Clock::now() < deadline;) {
    if (const auto answer = read_message(answer_name)) {
      os::remove_tree(get_path(answer_name));
      launcher::FieldReader fields(*answer, '\0');
      return engine::SuiteStatus{.has_failed = fields.take_string() == "1",
                                 .notes = split(fields.get_rest(), '\0')};
    }
    std::this_thread::sleep_for(kAnswerPollInterval);
  }
  return std::nullopt;
}

void Rendezvous::answer_status_queries(const std::function<engine::SuiteStatus()>& get_status) const {
  std::optional<std::string> answer;
  for (const auto& entry : os::list_directory(directory_)) {
    std::string_view client = entry.name;
    if (!take_prefix(client, kQueryPrefix)) continue;
    if (!answer) {
      const auto [has_failed, notes] = get_status();
      answer = launcher::encode_fields({has_failed ? "1" : "0"}) + launcher::encode_fields(notes);
    }
    os::remove_tree(get_path(entry.name));
    write_message(std::format("{}{}", kAnswerPrefix, client), *answer);
  }
}

}  // namespace cliscript::suite
