#include "cli/discovery.h"

#include <algorithm>
#include <memory>
#include <ranges>
#include <string_view>
#include <utility>

#include "base/strings.h"
#include "core/outcome.h"
#include "os/file_trees.h"
#include "os/paths.h"
#include "os/system.h"
#include "text/regex.h"

namespace cliscript::cli {
namespace {

bool is_script_name(const std::string& name) {
  if (name.ends_with(".txtar") || name.ends_with(".test.md")) return true;
  return name.ends_with(".txt") && !name.contains('/') && name != "CMakeLists.txt";
}

// A transcript's NAME.in/ and NAME.out/ hold test data, in which a dangling link may be intentional.
bool is_transcript_data(const std::string& name) { return name.contains(".in/") || name.contains(".out/"); }

bool is_directory_operand(const std::string& operand) {
  return operand != "-" && os::get_file_info(operand).kind == os::FileKind::directory;
}

std::string resolve_directory(const std::string& directory) {
  return os::find_real_path(directory.empty() ? "." : directory)
      .value_or(os::make_absolute(os::get_current_directory(), directory));
}

class PatternSet {
 public:
  explicit PatternSet(const std::vector<std::string>& patterns) {
    for (const auto& pattern : patterns) regexes_.emplace_back(pattern);
  }

  bool matches(std::string_view path) {
    return std::ranges::any_of(regexes_, [path](text::Regex& regex) {
      return regex.locate_match(text::Subject(path), [] {}).has_value();
    });
  }

 private:
  std::vector<text::Regex> regexes_;
};

// Returns `path` relative to `directory`, with '/' as the separator, if it is below it.
std::optional<std::string> find_relative_name(const std::string& directory, const std::string& path) {
  if (path.size() <= directory.size() || !os::is_within(directory, path)) return std::nullopt;
  return replace_all(path.substr(directory.size() + 1), std::string(1, os::get_path_separator()), "/");
}

class ScriptSearch {
 public:
  ScriptSearch(const SupportFiles& support_files, const ExclusionFilter& is_excluded)
      : support_files_(support_files), is_excluded_(is_excluded) {}

  // Adds the scripts below `directory`, with `prefix` before each name.
  void search_directory(const std::string& directory, const std::string& prefix) {
    const std::string real_directory = resolve_directory(directory);
    os::walk_tree(directory, [&](const std::string& entry, os::FileKind kind) {
      const std::string name = prefix + entry;
      if (kind == os::FileKind::regular && !is_script_name(name)) return false;
      const std::string real_path = os::make_absolute(real_directory, entry);
      if (support_files_.contains(real_path) || (is_excluded_ && is_excluded_(name))) return false;
      if (kind != os::FileKind::directory) add_entry(os::join_path(directory, entry), real_path, name, kind);
      return true;
    });
  }

  std::vector<std::string> take_names() { return std::move(names_); }

 private:
  void add_entry(const std::string& path, const std::string& real_path, const std::string& name,
                 os::FileKind kind) {
    if (kind == os::FileKind::link) kind = os::get_file_info(path).kind;
    if (kind == os::FileKind::directory) {
      follow_link(path, real_path, name);
      return;
    }
    // Emacs locks a file with a dangling link named .#FILE.
    if (os::get_base_name(name).starts_with(".#")) return;
    if (kind == os::FileKind::missing && (is_script_name(name) || !is_transcript_data(name)))
      throw_script_error("{} is a dangling link to {}, which could be a script or contain scripts", path,
                         os::read_link(path));
    if (!is_script_name(name)) return;
    if (kind != os::FileKind::regular)
      throw_script_error("{} is named like a script, but is not a regular file", path);
    names_.push_back(name);
  }

  // A link to an ancestor of itself, or of a link that led to it, is a cycle.
  void follow_link(const std::string& path, const std::string& real_path, const std::string& name) {
    followed_links_.push_back(real_path);
    const std::string target = resolve_directory(real_path);
    const auto is_in_target = [&target](const std::string& link) { return os::is_within(target, link); };
    if (std::ranges::none_of(followed_links_, is_in_target)) search_directory(path, name + '/');
    followed_links_.pop_back();
  }

  const SupportFiles& support_files_;
  const ExclusionFilter& is_excluded_;
  std::vector<std::string> followed_links_;
  std::vector<std::string> names_;
};

}  // namespace

std::string resolve_parent(const std::string& path) {
  return os::make_absolute(resolve_directory(os::get_parent_path(path)), os::get_base_name(path));
}

ExclusionFilter make_exclusion_filter(const ManifestCall& call, const std::string& directory) {
  return [names = std::make_shared<PatternSet>(call.excluded_name_patterns),
          paths = std::make_shared<PatternSet>(call.excluded_path_patterns), root = directory + '/'](
             const std::string& name) { return names->matches(name) || paths->matches(root + name); };
}

std::optional<std::string> find_test_name(const ManifestCall& call, const std::string& path) {
  const auto configured = std::views::zip(call.configured_tests, call.configured_scripts);
  for (const auto& [test, script] : configured) {
    if (script == path) return test;
  }
  const std::string real_path = resolve_parent(path);
  for (const auto& directory : call.search_directories) {
    const auto name =
        find_relative_name(os::make_absolute(directory, "."), os::make_absolute(path, ".")).or_else([&] {
          return find_relative_name(resolve_directory(directory), real_path);
        });
    if (name && is_script_name(*name) && !make_exclusion_filter(call, directory)(*name))
      return call.format_test_name(*name);
  }
  for (const auto& [test, script] : configured) {
    if (os::is_same_file(script, path)) return test;
  }
  return std::nullopt;
}

SupportFiles::SupportFiles(const Options& options, std::span<const std::string> search_paths) {
  for (const std::string_view option : {"setup", "teardown", "suite-setup", "suite-teardown"}) {
    if (const auto path = options.get_last(option)) files_.insert(resolve_parent(*path));
  }
  for (const auto& commands : options.get_all("commands")) {
    const std::string directory = resolve_directory(commands);
    const auto is_inside = [&directory](const std::string& path) {
      return is_directory_operand(path) && os::is_within(directory, resolve_directory(path));
    };
    if (std::ranges::none_of(search_paths, is_inside)) {
      directories_.push_back(directory);
      continue;
    }
    // If the scripts are inside the directory of commands, only the command files themselves are omitted.
    for (const auto& [name, kind] : os::list_directory(directory)) {
      if (name.ends_with(".txtar") && kind != os::FileKind::directory)
        files_.insert(os::make_absolute(directory, name));
    }
  }
}

bool SupportFiles::contains(const std::string& real_path) const {
  const auto is_ancestor = [&](const std::string& directory) { return os::is_within(directory, real_path); };
  return files_.contains(real_path) || std::ranges::any_of(directories_, is_ancestor);
}

std::vector<std::string> find_script_names(const std::string& directory, const SupportFiles& support_files,
                                           const ExclusionFilter& is_excluded) {
  ScriptSearch search(support_files, is_excluded);
  search.search_directory(directory, "");
  std::vector<std::string> names = search.take_names();
  if (names.empty())
    throw_script_error("no scripts in {}: it has no *.txtar at any depth, and no *.txt or *.test.md",
                       directory);
  return names;
}

std::vector<std::string> find_scripts(const std::vector<std::string>& operands, const Options& options) {
  if (std::ranges::count(operands, "-") > 1) throw_script_error("standard input, '-', can be read only once");
  // Each ctest entry names one file, and must not pay for resolving the support files.
  if (std::ranges::none_of(operands, is_directory_operand)) return operands;
  const SupportFiles support_files(options, operands);
  std::vector<std::string> scripts;
  for (const auto& operand : operands) {
    if (!is_directory_operand(operand)) {
      scripts.push_back(operand);
      continue;
    }
    for (const auto& name : find_script_names(operand, support_files))
      scripts.push_back(operand == "." ? name : os::join_path(operand, name));
  }
  return scripts;
}

}  // namespace cliscript::cli
