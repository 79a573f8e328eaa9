// Rows of the command table, which each source file defines for its own commands, and their common parts.
#pragma once

#include <vector>

#include <string>
#include <string_view>
#include "engine/command.h"
#include "engine/state.h"
#include "parse/quantities.h"
#include "text/escapes.h"

namespace cliscript::commands {

using engine::Call;
using engine::State;
using Role = engine::Command::Role;
using Kind = engine::Operand::Kind;
using Count = engine::Operand::Count;
using CommandList = std::vector<engine::Command>;

// Makes a ValueCheck from a function that parses such a value.
template <auto Parse>
void validate_with(std::string_view value, const Call& /*call*/) {
  static_cast<void>(Parse(value));
}

// ValueCheck for the operands of a command that has -escaped.
inline void validate_escapes(std::string_view word, const Call& call) {
  if (call.has_flag("escaped")) text::unescape_argument(std::string(word) + "\n");
}

inline std::size_t read_count(std::string_view text) {
  return parse::parse_integer(text, "a count", 0, engine::kAny);
}

inline unsigned read_mode(std::string_view octal) {
  return static_cast<unsigned>(parse::parse_integer(octal, "an octal mode from 0 to 7777", 0, 07777, 8));
}

inline constexpr engine::Flag kCountFlag{"count", "N", validate_with<read_count>};
inline constexpr engine::Operand kJob{"JOB"};
inline constexpr engine::Operand kSource{"SOURCE", Kind::path};
inline constexpr engine::Operand kFiles{"FILE", Kind::path, Count::one_or_more};

CommandList make_program_commands();
CommandList make_job_commands();
CommandList make_dialogue_commands();
CommandList make_stub_commands();
CommandList make_pattern_commands();
CommandList make_comparison_commands();
CommandList make_json_commands();
CommandList make_inspection_commands();
CommandList make_file_commands();
CommandList make_editing_commands();
CommandList make_flow_commands();
CommandList make_dashboard_commands();

}  // namespace cliscript::commands
