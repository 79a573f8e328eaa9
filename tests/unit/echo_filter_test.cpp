#include "terminal/echo_filter.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "random_text.h"

namespace cliscript::terminal {
namespace {

constexpr os::InputState kEchoing{.is_open = true, .terminal_echoes = true};
constexpr os::InputState kRaw{.is_open = true, .terminal_is_raw = true};
constexpr os::InputState kPassword{.is_open = true};

// The script sends the `sent` lines in `state`, and then the terminal emits `output`.
struct Turn {
  std::vector<std::string> sent;
  os::InputState state;
  std::string output;
  std::string line_end = "\r";
};

std::string filter_turns(const std::vector<Turn>& turns, const std::function<std::size_t()>& get_chunk_size) {
  EchoFilter filter;
  std::string output;
  std::string actual;
  const auto append_output = [&actual](std::string_view chunk) { actual += chunk; };
  for (const auto& turn : turns) {
    for (const auto& line : turn.sent) filter.record_input(line + turn.line_end, output, turn.state);
    for (std::size_t offset = 0, size = 0; offset < turn.output.size(); offset += size) {
      size = get_chunk_size();
      filter.filter(output += turn.output.substr(offset, size), false, append_output,
                    [](std::string_view /*echo*/) {});
    }
  }
  filter.filter(output, true, append_output, [](std::string_view /*echo*/) {});
  return actual;
}

// The result must be independent of chunk boundaries.
void expect_filtered_output(const std::vector<Turn>& turns, std::string_view expected) {
  EXPECT_EQ(filter_turns(turns, [] { return std::size_t{1} << 20U; }), expected);
  EXPECT_EQ(filter_turns(turns, [] { return std::size_t{1}; }), expected) << "a byte at a time";
  RandomText random(1);
  for (int round = 0; round < 50; ++round)
    ASSERT_EQ(filter_turns(turns, [&] { return 1 + random.below(7); }), expected);
}

TEST(EchoFilter, DropsTheTerminalsEchoButNotAReplyThatRepeatsIt) {
  expect_filtered_output({{{}, {}, "hi\r\n> "}, {{"hi"}, kEchoing, "hi\r\nhi\r\n> "}}, "hi\r\n> hi\r\n> ");
}

TEST(EchoFilter, FindsAnEchoAfterPendingOutput) {
  expect_filtered_output({{{"one", "two"}, kEchoing, "banner\r\n> one\r\ntwo\r\nheard one\r\n"}},
                         "banner\r\n> heard one\r\n");
}

TEST(EchoFilter, DropsAnEchoInCaretNotation) {
  expect_filtered_output({{{"a\x01\tb"}, kEchoing, "a^A\tb\r\nok\r\n"}}, "ok\r\n");
}

TEST(EchoFilter, DropsTheEchoOfKeysWithoutEnter) {
  expect_filtered_output({{{"hello"}, kEchoing, "> hello", ""}, {{""}, kEchoing, "\r\nhello\r\n"}},
                         "> hello\r\n");
  expect_filtered_output({{{"\x1B[A", "\3"}, kEchoing, "^[[A^C^C caught", ""}}, "^C caught");
}

TEST(EchoFilter, DropsTheEchoOfAnEditedLine) {
  expect_filtered_output({{{"ax\x7F", "y\x15", "ab\r"}, kEchoing, "ax\b \by\b \b\b \bab\r\nab\r\n", ""}},
                         "ab\r\n");
}

TEST(EchoFilter, SkipsEchoesThatASignalDiscarded) {
  expect_filtered_output({{{"one\rtwo\3"}, kEchoing, "^Cone\r\ntwo", ""}}, "one\r\ntwo");
}

TEST(EchoFilter, DropsNothingWhereNothingIsEchoed) {
  expect_filtered_output({{{"secret"}, kPassword, "secret\r\n"}}, "secret\r\n");
  expect_filtered_output({{{"quit"}, kRaw, "you said quit\r\nquit\r\n"}}, "you said quit\r\nquit\r\n");
  expect_filtered_output({{{"never shown"}, kEchoing, "never"}}, "never");
}

TEST(EchoFilter, DropsAnEditorEchoAndPasteModeSequences) {
  expect_filtered_output({{{}, {}, "\x1B[?2004hdb> "},
                          {{"select 42;"}, kRaw, "select 42;\r\n\x1B[?2004l\r42\r\n\x1B[?2004hdb> "}},
                         "db> 42\r\ndb> ");
}

TEST(EchoFilter, DropsAnEchoThatIsColouredWrappedOrRedrawn) {
  for (const char* echo : {"\x1B[1mab\x1B[m cd\r\n", "ab \r cd\r\n", "a \rb cd\r\n", "ab c\rcd\r\n",
                           "\r> a\x1B[K\r> ab cd\x1B[K\r\n"})
    expect_filtered_output({{{}, {}, "> "}, {{"ab cd"}, kRaw, echo + std::string("ab cd\r\n")}},
                           "> ab cd\r\n");
}

TEST(EchoFilter, DropsAnEchoThatIsRedrawnAfterEachKey) {
  const std::string prompt = "\x1B[1G\x1B[0J> ";
  const auto make_echo = [&prompt](const std::string& line) {
    std::string echo;
    for (std::size_t length = 1; length <= line.size(); ++length) echo += prompt + line.substr(0, length);
    return echo + "\r\r\n";
  };
  expect_filtered_output({{{}, {}, prompt}, {{"6*7"}, kRaw, make_echo("6*7") + "42\r\n"}}, prompt + "42\r\n");
  const std::string long_line(300, 'x');
  EXPECT_EQ(filter_turns({{{}, {}, prompt}, {{long_line}, kRaw, make_echo(long_line) + "42\r\n"}},
                         [] { return std::size_t{4096}; }),
            prompt + "42\r\n");
  expect_filtered_output(
      {{{}, {}, prompt},
       {{"one", "two"}, kRaw, make_echo("one") + "1\r\n" + prompt + make_echo("two") + "two\r\n"}},
      prompt + "1\r\n" + prompt + prompt + "two\r\n");
  expect_filtered_output({{{}, {}, prompt}, {{"j"}, kRaw, prompt + "second\r\n"}},
                         prompt + prompt + "second\r\n");
}

TEST(EchoFilter, DropsAnEditorEchoWithErasedText) {
  for (const char* echo : {"abx\b\x1B[Kc\r\n", "abx\b \bc\r\n", "abx\b\b\b   \b\b\bc\r\n"}) {
    for (const char* key : {"\x7F", "\x15", "\x17"})
      expect_filtered_output({{{}, {}, "> "}, {{"abx", key, "c\r"}, kRaw, echo + std::string("abc\r\n"), ""}},
                             "> abc\r\n");
  }
}

TEST(EchoFilter, DropsAnEchoThatIsScrolledHorizontally) {
  const std::string line = "print a rather long line";
  for (const char* echo : {"\r<r long line\r\n", "print a ra\r<a rather lo\r<r long line\r\n"})
    expect_filtered_output({{{}, {}, "> "}, {{line}, kRaw, echo + line + "\r\n"}}, "> " + line + "\r\n");
  expect_filtered_output({{{}, {}, "> "}, {{line}, kRaw, "\r<a long line>\r\n"}}, "> \r<a long line>\r\n");
}

TEST(EchoFilter, DropsBothEchoesOfALineThatWasTypedBeforeTheEditorStarted) {
  expect_filtered_output({{{"ask 42"}, kEchoing, "ask 42\r\n\x1B[?2004h> ask 42\r\n\x1B[?2004l\rask 42\r\n"}},
                         "> ask 42\r\n");
}

TEST(EchoFilter, DropsEditorEchoesOfConsecutiveLines) {
  expect_filtered_output(
      {{{}, {}, "\x1B[?2004h> "},
       {{"one", "two"}, kRaw, "one\r\n\x1B[?2004l\r1\r\n\x1B[?2004h> two\r\n\x1B[?2004l\r2\r\n"}},
      "> 1\r\n> 2\r\n");
}

TEST(EchoFilter, KeepsAReplyThatOnlyStartsLikeTheLine) {
  expect_filtered_output({{{"y"}, kRaw, "yes\r\n"}}, "yes\r\n");
  expect_filtered_output({{{}, {}, "> "}, {{"j"}, kRaw, "\r> second\r\n"}}, "> \r> second\r\n");
}

TEST(EchoFilter, DetectsAnEditorWithoutPasteModeByItsPrompt) {
  expect_filtered_output({{{}, {}, "> "}, {{"one", "two"}, kRaw, "one\r\n1\r\n> two\r\ntwo\r\n"}},
                         "> 1\r\n> two\r\n");
  expect_filtered_output(
      {{{}, {}, "> "}, {{"one"}, kRaw, "one\r\n"}, {{"two"}, kEchoing, "two\r\n1\r\n> two\r\ntwo\r\n"}},
      "> 1\r\n> two\r\n");
}

TEST(EchoFilter, DropsBothEchoesOfALineSentAsTheEditorLeavesRawMode) {
  for (const char* output : {"one\r\ntwo\r\n1\r\n> two\r\ntwo\r\n", "one\r\n1\r\ntwo\r\n> two\r\ntwo\r\n"})
    expect_filtered_output({{{}, {}, "> "}, {{"one", "two"}, kRaw, output}}, "> 1\r\n> two\r\n");
}

TEST(EchoFilter, KeepsAllOutputOfAProgramThatWasSentNothing) {
  RandomText random(2);
  for (int round = 0; round < 300; ++round) {
    const std::string output = random.text({"a", "\r", "\n", "\x1B", "[", "?2004", "\x1B[?2004", "\xFF"}, 10);
    expect_filtered_output({{{}, {}, output}}, output);
  }
}

TEST(EchoFilter, RemovesATerminalEchoAsAWholeInputSearchDoes) {
  RandomText random(3);
  const auto make_output = [&random] { return random.text({"a", "b", "é", "日", " ", "\r\n"}, 8); };
  for (int round = 0; round < 500; ++round) {
    std::vector<Turn> turns;
    std::string expected;
    for (int turn = 0; turn < 3; ++turn) {
      const std::string line = random.pick({"a", "é"}) + random.text({"a", "b", "é", "日", " "}, 3);
      const std::string echo = line + "\r\n";
      std::string output = make_output() + echo;
      output += make_output();
      turns.push_back({.sent = {line}, .state = kEchoing, .output = output});
      expected += output.erase(output.find(echo), echo.size());
    }
    ASSERT_EQ(filter_turns(turns, [&] { return 1 + random.below(7); }), expected) << "round " << round;
  }
}

TEST(EchoFilter, RemovesAnEditorEchoWithRandomColoursAndWraps) {
  RandomText random(4);
  for (int round = 0; round < 500; ++round) {
    std::string line;
    std::string echo;
    for (std::size_t count = 1 + random.below(6); count > 0; --count) {
      const std::string character = random.pick({"a", "b", "é", "日", "😀"});
      if (!line.empty()) echo += random.pick({"", "", "\x1B[1m", " \r", character + "\r"});
      line += character;
      echo += character;
    }
    const std::string reply = line + "\r\n";
    const std::vector<Turn> turns{{{}, {}, "> "}, {{line}, kRaw, (echo + "\r\n").append(reply)}};
    ASSERT_EQ(filter_turns(turns, [&] { return 1 + random.below(7); }), "> " + reply)
        << testing::PrintToString(echo);
  }
}

}  // namespace
}  // namespace cliscript::terminal
