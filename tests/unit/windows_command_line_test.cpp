#include <gtest/gtest.h>

#include "os/process.h"
#include "os/windows/command_line.h"
#include "random_text.h"
#include "supervisor_fixture.h"

namespace cliscript::os {
namespace {

using namespace std::string_literals;
using Arguments = std::vector<std::string>;

Arguments generate_arguments(RandomText& random, std::size_t count) {
  Arguments arguments(count);
  for (auto& argument : arguments) {
    argument = random.text(
        {"\\", "\\", "\"", "\"", " ", "\t", "\n", "\r", "a", "'", "*", "?", "%", "^", "&", "é", "日", "🙂"},
        7);
  }
  return arguments;
}

TEST(WindowsCommandLine, RoundTripsThroughTheSystemsParser) {
  RandomText random(1);
  for (int round = 0; round < 5000; ++round) {
    Arguments command = generate_arguments(random, random.below(6));
    command.insert(command.begin(), R"(C:\Program Files\tool.exe)");
    ASSERT_EQ(split_command_line(build_command_line(command).line), command);
  }
}

using WindowsArguments = SupervisorTest;

TEST_F(WindowsArguments, RoundTripThroughARealProgram) {
  RandomText random(2);
  for (int round = 0; round < 10; ++round) {
    SpawnOptions options = make_probe_options({"args"});
    std::string expected;
    for (const auto& argument : generate_arguments(random, 300)) {
      options.command.push_back(argument);
      expected += '<' + argument + ">\n";
    }
    ASSERT_EQ(run_pipeline({.stages = {options}})->out->view(), expected);
  }
}

TEST(WindowsCommandLine, RejectsInvalidUtf8AndNul) {
  EXPECT_THROW(build_command_line({"tool.exe", "\xff"}), ProcessError);
  EXPECT_THROW(build_command_line({"tool.exe", "a\0b"s}), ProcessError);
  EXPECT_THROW(build_environment_block({"NAME=\xff"}), ProcessError);
}

TEST(WindowsCommandLine, RunsABatchFileThroughCmdWithItsArgumentsQuoted) {
  const CommandLine command_line = build_command_line({"C:/a b/run.CMD", "-x", "a&b", ""});
  EXPECT_TRUE(command_line.program.ends_with(L"\\cmd.exe"));
  EXPECT_TRUE(command_line.line.ends_with(LR"( /c ""C:\a b\run.CMD" -x "a&b" """)"));
}

TEST(WindowsCommandLine, RejectsCmdMetacharacters) {
  for (const char* program : {"run.bat", "run.cmd", "run.BAT. ."}) {
    for (const char* argument : {"%PATH%", "\"&calc", "a\nb", "a\rb"}) {
      EXPECT_THROW(build_command_line({program, argument}), ProcessError) << program << ' ' << argument;
    }
  }
}

TEST(WindowsEnvironment, IsSortedByNameWithoutCase) {
  EXPECT_EQ(build_environment_block({"b=1", "A1=2", "C=3", "a=4"}), L"a=4\0A1=2\0b=1\0C=3\0\0"s);
}

}  // namespace
}  // namespace cliscript::os
