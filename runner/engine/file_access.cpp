#include "engine/file_access.h"

#include <algorithm>
#include <utility>

#include <format>
#include "os/file_trees.h"
#include "os/paths.h"

namespace cliscript::engine {

bool names_directory(std::string_view name) {
  return name.ends_with('/') || name.ends_with(os::get_path_separator());
}

std::string FileAccess::resolve_path(std::string_view name) const {
  if (name.empty()) throw_script_error("a file's name is empty");
  if (name == os::get_null_device() || name == "/dev/null") return os::get_null_device();
  std::string path = os::make_absolute(scope_.directory, name);
  if (names_directory(name)) {
    const os::FileKind kind = os::get_file_info(path).kind;
    if (kind != os::FileKind::directory && kind != os::FileKind::missing)
      throw os::FileError("open", std::string(name), "it is not a directory");
  }
  return path;
}

std::string FileAccess::resolve_readable_path(const std::string& name) const {
  return os::get_root_length(name) == os::get_root_length(scope_.directory) ? name : resolve_path(name);
}

std::string FileAccess::resolve_writable_path(const std::string& name, WriteKind kind) const {
  std::string full = resolve_path(name);
  if (full == os::get_null_device()) return full;
  const std::string real_path = os::resolve_symlinks(full);
  workspace_.require_inside(name, real_path);
  // Entries that are written in an existing directory are resolved individually.
  if (const os::FileInfo info = os::get_file_info(real_path); info.kind != os::FileKind::directory) {
    for (const auto& path : workspace_.find_hard_links(name, real_path, info))
      provenance_.get_baselines().record_script_write(path, kind);
  }
  return full;
}

std::string FileAccess::resolve_entry_path(const std::string& name) const {
  std::string full = resolve_path(name);
  const std::string real_path =
      os::join_path(os::resolve_symlinks(os::get_parent_path(full)), os::get_base_name(full));
  workspace_.require_inside(name, real_path);
  provenance_.get_baselines().record_script_write(real_path, WriteKind::replace);
  return full;
}

std::string FileAccess::resolve_output_path(const std::string& name, bool appends,
                                            const std::vector<std::string>& inputs) const {
  if (!name.empty() && name == os::get_full_device()) return name;
  std::string full = resolve_writable_path(name, appends ? WriteKind::edit : WriteKind::replace);
  const auto is_output = [&full](const std::string& file) { return os::is_same_file(file, full); };
  if (full != os::get_null_device() && std::ranges::any_of(inputs, is_output))
    throw_script_error(
        "{} is both the input and the output, so its content would be lost; write to another file", name);
  return full;
}

os::Content FileAccess::open_file(const std::string& name) const {
  std::string full = resolve_readable_path(name);
  if (auto proposed = overlay_.find_text(full)) return os::Content::from_bytes(std::move(proposed));
  return os::Content::from_file(std::move(full));
}

os::SharedBytes FileAccess::get_stream(std::string_view name) const {
  const process::Output::Stream* stream = scope_.output.find_stream(name);
  if (stream != nullptr && !stream->bytes) {
    throw Abort(
        {.kind = Outcome::Kind::script_error,
         .diagnostic = {.reason = std::format("there is no {} here: {}", name, stream->absence_reason),
                        .notes = {"this line would see nothing, whatever the program wrote"}}});
  }
  return stream == nullptr ? nullptr : stream->bytes;
}

os::Content FileAccess::open_source(const std::string& name) const {
  auto bytes = get_stream(name);
  return bytes ? os::Content::from_bytes(std::move(bytes)) : open_file(name);
}

}  // namespace cliscript::engine
