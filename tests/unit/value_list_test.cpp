#include "parse/value_list.h"

#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <vector>

#include "input_errors.h"

namespace cliscript::parse {
namespace {

using Values = std::vector<std::string>;

Values parse_values(std::string_view source) {
  return expand_items(parse_value_list(split_words(source).front(), "each="), &Word::get_text);
}

TEST(ValueList, SplitsAtUnquotedCommas) {
  EXPECT_EQ(parse_values("N='1,2',3,a','b,''"), (Values{"1,2", "3", "a,b", ""}));
  EXPECT_EQ(parse_values("'N=a b',${X:-c,d}"), (Values{"a b", "${X:-c,d}"}));
}

TEST(ValueList, AcceptsQuotedShellSyntax) {
  EXPECT_EQ(parse_values("N='{a,b}','{','*'.log,${X:-*}"), (Values{"{a,b}", "{", "*.log", "${X:-*}"}));
}

TEST(ValueList, ExpandsOnlyAWholeUnquotedRange) {
  EXPECT_EQ(parse_values("N={1..3},9,{1..-1},{7..7}"), (Values{"1", "2", "3", "9", "1", "0", "-1", "7"}));
  EXPECT_EQ(parse_values("N={08..10}"), (Values{"08", "09", "10"}));
  EXPECT_EQ(parse_values("N='{1..3}',x{1..3},1..3,{}"), (Values{"{1..3}", "x{1..3}", "1..3", "{}"}));
  EXPECT_EQ(parse_values("N='1..3'"), Values{"1..3"});
  EXPECT_EQ(parse_values("N={9223372036854775806..9223372036854775807}").back(), "9223372036854775807");
  EXPECT_EQ(parse_values("N={1..100000}").size(), kMaxValueCount);
}

TEST(ValueList, RejectsInvalidItems) {
  const auto is_rejected = [](std::string_view source, const std::string& message) {
    return throws_input_error([&] { parse_values(source); }, message, 0);
  };
  for (const auto* source : {"N={a,b}", "N=x.{c,h}", "N=a,b}", "N={${X},b}", "N={a'}'"})
    EXPECT_TRUE(is_rejected(source, "write each=N=A,B without braces")) << source;
  EXPECT_TRUE(is_rejected("N=a,*.log", "write each=N:*.log for files"));
  EXPECT_TRUE(is_rejected("N=1..50", "write {1..50}"));
  for (const auto* source : {"N={a..z}", "N={1..9..2}", "N={1..}", "N={1..99999999999999999999}"})
    EXPECT_TRUE(is_rejected(source, "is not a range of two integers")) << source;
  for (const auto* source :
       {"N={0..100000}", "N={1..100000},x", "N={-9223372036854775808..9223372036854775807}"})
    EXPECT_TRUE(is_rejected(source, "over 100,000 values")) << source;
  for (const auto* source : {"N=a,", "N=,a", "N=a,,b"})
    EXPECT_TRUE(is_rejected(source, "empty item")) << source;
}

}  // namespace
}  // namespace cliscript::parse
