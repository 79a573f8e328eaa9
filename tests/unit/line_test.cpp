#include <gtest/gtest.h>

#include "base/errors.h"
#include "core/outcome.h"
#include "core/variables.h"
#include "input_errors.h"
#include "parse/pipeline.h"
#include "parse/statement.h"
#include "random_text.h"

namespace cliscript::parse {
namespace {

using Strings = std::vector<std::string>;

Strings expand(std::string_view line) {
  Variables variables;
  variables.set("A", "one two");
  variables.set("EMPTY", "");
  variables.set("RE", "a.b$");
  Strings words;
  for (const auto& word : split_words(line)) words.push_back(variables.expand(word));
  return words;
}

TEST(Words, QuotesAndComments) {
  EXPECT_EQ(expand("a\t'b c'd 'it''s' '' x#y # gone"), (Strings{"a", "b cd", "it's", "", "x#y"}));
  EXPECT_THROW(split_words("a 'b''"), InputError);
}

TEST(Words, Expansion) {
  EXPECT_EQ(expand("$A ${A}x '$A' $$A $EMPTY a$ $. ${RE@R}"),
            (Strings{"one two", "one twox", "$A", "$A", "", "a$", "$.", R"(a\.b\$)"}));
  EXPECT_EQ(expand("${NONE:-} ${NONE:-x} ${EMPTY:-y} ${A:-z} ${NONE:-$RE}"),
            (Strings{"", "x", "y", "one two", "a.b$"}));
  for (const char* invalid : {"$NONE", "${NONE}", "${A", "${}", "$1"})
    EXPECT_THROW(expand(invalid), Abort) << invalid;
}

TEST(Words, ASuffixIsRemovedOnlyIfPresent) {
  EXPECT_EQ(expand("${A%two}x ${RE%$} ${A%}"), (Strings{"one x", "a.b", "one two"}));
  EXPECT_THROW(expand("${A%one}"), Abort);
  EXPECT_THROW(expand("${A%*}"), Abort);
}

TEST(Words, AStarCountsOnlyOutsideQuotesAndReferences) {
  for (const char* word : {"*", "'a b'*.c", "$A/*"})
    EXPECT_TRUE(split_words(word).front().has_star()) << word;
  for (const char* word : {"'*'", "${A:-*}", "a"}) EXPECT_FALSE(split_words(word).front().has_star()) << word;
}

TEST(Words, QuotingSurvivesARoundTrip) {
  RandomText random(3);
  for (int iteration = 0; iteration < 5000; ++iteration) {
    Strings words(random.below(5));
    std::string line;
    for (auto& word : words) {
      word = random.text({"a", "'", " ", "\t", "\r", "$A", "#", "\\", "\"", "&", "\xC3\xA9"}, 5) +
             random.bytes(1);
      std::erase(word, '\n');
      line += quote_word(word) + " ";
    }
    ASSERT_EQ(expand(line), words) << line;
  }
}

TEST(Statement, Prefixes) {
  EXPECT_THROW(parse_statement(std::string("rm ..\0x", 7)), InputError);
  const Statement statement = parse_statement("[a] [b || !c] ! exec [x] !");
  EXPECT_EQ(statement.conditions.size(), 2U);
  EXPECT_EQ(statement.prefix, Prefix::must_fail);
  EXPECT_FALSE(statement.prefix_before_condition);
  EXPECT_EQ(statement.words.size(), 3U);
  for (const char* invalid : {"!", "[a]", "! ? x", "[a x"})
    EXPECT_THROW(parse_statement(invalid), InputError) << invalid;
}

TEST(Statement, Conditions) {
  const Condition whole = parse_condition("[!(a||b)]");
  EXPECT_TRUE(whole.negated);
  EXPECT_EQ(whole.any_of.at(1).name, "b");
  const Condition part = parse_condition("[!a||b]");
  EXPECT_FALSE(part.negated);
  EXPECT_TRUE(part.any_of.at(0).negated);
  for (const char* invalid : {"[]", "[!]", "[a||]", "[()]"})
    EXPECT_THROW(parse_condition(invalid), InputError) << invalid;
}

TEST(Statement, ACommentWithoutASpaceIsRecorded) {
  EXPECT_EQ(parse_statement("exec show #12 more").unspaced_comment, "#12");
  for (const char* line : {"exec show # 12", "exec show '#12'", "exec show a#12", "exec show ## note"})
    EXPECT_EQ(parse_statement(line).unspaced_comment, "") << line;
}

TEST(Statement, JobNames) {
  EXPECT_EQ(parse_job_name("&"), "");
  EXPECT_EQ(parse_job_name("&web-1.x&"), "web-1.x");
  for (const char* word : {"&&", "&a", "a&", "&a b&"}) EXPECT_FALSE(parse_job_name(word)) << word;
}

// Each stage is its words and then its redirections, such as "sort 0<in 1>>out".
Strings format_stages(std::string_view line) {
  const auto words = split_words(line);
  Strings stages;
  for (const auto& stage : read_pipeline(words)) {
    std::string text;
    for (const auto& word : stage.words) (text += word.source) += ' ';
    for (const auto& [descriptor, file, appends] : stage.redirections) {
      text += std::to_string(descriptor) + (descriptor == 0 ? "<" : ">") + (appends ? ">" : "");
      (text += file == nullptr ? "&1" : file->source) += ' ';
    }
    stages.push_back(text.substr(0, text.size() - 1));
  }
  return stages;
}

TEST(Pipeline, SplitsAtPipesAndKeepsTheOrderOfRedirections) {
  EXPECT_EQ(format_stages("a < in x 2>&1 | b 2>> log | c > 'o t' 2> e"),
            (Strings{"a x 0<in 2>&1", "b 2>>log", "c 1>'o t' 2>e"}));
  EXPECT_EQ(format_stages("a 2>&1 >> out | b"), (Strings{"a 2>&1 1>>out", "b"}));
}

TEST(Pipeline, AnOperatorIsAWholeUnquotedWord) {
  for (const char* line : {"a '|' '>' '&&' ';' '2>&1'", "a b|c d>e $PIPE ''|", "a <Down> >=1.2 <=3 x;"})
    EXPECT_EQ(format_stages(line), Strings{line});
}

TEST(Pipeline, ASyntaxErrorSuggestsAnAlternative) {
  for (const auto& [line, advice] : std::initializer_list<std::pair<const char*, const char*>>{
           {"a && b", "a line of its own"},
           {"a ; b", "a line of its own"},
           {"a || b", "put ? before"},
           {"a >out", "write > out"},
           {"a <in", "write < in"},
           {"a 2>/dev/null", "write 2> $devnull"},
           {"a > >out", "write > out"},
           {"a > &&", "a line of its own"},
           {"a &> f", "write > FILE 2>&1"},
           {"a <<END", "in a section"},
           {"a >&2", "only 2>&1"},
           {"a |", "is empty"},
           {"| a", "is empty"},
           {"> f", "is empty"},
           {"a >", "needs a file"},
           {"a > | b", "needs a file"},
           {"a > f >> g", "output is redirected twice"},
           {"a 2> f 2>&1", "error is redirected twice"},
           {"a > f | b", "by the pipe"},
           {"a | b < f", "by the pipe"}}) {
    EXPECT_TRUE(throws_input_error([line = line] { format_stages(line); }, advice)) << line;
  }
}

TEST(Pipeline, AQuotedWordIsNeverAnOperator) {
  RandomText random(4);
  for (int iteration = 0; iteration < 3000; ++iteration) {
    const std::string line =
        "a " + quote_word(random.text({"|", "<", ">", "2", "1", "&", ";", "*", "=", "x"}, 4));
    ASSERT_EQ(format_stages(line), Strings{line});
    ASSERT_FALSE(split_words(line).back().has_star()) << line;
  }
}

}  // namespace
}  // namespace cliscript::parse
