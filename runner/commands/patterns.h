// Pattern operands, which `expect` shares with `stdout` and `grep`.
#pragma once

#include <string>
#include <string_view>

#include "commands/rows.h"
#include "text/regex.h"

namespace cliscript::commands {

// Throws a script error if `pattern` is empty or invalid, or has a class that lists a character twice.
text::Regex read_pattern(std::string_view pattern, text::Encoding encoding = text::Encoding::utf8);
// Throws the script error for a class such as "[INFO]".
[[noreturn]] void reject_word_class(std::string_view word_class);
// Throws a script error if `pattern` matches every text, or starts with a word in brackets that nothing
// anchors.
void reject_universal_pattern(text::Regex& pattern, const CancellationCheck& check_cancellation);
// ValueCheck for the pattern of a check.
void check_pattern_operand(std::string_view pattern, const Call& call);
// Clips `pattern` and quotes it as a script would, for a message.
std::string quote_pattern(std::string_view pattern);
// Returns "for 'PATTERN'", for a message.
std::string describe_pattern(std::string_view pattern);

}  // namespace cliscript::commands
