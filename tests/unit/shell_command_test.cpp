#include "parse/shell_command.h"

#include <gtest/gtest.h>

#include "base/quoting.h"
#include "documents.h"
#include "input_errors.h"
#include "parse/pipeline.h"
#include "random_text.h"

namespace cliscript::parse {
namespace {

Strings format_statements(std::string_view command) {
  Strings statements;
  for (const auto& statement : read_shell_command(command)) statements.push_back(format_content(statement));
  return statements;
}

TEST(ShellCommand, OnlyAFewNamesAreBuiltIn) {
  EXPECT_EQ(format_statements("cd a&&echo hi && cat f > g && export A=1 B && unset A && cd"),
            (Strings{"cd a", "echo hi", "cat f > g", "env A=1", "env -u A", "cd $HOME"}));
  for (const std::string command :
       {"rm f", "stdout x", "echo -n hi", "cat", "cat -n f", "cat < f", "A=1 echo"})
    EXPECT_EQ(format_statements(command), Strings{"exec " + command});
  EXPECT_EQ(format_statements(" # only a comment"), Strings{});
}

TEST(ShellCommand, OperatorsNeedNoSpaces) {
  EXPECT_EQ(format_statements("a<in 2>&1|b 2>>log|c x2>out 2>err"),
            Strings{"exec a < in 2>&1 | b 2>> log | c x2 > out 2> err"});
  EXPECT_EQ(format_statements("a 0<in 1>>out"), Strings{"exec a < in >> out"});
}

TEST(ShellCommand, AQuotedOperatorIsText) {
  const auto statements = read_shell_command(R"(a '|' \> "&&" ";" '<in' \2\>\&1)");
  ASSERT_EQ(statements.size(), 1U);
  const auto stages = read_pipeline(statements[0].words);
  ASSERT_EQ(stages.size(), 1U);
  EXPECT_EQ(stages[0].words.size(), 8U);
}

TEST(ShellCommand, OnlyAnAssignmentBeforeTheProgramIsSafeFromGlobs) {
  const auto statements = read_shell_command("A=* < B=* C=* a D=* | E=* b");
  std::string globs;
  for (const auto& word : statements.at(0).words) globs += word.has_star() ? word.source.substr(0, 1) : "";
  EXPECT_EQ(globs, "BD");
}

TEST(ShellCommand, UnsupportedSyntaxIsRejectedByName) {
  for (const auto& [command, name] :
       std::initializer_list<std::pair<const char*, const char*>>{{"a || b", "||"},
                                                                  {"a; b", ";"},
                                                                  {"a &", "background"},
                                                                  {"(a)", "subshell"},
                                                                  {"a $(b)", "command substitution"},
                                                                  {"a \"`b`\"", "command substitution"},
                                                                  {"a <<END", "here-document"},
                                                                  {"a <(b)", "process substitution"},
                                                                  {"a >&2", ">&"},
                                                                  {"a 2>&12", "2>&"},
                                                                  {"a 3>f", "3>"},
                                                                  {"a $?", "$?"},
                                                                  {"a $$", "$$"},
                                                                  {"a ${#X}", "${#X}"},
                                                                  {"a ${X%%y}", "${X%%y}"},
                                                                  {"a ${X:=y}", "${X:=y}"},
                                                                  {"a $'x'", "$'"},
                                                                  {"a {b,c}", "brace expansion"},
                                                                  {"a ~root", "home directory"},
                                                                  {"X=1", "write export"},
                                                                  {"for x in y", "for"},
                                                                  {"a | while b", "while"},
                                                                  {"! a", "!"},
                                                                  {"cd -", "cd -"},
                                                                  {"export 'A=1'", "NAME=VALUE"},
                                                                  {"-exit=1 a", "not a program's name"},
                                                                  {"a &&", "on each side"},
                                                                  {"a |", "is empty"},
                                                                  {"a 'b", "never closed"},
                                                                  {"a \"b", "never closed"},
                                                                  {"a \\", "backslash"},
                                                                  {"a 2\\\n>f", "spans two lines"},
                                                                  {"a 2>\\\n&1", "background"}}) {
    EXPECT_TRUE(throws_input_error([command = command] { read_shell_command(command); }, name)) << command;
  }
}

TEST(ShellCommand, ContinuationDetectionAgreesWithTheParser) {
  RandomText random(1);
  for (int iteration = 0; iteration < 20000; ++iteration) {
    const std::string command = "a " + random.text({"'", "\"", "\\", "\\", " ", "#", "\n", "b"}, 8);
    const bool is_incomplete = throws_input_error([&] { read_shell_command(command); }, "");
    ASSERT_EQ(detect_continuation(command) != LineContinuation::complete, is_incomplete) << command;
  }
}

TEST(ShellCommand, QuotingSurvivesARoundTrip) {
  RandomText random(2);
  for (int iteration = 0; iteration < 3000; ++iteration) {
    std::string word =
        random.text({"'", "\"", "\\", " ", "\n", "$A", "*", "~", "=", "2", ">"}, 4) + random.bytes(1);
    std::erase(word, '\0');
    const auto statements = read_shell_command("a " + quote_for_shell(word));
    ASSERT_EQ(format_content(statements.at(0)), "exec a " + word);
    ASSERT_FALSE(statements[0].words.back().has_variables() || statements[0].words.back().has_star());
  }
}

}  // namespace
}  // namespace cliscript::parse
