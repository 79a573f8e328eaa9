#include <algorithm>
#include <cstdint>
#include <format>

#include <utility>
#include "base/errors.h"
#include "base/strings.h"
#include "commands/rows.h"
#include "os/file_trees.h"
#include "parse/txtar.h"
#include "text/escapes.h"

namespace cliscript::commands {
namespace {

using Edit = std::function<std::string(const std::string& path, std::string_view content)>;

Outcome edit_files(State& state, std::span<const std::string> names, const Edit& edit) {
  std::vector<std::string> paths;
  for (const auto& name : names) paths.push_back(state.get_files().resolve_writable_path(name));
  for (const auto& path : paths)
    os::write_file(path, edit(path, state.get_files().open_file(path).load()->view()));
  return Outcome::pass();
}

Outcome unquote_files(State& state, const Call& call) {
  return edit_files(state, call.operands, [](const std::string& path, std::string_view content) {
    if (auto plain = parse::unquote_section(content)) return *std::move(plain);
    throw os::FileError("unquote", path, "it must start with > and end with a newline");
  });
}

Outcome convert_to_crlf(State& state, const Call& call) {
  return edit_files(state, call.operands, [](const std::string& /*path*/, std::string_view content) {
    std::string converted;
    while (!content.empty()) {
      const std::string_view line = take_line(content);
      (converted += line) += line.ends_with('\r') ? "\n" : "\r\n";
    }
    return converted;
  });
}

Outcome unescape_files(State& state, const Call& call) {
  return edit_files(state, call.operands, [](const std::string& path, std::string_view content) {
    try {
      return text::unescape_golden(content);
    } catch (const InputError& error) {
      throw_script_error("cannot unescape {}: {}", path, error.what());
    }
  });
}

void validate_replace(const Call& call, const Dialect& /*dialect*/) {
  if (call.operands.size() % 2 == 0)
    throw_script_error("replace needs pairs of old and new text, and then a file");
}

// Makes one pass, so that the replacement of one pair is never replaced by another.
Outcome replace_text(State& state, const Call& call) {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (std::size_t index = 0; index + 1 < call.operands.size(); index += 2) {
    if (call.operands[index].empty()) throw_script_error("the text to replace is empty");
    pairs.emplace_back(text::unescape_go(call.operands[index]), text::unescape_go(call.operands[index + 1]));
  }
  return edit_files(state, std::span(call.operands).last(1),
                    [&pairs](const std::string& /*path*/, std::string_view content) {
                      std::string replaced;
                      while (!content.empty()) {
                        const auto pair = std::ranges::find_if(pairs, [content](const auto& p) {
                          return content.front() == p.first.front() && content.starts_with(p.first);
                        });
                        replaced += pair == pairs.end() ? content.substr(0, 1) : pair->second;
                        content.remove_prefix(pair == pairs.end() ? 1 : pair->first.size());
                      }
                      return replaced;
                    });
}

// A size or an offset, counted from the file's start, or with a minus sign from its end.
struct FilePosition {
  std::uint64_t distance;
  bool is_from_end;
};

FilePosition read_position(std::string_view text) {
  const bool is_from_end = take_prefix(text, "-");
  const std::uint64_t distance =
      take_prefix(text, "0x") ? parse::parse_integer(text, "a hexadecimal number", 0, engine::kAny / 2, 16)
                              : parse::parse_size(text, 0);
  return {.distance = distance, .is_from_end = is_from_end};
}

std::uint64_t get_editable_size(const std::string& path) {
  const os::FileInfo info = os::get_file_info(path);
  if (info.kind == os::FileKind::regular) return info.size;
  throw os::FileError("change", path,
                      info.kind == os::FileKind::missing ? "no such file" : "it is not a regular file");
}

std::uint64_t resolve_position(const FilePosition& position, const std::string& path) {
  if (!position.is_from_end) return position.distance;
  const std::uint64_t size = get_editable_size(path);
  if (position.distance <= size) return size - position.distance;
  throw os::FileError("change", path,
                      std::format("-{} is before its start, since its size is {}", position.distance, size));
}

Outcome truncate_files(State& state, const Call& call) {
  const FilePosition position = read_position(call.operands.front());
  std::vector<std::pair<std::string, std::uint64_t>> new_sizes;
  for (const auto& name : std::span(call.operands).subspan(1)) {
    const std::string path = state.get_files().resolve_writable_path(name);
    new_sizes.emplace_back(path, resolve_position(position, path));
  }
  for (const auto& [path, size] : new_sizes) {
    os::create_file(path, "");
    os::resize_file(path, size);
  }
  return Outcome::pass();
}

std::string read_bytes(std::string_view escaped) {
  std::string bytes = text::unescape_argument(escaped);
  if (bytes.empty()) throw_script_error("BYTES is empty, so nothing would be written");
  return bytes;
}

Outcome write_bytes(State& state, const Call& call) {
  const std::string bytes = read_bytes(call.operands[2]);
  const std::string path = state.get_files().resolve_writable_path(call.operands[0]);
  const std::uint64_t offset = resolve_position(read_position(call.operands[1]), path);
  if (const std::uint64_t size = get_editable_size(path); offset > size || bytes.size() > size - offset) {
    throw os::FileError("change", path,
                        std::format("{} at offset {} would be past its end, since its size is {}",
                                    format_count(bytes.size(), "byte", "bytes"), offset, size));
  }
  os::overwrite_bytes(path, offset, bytes);
  return Outcome::pass();
}

}  // namespace

CommandList make_editing_commands() {
  return {
      {.name = "unquote",
       .operands = {kFiles},
       .summary = "remove the > that starts each line",
       .run = unquote_files,
       .in_testscript = true},
      {.name = "unescape",
       .operands = {kFiles},
       .summary = "turn the escapes of cmp -escaped into bytes",
       .run = unescape_files},
      {.name = "unix2dos",
       .operands = {kFiles},
       .summary = "end each line with CRLF",
       .run = convert_to_crlf,
       .in_testscript = true},
      {.name = "replace",
       .operands = {{"OLD NEW", Kind::text, Count::any, validate_with<text::unescape_go>},
                    {"FILE", Kind::path}},
       .summary = "replace text in a file; both sides take Go's string escapes",
       .run = replace_text,
       .validate = validate_replace},
      {.name = "truncate",
       .operands = {{"SIZE", Kind::text, Count::one, validate_with<read_position>}, kFiles},
       .summary = "shorten files, or extend them with zeros; -N removes N bytes",
       .run = truncate_files},
      {.name = "write-bytes",
       .operands = {{"FILE", Kind::path},
                    {"OFFSET", Kind::text, Count::one, validate_with<read_position>},
                    {"BYTES", Kind::text, Count::one, validate_with<read_bytes>}},
       .summary = "overwrite bytes, with the escapes of echo -escaped; a negative offset counts from the end",
       .run = write_bytes},
  };
}

}  // namespace cliscript::commands
