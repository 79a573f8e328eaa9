#pragma once

// The role of each word of a script, as the command table declares it. Unlike the resolver, it accepts
// incomplete and invalid lines.

#include <string>
#include <string_view>
#include <vector>

#include "engine/command.h"
#include "engine/settings.h"
#include "parse/document.h"

namespace cliscript::analysis {

struct Symbol {
  enum class Role {
    condition,
    control,  // A prefix, a pipe, a redirection or a job marker.
    command,  // The first word of a command, whatever it names.
    program,  // The program of `exec` or of a pipeline stage.
    flag,
    path,  // An operand that may name a file.
    pattern,
    text,
    variable,  // A reference or a definition, inside the preceding word.
  };

  Role role = Role::text;
  parse::Span span{};                        // In Document::text.
  std::string name{};                        // The word without its quotes, or the variable's name.
  const engine::Command* command = nullptr;  // The built-in that a command or a flag belongs to, or null.
  std::string_view placeholder{};            // The name of an operand or of a flag's value in the usage.
};

// Returns the symbols of all commands in order. They do not overlap, except for variables.
std::vector<Symbol> list_symbols(const engine::Settings& settings, const parse::Document& document);

}  // namespace cliscript::analysis
