#pragma once

// The "# cliscript: ..." lines before a script's first command.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parse/quantities.h"
#include "parse/words.h"

namespace cliscript::parse {

// One `each=` or `table=`. It has either a glob, a list of words, or a table's name.
struct Axis {
  std::string variable{};  // Empty for a table.
  std::vector<Fragment> glob{};
  std::vector<std::string> words{};
  std::string table{};
  std::size_t line = 0;
};

struct WritableDirectory {
  std::string name;  // Absolute, or relative to the script's directory.
  std::size_t line = 0;
};

struct Directives {
  std::vector<std::string> source_texts;  // Every directive, as written.
  std::vector<std::string> labels;
  std::vector<std::string> locks;
  std::vector<std::string> fixtures;
  std::optional<unsigned> processor_count;
  std::optional<Duration> timeout;
  bool serial = false;
  bool is_argv0_name = false;
  std::size_t xfail_line = 0;  // 0 without `xfail`.
  std::size_t local_line = 0;  // 0 without `local`.
  std::vector<Axis> axes;
  std::vector<WritableDirectory> writable_directories;
  bool is_unconfined = false;

  [[nodiscard]] bool runs_alone() const { return serial || !locks.empty(); }
  // Adds the directives of one line, as returned by find_directives(). Throws InputError.
  void add(std::string_view text, std::size_t line);
};

// A prefilter that is much faster than parsing. If it returns false, `text` has no directives.
bool may_have_directives(std::string_view text);

// The text after "# cliscript:", if `line` starts with that marker.
std::optional<std::string_view> find_directives(std::string_view line);

}  // namespace cliscript::parse
