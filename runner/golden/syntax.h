#pragma once

// The syntax of expected text: tokenizing it, and encoding bytes as literals.

#include <functional>
#include <string>
#include <string_view>

#include "core/variables.h"

namespace cliscript::golden {

struct Syntax {
  bool variables = false;        // "$NAME" is expanded, as by cmpenv.
  bool escaped = false;          // Backslashes start escapes.
  bool pattern = false;          // Allows "{{RE}}" and "..." lines.
  bool transcript = false;       // Allows "[..]", "..." lines, "[EXE]", "[ROOT]", "[CWD]" and "[$NAME]".
  bool forward_slashes = false;  // Each backslash stands for a slash, as in a transcript on Windows.
  bool requires_set_variables = false;  // A reference to an unset variable is an error, and not empty.
  bool operator==(const Syntax&) const = default;

  [[nodiscard]] bool has_wildcards() const { return pattern || transcript; }
};

struct Token {
  enum class Kind { literal, newline, variable, placeholder };
  Kind kind;
  std::string_view source;
  // Decoded bytes, or a placeholder's pattern. Valid only during the visit.
  std::string_view value;
};

// The pattern that "[..]" stands for.
constexpr std::string_view kAnyText = ".*?";

// Reads in one pass, so that a value or an escaped byte is never taken for syntax. Throws InputError.
void scan_golden(std::string_view text, const Syntax& syntax, const Variables& variables,
                 const std::function<void(const Token&)>& visit);
// The bytes that a golden with no placeholders stands for.
std::string decode_golden(std::string_view text, const Syntax& syntax, const Variables& variables);
// The source for these bytes of one line. A transcript has no escapes, so there it may still contain syntax.
std::string encode_literal(std::string_view bytes, const Syntax& syntax);
// The source for a variable's value.
std::string encode_variable(const std::string& name, const Syntax& syntax);
// Re-encodes `source` for a syntax that adds variables or escapes.
std::string convert_syntax(std::string_view source, const Syntax& from, const Syntax& to,
                           const Variables& variables);
// Applies Syntax::forward_slashes.
std::string normalize_slashes(const Syntax& syntax, std::string_view bytes);

}  // namespace cliscript::golden
