#include "update/recorded_inputs.h"

#include <algorithm>

#include <format>
#include <utility>
#include "base/quoting.h"
#include "base/strings.h"
#include "core/outcome.h"
#include "os/file_trees.h"
#include "os/paths.h"
#include "os/system.h"
#include "parse/txtar.h"
#include "parse/words.h"
#include "text/escapes.h"
#include "update/golden_location.h"

namespace cliscript::update {
namespace {

constexpr unsigned kOwnerExecuteBit = 0100;
constexpr unsigned kOwnerWriteBit = 0200;
constexpr unsigned kOtherReadBit = 04;
constexpr std::string_view kSeparators = " \t'\"=,;<>|&()@";

// Accepts any text, even one that is too long for a path.
os::FileKind get_file_kind(const std::string& path) {
  os::FileKind kind = os::FileKind::missing;
  try_run([&] { kind = os::get_file_info(path).kind; });
  return kind;
}

bool is_link(const std::string& path) {
  return try_run([&] { return Outcome::from_check(os::get_link_info(path).kind == os::FileKind::link, ""); })
      .has_passed();
}

// The mode of a file's copy. It ignores what depends on an ordinary umask.
unsigned get_copy_mode(unsigned mode) {
  if ((mode & kOwnerWriteBit) == 0 || (mode & kOtherReadBit) == 0) return mode;
  return (mode & kOwnerExecuteBit) != 0 ? RecordedInputs::kDirectoryMode : RecordedInputs::kFileMode;
}

// The file, directory or dangling link that `name` stands for here, or nothing. A device is left where it is,
// and the root directory is more likely a slash.
std::string find_existing_path(const std::string& name) {
  if (name.empty() || os::get_root_length(name) == name.size()) return "";
  const std::string path = os::make_absolute(os::get_current_directory(), name);
  const os::FileKind kind = get_file_kind(path);
  const bool is_dangling = kind == os::FileKind::missing && is_link(path);
  return kind == os::FileKind::regular || kind == os::FileKind::directory || is_dangling ? path : "";
}

// The nearest directory above a path that does not exist. Empty if there is only the root directory, since
// such a text is more likely a pattern or part of a URL.
std::string find_existing_ancestor(const std::string& path) {
  if (get_file_kind(path) != os::FileKind::missing) return "";
  for (std::string ancestor = os::get_parent_path(path); os::get_root_length(ancestor) < ancestor.size();
       ancestor = os::get_parent_path(ancestor)) {
    if (get_file_kind(ancestor) == os::FileKind::directory) return ancestor;
  }
  return "";
}

bool is_external(std::string_view name) {
  const std::string directory = os::get_current_directory();
  return os::get_root_length(name) > 0 ||
         (os::has_separator(name) &&
          (name.starts_with("..") || !os::is_within(directory, os::make_absolute(directory, name))));
}

// The part of a word inside an argument that may name a file or a directory.
std::string_view get_path_part(std::string_view word) {
  if (word.starts_with("--")) return {};  // The name of an option, even if a directory has it too.
  if (word.size() > 2 && word.starts_with('-')) word.remove_prefix(2);
  // A shell would expand a glob, so its directory is the input.
  const std::size_t star = word.find('*');
  return star == std::string_view::npos ? word : word.substr(0, word.rfind('/', star) + 1);
}

std::string get_relative_name(const std::string& path) {
  const std::string directory = os::get_current_directory();
  return path == directory ? "." : make_relative_name(directory, path);
}

std::string escape_section(std::string_view content) {
  std::string section;
  for (const auto line : split_lines(content)) {
    section += parse::escape_marker(text::escape_golden(strip_newline(line)));
    section += line.ends_with('\n') ? "\n" : "\\\n";
  }
  return section;
}

[[noreturn]] void throw_copy_error(const std::string& name, const std::string& reason) {
  throw_script_error(
      "--record runs the command on copies, but cannot copy {}: {}; nothing was run. Write this script by "
      "hand, with large files under $SCRIPT_DIR",
      name, reason);
}

}  // namespace

std::string RecordedInputs::reserve_name(std::string name) {
  while (names_.contains(name) || !find_existing_path(name).empty()) name += '_';
  return *names_.insert(std::move(name)).first;
}

void RecordedInputs::index_entry(const std::string& name, const Entry& entry) {
  entries_.try_emplace(name, entry);
  for (std::size_t slash = 0; (slash = name.find('/', slash + 1)) != std::string::npos;)
    entries_.try_emplace(name.substr(0, slash),
                         Entry{.kind = os::FileKind::directory, .mode = kDirectoryMode});
}

void RecordedInputs::add_directory(const std::string& name) {
  commands += std::format("mkdir {}\n", parse::quote_word(name));
  index_entry(name, {.kind = os::FileKind::directory, .mode = kDirectoryMode});
}

void RecordedInputs::add_link(const std::string& name, const std::string& target) {
  if (name.contains('/')) add_directory(name.substr(0, name.rfind('/')));
  commands += std::format("symlink {} -> {}\n", parse::quote_word(name), parse::quote_word(target));
  index_entry(name, {.kind = os::FileKind::link, .content = target});
}

std::string RecordedInputs::add_link_and_target(const std::string& path, const std::string& name,
                                                const std::string& suffix) {
  if (!try_run([&] { os::resolve_symlinks(path); }).has_passed())
    return std::format("the link {} is a loop", name);
  std::string target = os::read_link(path);
  const std::string target_path = os::make_absolute(os::resolve_symlinks(os::get_parent_path(path)), target);
  const std::string target_name = get_copy_name(target_path);
  // The link must lead to the copy, never to the original.
  if (os::get_root_length(target) > 0 || !os::is_within(os::get_current_directory(), path) ||
      !os::is_within(os::get_current_directory(), target_path) || target.contains("..")) {
    target = target_name;
    for (auto depth = std::ranges::count(name, '/'); depth > 0; --depth) target.insert(0, "../");
  }
  if (names_.insert(name).second) add_link(name, target);
  if (find_existing_path(target_path + suffix).empty()) return "";
  const std::string source = os::make_absolute(target_path, "." + suffix);
  return add_tree(source, suffix.empty() || target_name != "." ? target_name + suffix : suffix.substr(1));
}

void RecordedInputs::add_file(const std::string& name, std::string_view content) {
  if (const auto secret = secrets_.find_in(content))
    throw_copy_error(name, std::format("it holds the value of ${}", *secret));
  index_entry(name, {.kind = os::FileKind::regular, .mode = kFileMode, .content = std::string(content)});
  const bool is_plain = parse::fits_in_section(content) && !text::has_unprintable(content);
  if (!is_plain) commands += std::format("unescape {}\n", parse::quote_word(name));
  sections.push_back(
      {replace_all(name, "$", "$$"), is_plain ? std::string(content) : escape_section(content)});
}

std::string RecordedInputs::add_entry(const std::string& path, const std::string& name,
                                      const std::string& top) {
  if (name == "." || !names_.insert(name).second) return "";
  if (text::has_unprintable(name) || !is_valid_section_name(name))
    return std::format("a section cannot be named {}", quote(name));
  const os::FileInfo info = os::get_link_info(path);
  if (info.kind == os::FileKind::link) {
    const std::string target = os::read_link(path);
    if (os::get_root_length(target) > 0 ||
        !os::is_within(top, os::make_absolute(os::get_parent_path(path), target)) ||
        !os::is_within(os::resolve_symlinks(top), os::resolve_symlinks(path)))
      return std::format("the link {} leads out of it", name);
    add_link(name, target);
  } else if (info.kind == os::FileKind::directory) {
    if (os::list_directory(path).empty()) add_directory(name);
  } else if (info.kind == os::FileKind::regular) {
    add_file(name, os::read_file(path).view());
    const unsigned mode = entries_.at(name).mode = get_copy_mode(info.mode);
    if (mode != kFileMode) commands += std::format("chmod {:03o} {}\n", mode, parse::quote_word(name));
  } else {
    return std::format("{} is neither a file nor a directory", name);
  }
  return "";
}

std::string RecordedInputs::add_tree(const std::string& path, const std::string& name) {
  // Below the current directory, a link may also be one of the path's directories.
  const std::string directory = os::get_current_directory();
  for (std::size_t end = os::is_within(directory, path) ? 0 : name.size() - 1; end < name.size();) {
    end = std::min(name.find('/', end + 1), name.size());
    const std::string prefix = path.substr(0, path.size() - (name.size() - end));
    if (is_link(prefix)) return add_link_and_target(prefix, name.substr(0, end), name.substr(end));
  }
  std::vector<std::string> below;
  const os::FileInfo top = os::get_file_info(path);
  std::uint64_t bytes = top.kind == os::FileKind::regular ? top.size : 0;
  const auto fits = [&] { return bytes <= kMaxBytes && below.size() <= kMaxFiles; };
  if (top.kind == os::FileKind::directory) {
    os::walk_tree(path, [&](const std::string& entry, os::FileKind kind) {
      if (fits()) below.push_back(entry);
      if (fits() && kind == os::FileKind::regular)
        bytes += os::get_file_info(os::join_path(path, entry)).size;
      return fits();
    });
  }
  if (!fits()) return "it is over the limit of 1 MiB and 100 files";
  std::string error = add_entry(path, name, path);
  for (const auto& entry : below) {
    if (error.empty())
      error =
          add_entry(os::make_absolute(path, entry), name == "." ? entry : (name + "/").append(entry), path);
  }
  return error;
}

// A path may also stand inside a shell's command, a list, or a flag such as -o/tmp/x.
void RecordedInputs::copy_embedded_paths(const std::string& argument) {
  for (std::string_view rest = argument; !rest.empty();) {
    std::string_view word = rest.substr(0, rest.find_first_of(kSeparators));
    if (os::get_path_separator() == '/') word = word.substr(0, word.find(':'));
    rest.remove_prefix(std::min(word.size() + 1, rest.size()));
    word = get_path_part(word);
    const std::string path = find_existing_path(std::string(word));
    const bool is_absolute = os::get_root_length(word) > 0;
    // A missing path may be an output, or the start of a name that has a space or a wildcard in it.
    if (path.empty() && (!is_absolute || find_existing_ancestor(std::string(word)).empty())) continue;
    const os::FileInfo info = path.empty() ? os::FileInfo() : os::get_file_info(path);
    const bool is_file = info.kind == os::FileKind::regular;
    const bool is_program = is_file && (info.mode & kOwnerExecuteBit) != 0;
    const bool is_below = !path.empty() && os::is_within(os::get_current_directory(), path);
    if (!is_external(word)) {
      // A lone dot is more likely part of a pattern or a sentence than the current directory.
      if (!is_below || path == os::get_current_directory()) continue;
      const std::string error = add_tree(path, get_relative_name(path));
      const bool may_be_command = (is_program || !is_file) && !os::has_separator(word);
      if (!error.empty() && !may_be_command) throw_copy_error(std::string(word), error);
    } else if (!is_absolute || !is_program || is_below) {
      throw_copy_error(std::string(word),
                       "it is named inside a longer argument; name it by a path below the current directory");
    }
  }
}

std::string RecordedInputs::get_copy_name(const std::string& path) {
  if (os::is_within(os::get_current_directory(), path)) return get_relative_name(path);
  if (!external_names_.contains(path))
    external_names_[path] = reserve_name(os::get_base_name(path) + "-copy") + "/" + os::get_base_name(path);
  return external_names_[path];
}

// An output that does not exist yet must not be made among the user's files either.
std::optional<std::string> RecordedInputs::map_output_path(const std::string& name) {
  if (!os::has_separator(name)) return std::nullopt;
  const std::string path = os::make_absolute(os::get_current_directory(), name);
  const std::string ancestor = find_existing_ancestor(path);
  if (ancestor.empty() || path.find_first_of(kSeparators, ancestor.size()) != std::string::npos ||
      path.find_first_of(":*?{[", ancestor.size()) != std::string::npos || name.starts_with('-'))
    return std::nullopt;
  const std::string copy = get_copy_name(path);
  if (const std::size_t slash = copy.rfind('/');
      slash != std::string::npos && ancestor == os::get_parent_path(path))
    add_directory(copy.substr(0, slash));
  return is_external(name) ? copy : name;
}

std::string RecordedInputs::copy_argument(const std::string& argument) {
  const std::size_t start = find_existing_path(argument).empty() ? argument.find('=') + 1 : 0;
  const std::string name = argument.substr(start);
  const std::string path = find_existing_path(name);
  const std::string directory = os::get_current_directory();
  copy_embedded_paths(argument.substr(0, start));
  if (path.empty()) {
    if (const auto mapped = map_output_path(name)) return argument.substr(0, start) + *mapped;
    copy_embedded_paths(argument);
    return argument;
  }
  const bool is_below = os::is_within(directory, path);
  const std::string copy = get_copy_name(path);
  const std::string error = add_tree(path, copy);
  // A bare word is more likely a subcommand, such as "build", than the large directory of that name.
  const bool is_word = os::get_file_info(path).kind == os::FileKind::directory &&
                       !os::has_separator(argument) && !argument.ends_with('.');
  if (!error.empty() && !is_word) throw_copy_error(name, error);
  const bool stays = is_below && os::get_root_length(name) == 0 && !name.contains("..");
  return stays ? argument : argument.substr(0, start) + copy;
}

}  // namespace cliscript::update
