#pragma once

// Parses a transcript's command as a POSIX shell would, and translates it to script statements.
// Syntax without an equivalent is rejected, with an error that names the construct.

#include <string>
#include <string_view>
#include <vector>

#include "parse/statement.h"

namespace cliscript::parse {

// Returns one statement for each command that && joins, and none for a comment. Their words view `command`.
// Throws InputError.
std::vector<Statement> read_shell_command(std::string_view command);

// Whether, and why, `command` continues on the next line.
enum class LineContinuation { complete, backslash, open_quote };
LineContinuation detect_continuation(std::string_view command);

}  // namespace cliscript::parse
