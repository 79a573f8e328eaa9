#pragma once

#include <string>
#include <unordered_map>

#include "engine/state.h"

namespace cliscript::engine {

// Writes the sections of scripts, and tracks which script owns each file. The scripts must outlive it.
class Unpacker {
 public:
  explicit Unpacker(State& state) : state_(state) {}

  // Writes into the current directory, after all names have been checked. On a failure, the last entry of the
  // state's trace holds the section's line.
  void unpack(const Script& script, const parse::Unpack& unpack, bool is_command_file);

 private:
  struct Owner {
    const Script* script;
    const parse::Section* section;
  };
  void reject_replacement(const Script& script, const parse::Section& section,
                          const std::string& real_path) const;

  State& state_;
  std::unordered_map<std::string, Owner> owners_;  // By the real path of the unpacked section.
};

// Starts the current directory as a copy of the test's own input directory, if it has one. Files named .keep
// are omitted, since they only keep an empty directory in version control.
void copy_input_directory(State& state);

// Copies what is in one directory into another, which it makes if need be. Links are copied as links.
void copy_directory(State& state, const std::string& from, const std::string& to,
                    std::string_view skipped_file_name = {});

// Throws a script error if the name of `section` ends in a separator, but it has content.
void validate_directory_section(const parse::Section& section);

// The error for two sections with one name, in a run and in --check.
std::string format_duplicate_section_error(std::string_view name, std::size_t first_line);

}  // namespace cliscript::engine
