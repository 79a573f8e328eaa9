#pragma once

#include <optional>
#include <string_view>

namespace cliscript {

// The differences between the Go command's script engine and testscript.
struct Dialect {
  bool has_operators = true;  // Pipes, redirections, globs and NAME=VALUE before a program work.
  bool unset_is_empty = false;
  bool quotes_variables_in_patterns = false;
  bool cmpenv_expands_both_sides = false;
  bool env_prints = false;
  bool prefixes_any_command = false;  // ! and ? go on any command, and may come before conditions.
  bool negates_whole_checks = false;  // `! exists a b` needs only one to be absent, and ! allows -count.
  bool later_section_wins = false;
  bool evaluates_stopped_jobs = false;  // The exit status of a job stopped at the script's end is checked.

  static std::optional<Dialect> find_by_name(std::string_view name) {
    if (name == "testscript") return Dialect();
    if (name != "go") return std::nullopt;
    return Dialect{.has_operators = false,
                   .unset_is_empty = true,
                   .quotes_variables_in_patterns = true,
                   .cmpenv_expands_both_sides = true,
                   .env_prints = true,
                   .prefixes_any_command = true,
                   .negates_whole_checks = true,
                   .later_section_wins = true,
                   .evaluates_stopped_jobs = true};
  }
};

}  // namespace cliscript
