#pragma once

// Markdown as a script: `console` blocks are transcripts, `file=NAME` blocks are files, and `cliscript`
// blocks and comments contain ordinary script lines.

#include <string>
#include <string_view>

#include "parse/document.h"

namespace cliscript::parse {

bool is_markdown_name(std::string_view file_name);
// Parses `document.text` into its steps. Throws InputError.
void read_markdown(std::string_view file_name, Document& document);

// A fenced block whose fence is longer than any run of backticks in `content`, or in `later_content`, which
// an update will write into it.
std::string format_block(std::string_view info, std::string_view content,
                         std::string_view later_content = {});

}  // namespace cliscript::parse
