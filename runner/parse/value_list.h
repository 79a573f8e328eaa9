#pragma once

// The values of one variable, in an `each=` directive or a `foreach` line: VAR=A,B or VAR:GLOB.

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "parse/words.h"

namespace cliscript::parse {

// The limit on the cases of a script, and on the values of a list.
constexpr std::size_t kMaxValueCount = 100'000;

// Exactly one of `glob` and `items` is empty.
struct ValueList {
  std::string variable;
  std::vector<Fragment> glob{};
  std::vector<Word> items{};  // Split at the unquoted commas.
};

// `keyword` is "each=" or "foreach ", for messages. Throws InputError.
ValueList parse_value_list(const Word& word, std::string_view keyword);

// The text of each item, with each range such as {1..50} replaced by its numbers. Throws InputError for an
// invalid range, for an item that is empty without quotes, and past kMaxValueCount.
std::vector<std::string> expand_items(const ValueList& list,
                                      const std::function<std::string(const Word&)>& expand_word);

}  // namespace cliscript::parse
