#pragma once

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>

#include "engine/state.h"

namespace cliscript::update {

// An update cannot be made safely. The message gives the reason.
struct UpdateError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Where a golden is stored, or is to be created.
struct GoldenLocation {
  enum class Kind { file, section, transcript };
  Kind kind = Kind::file;
  std::string name{};                       // For messages. A section's name is as the script has it.
  std::string path{};                       // Real path of the file, or of the unpacked section.
  const parse::Section* section = nullptr;  // Null for a missing section.
  const parse::Unpack* unpack = nullptr;    // The step to which a missing section is added.
  bool is_quoted = false;                   // The script unquotes the section before it uses it.
  // Distinguishes a script's transcripts, and its sections of one name. An update changes line numbers.
  std::size_t index = 0;
};

// Locates the golden at the absolute `path`; `content` is nullopt if it is missing. Throws UpdateError if an
// update may not write to it.
GoldenLocation locate_golden(engine::State& state, const std::string& path,
                             const std::optional<os::Content>& content);

GoldenLocation locate_section(const engine::State& state, const parse::Section& section,
                              const std::string& real_path);
// Locates the transcript, or the text of -exact, of the test's own `step`.
GoldenLocation locate_inline_golden(const engine::State& state, const parse::Step& step);
// Locates a golden directory's list of entries. One in the workspace consists of sections.
GoldenLocation locate_directory(engine::State& state, const std::string& real_path);

bool is_valid_section_name(const std::string& name);
// `path` relative to `directory`, which must contain it, with '/' as the separator.
std::string make_relative_name(const std::string& directory, const std::string& path);

}  // namespace cliscript::update
