#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cliscript::text {

// The unit that a pattern matches.
enum class Encoding { utf8, bytes };

// What the matchers need to know about a pattern. It is meaningful only if PCRE2 accepts `portable`.
struct PatternSyntax {
  // The pattern with a backslash before "{,3}" and "{ 1, 2 }", which are literal in Go and up to PCRE2 10.42,
  // but quantifiers in later versions.
  std::string portable;
  // No look-around, back-reference, atomic group or other construct that Go lacks.
  bool is_go_compatible = true;
  std::size_t quantifier_count = 0;
  bool has_alternatives = false;
  bool has_anchors = false;           // ^, $, \A, \z, \b or \B make a match depend on the surrounding text.
  bool has_names = false;             // At least one group is named.
  bool has_high_byte_escape = false;  // \x80 to \xff, or the same in octal.
  // The first class that lists one literal character twice, and that character; otherwise empty.
  std::string redundant_class;
  std::string repeated_character;
  // The offsets in `portable` of the parentheses of each unquantified group that has only plain text, and of
  // the brackets of each class that has only one letter or digit, or a word.
  std::vector<std::size_t> redundant_delimiters;
  // The first unquantified class of letters that are not in alphabetical order, such as "[INFO]".
  std::string word_class;
  // The offsets in `portable` of each backslash that makes an operator in a basic regular expression.
  std::vector<std::size_t> basic_escapes;
  // The first of those operators that stands where plain text is unlikely, as in a\|b, [0-9]\+ and \<a\>.
  std::string basic_operator;
  // The same pattern in the form that PCRE2's DFA matcher runs in linear time, if it can run it at all.
  std::optional<std::string> linear;
  // The pattern's literal characters, for finding the nearest match.
  std::string literal;
};

PatternSyntax analyze_pattern(std::string_view pattern, Encoding encoding);

}  // namespace cliscript::text
