#include "engine/script.h"

#include <algorithm>
#include <cstdint>
#include <span>

#include <utility>
#include "base/errors.h"
#include "core/outcome.h"
#include "os/file_trees.h"
#include "os/paths.h"
#include "os/system.h"

namespace cliscript::engine {
namespace {

// Reads straight into the string that the document keeps, since sections can make a script large. It stops
// once it is over the limit.
std::string read_script_text(const os::Reader& read, std::size_t expected_size) {
  std::string text;
  std::size_t filled = 0;
  while (filled == text.size() && filled <= Script::kMaxSize) {
    text.resize(std::min(std::max(expected_size, 2 * filled), Script::kMaxSize) + 1);
    filled += os::fill_buffer(read, std::span(text).subspan(filled));
  }
  text.resize(filled);
  return text;
}

}  // namespace

void throw_located_error(Location location, std::string reason) {
  throw Abort({.kind = Outcome::Kind::script_error,
               .diagnostic = {.trace = {std::move(location)}, .reason = std::move(reason)}});
}

std::shared_ptr<const Script> Script::load(const std::string& path) {
  try {
    if (const std::uint64_t size = path == "-" ? 0 : os::get_file_info(path).size; size <= kMaxSize) {
      std::string text = read_script_text(os::open_stream(path), static_cast<std::size_t>(size));
      if (text.size() <= kMaxSize) return std::make_shared<const Script>(path, std::move(text));
    }
  } catch (const os::FileError& error) {
    throw_located_error({get_display_name(path), 1}, error.what());
  }
  throw_located_error(
      {get_display_name(path), 1},
      "the script is over the limit of 256 MiB; keep large files beside it, under $SCRIPT_DIR");
}

Script::Script(std::string path, std::string text) : path_(std::move(path)) {
  try {
    document_ = std::make_unique<const parse::Document>(path_, std::move(text));
  } catch (const InputError& error) {
    throw_located_error({get_name(), error.line}, error.what());
  }
  tables_ = std::make_unique<const Tables>(*document_, get_name());
}

std::string Script::get_directory() const {
  const std::string parent = os::get_parent_path(path_);
  return os::resolve_symlinks(
      os::get_root_length(parent) > 0 ? parent : os::join_path(os::get_current_directory(), parent));
}

}  // namespace cliscript::engine
