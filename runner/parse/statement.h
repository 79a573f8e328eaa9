#pragma once

// One line of a script: its conditions, its prefix and its command.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parse/words.h"

namespace cliscript::parse {

enum class Prefix { none, must_fail, may_fail };

struct Statement {
  std::vector<Word> conditions{};  // Including their brackets.
  Prefix prefix = Prefix::none;
  bool prefix_before_condition = false;
  std::vector<Word> words{};  // The command and its arguments. A blank line or a comment has none.
  // The first word of the comment after them, if no space follows its #. It may be meant as an argument.
  std::string_view unspaced_comment{};
};

// Throws InputError.
Statement parse_statement(std::string_view line);
// The same for words that are already split. Throws InputError.
Statement make_statement(std::vector<Word> words);
Prefix parse_prefix(const Word& word);
// The job's name if the word is "&name&", and an empty one if it is "&".
std::optional<std::string> parse_job_name(std::string_view word);

// Syntax: "[!a]", "[a||!b]" or "[!(a||b)]".
struct Condition {
  struct Term {
    std::string_view name;
    bool negated = false;
  };
  std::vector<Term> any_of;
  bool negated = false;
};

// `word` is already expanded, and must outlive the result. Throws InputError.
Condition parse_condition(std::string_view word);

}  // namespace cliscript::parse
