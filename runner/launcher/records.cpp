#include "launcher/records.h"

#include <cctype>
#include <format>
#include <stdexcept>

#include "base/strings.h"
#include "launcher/fields.h"
#include "os/file_trees.h"
#include "os/paths.h"
#include "os/programs.h"
#include "os/system.h"
#include "parse/reference.h"

namespace cliscript::launcher {
namespace {

// Fields: directory, runner id, name, kind. A program continues with `monitors_ranks`, argv[0] and its
// command. A stub continues with its status, `input_path` and the size of its stdout, followed by the raw
// stdout and stderr.
constexpr std::string_view kRecordPrefix = ".cliscript-name.";
constexpr std::string_view kCallLogPrefix = ".cliscript-calls.";
constexpr int kMaxLinkDepth = 8;

std::string get_sibling_path(const std::string& path, std::string_view prefix) {
  return os::join_path(os::get_parent_path(path), std::string(prefix) + os::get_base_name(path));
}

Record parse_record(std::string launcher_path, std::string_view content) {
  FieldReader fields(content, '\0');
  Record record{.launcher_path = std::move(launcher_path),
                .directory = fields.take_string(),
                .runner_id = fields.take_integer<os::ProcessId>(),
                .name = fields.take_string()};
  if (fields.take_string() == "stub") {
    record.action = StubResponse::decode(fields.get_rest());
  } else {
    const bool monitors_ranks = fields.take_integer<int>() != 0;
    const std::string argv0 = fields.take_string();
    record.action = ProgramLaunch{.options = {.command = split(fields.get_rest(), '\0'), .argv0 = argv0},
                                  .monitors_ranks = monitors_ranks};
  }
  return record;
}

std::string encode_program(const ProgramLaunch& launch) {
  return encode_fields({"program", launch.monitors_ranks ? "1" : "0", launch.options.argv0}) +
         encode_fields(launch.options.command);
}

// The script's umask applies to the program's files, and must not make a record inaccessible.
void write_without_umask(const auto& write) {
  const unsigned script_umask = os::set_umask(0);
  try {
    write();
  } catch (const std::exception& error) {
    os::set_umask(script_umask);
    // A FileError would make the command retryable.
    throw std::runtime_error(error.what());
  }
  os::set_umask(script_umask);
}

}  // namespace

std::string StubResponse::encode() const {
  return encode_fields({std::to_string(status), input_path, std::to_string(out.size())}) + out + err;
}

StubResponse StubResponse::decode(std::string_view encoded) {
  FieldReader fields(encoded, '\0');
  StubResponse response{.status = fields.take_integer<int>(), .input_path = fields.take_string()};
  response.out = fields.take_bytes(fields.take_integer<std::size_t>());
  response.err = fields.get_rest();
  return response;
}

std::string get_program_variable(std::string_view name) {
  std::string variable;
  for (const char c : name) {
    variable +=
        parse::is_name_character(c) ? static_cast<char>(std::toupper(static_cast<unsigned char>(c))) : '_';
  }
  return variable + "_EXE";
}

std::optional<Record> find_record(std::string path) {
  for (int depth = 0; depth < kMaxLinkDepth; ++depth) {
    const std::string record_path = get_sibling_path(path, kRecordPrefix);
    if (os::get_file_info(record_path).kind == os::FileKind::regular)
      return parse_record(std::move(path), os::read_file(record_path).view());
    if (os::get_link_info(path).kind != os::FileKind::link) break;
    const std::string target = os::read_link(path);
    path = os::get_root_length(target) > 0 ? target : os::join_path(os::get_parent_path(path), target);
  }
  return std::nullopt;
}

std::string get_call_log_path(const std::string& launcher_path) {
  return get_sibling_path(launcher_path, kCallLogPrefix);
}

std::string Launchers::get_path(const std::string& name) const {
  const std::string suffix = os::get_program_suffix();
  return os::join_path(directory_,
                       os::normalize_case(name).ends_with(os::normalize_case(suffix)) ? name : name + suffix);
}

void Launchers::write_record(const std::string& launcher_path, const std::string& name,
                             std::string_view action) const {
  const std::string record_path = get_sibling_path(launcher_path, kRecordPrefix);
  const std::string content =
      encode_fields({directory_, std::to_string(os::get_process_id()), name}).append(action);
  if (os::create_file(record_path, content)) {
    os::make_program_alias(launcher_path, runner_path_);
  } else {
    // A background job may be reading the record concurrently.
    os::replace_file(record_path, content);
  }
}

void Launchers::add_program(const std::string& name, const ProgramLaunch& launch) const {
  write_record(get_path(name), name, encode_program(launch));
}

std::string Launchers::add_prefix_launcher(const std::string& name) const {
  std::string launcher_path = get_path(std::format(".cliscript-prefix.{}", name));
  write_without_umask([&] { write_record(launcher_path, name, encode_program({})); });
  return launcher_path;
}

void Launchers::add_stub(const std::string& name, const StubResponse& response) const {
  write_without_umask([&] {
    os::create_file(get_call_log_path(get_path(name)), "");
    write_record(get_path(name), name, encode_fields({"stub"}) + response.encode());
  });
}

os::SharedBytes Launchers::read_stub_calls(const std::string& name) const {
  return os::Content::from_file(get_call_log_path(get_path(name))).load();
}

}  // namespace cliscript::launcher
