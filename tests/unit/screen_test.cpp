#include "terminal/screen.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "base/errors.h"
#include "random_text.h"
#include "terminal/output_tokenizer.h"
#include "terminal/style.h"
#include "text/regex.h"
#include "text/utf8.h"

namespace cliscript::terminal {
namespace {

std::string render_output(std::string_view output, std::size_t scrollback = 0) {
  Screen screen({.columns = 10, .rows = 3}, scrollback);
  screen.feed(output);
  return screen.format_view(View::text);
}

std::string make_random_output(RandomText& random) {
  std::string output;
  for (std::size_t token_count = random.below(30); token_count > 0; --token_count) {
    if (random.below(3) == 0) {
      output +=
          "\x1B[" + random.pick({"", "", "?"}) +
          random.text({"0", "1", "2", "3", "4", "6", "7", "69", "1049", "9999", ";", ";", ":", " ", "'"}, 4) +
          static_cast<char>('@' + random.below(63));
    } else if (random.below(8) == 0) {
      output += "\x1B" + random.bytes(2);
    } else {
      output += random.text(
          {"ab", "\r", "\n", "\t", "\b", "日", "e\xCC\x81", "\xCC\x81", "\x1BM", "\0337", "\0338"}, 6);
      if (random.below(4) == 0) output += random.bytes(3);
    }
  }
  return output;
}

TEST(Screen, RendersOverwritesAndErasures) {
  EXPECT_EQ(render_output(""), "");
  EXPECT_EQ(render_output("10%\r\x1B[1;32mdone\x1B[m  \r\n\r\n"), "done\n");
  EXPECT_EQ(render_output("old\x1B[2J\x1B[2;3Hnew\x1B]0;title\a"), "\n  new\n");
  EXPECT_EQ(render_output("0123456789wrap"), "0123456789\nwrap\n");
  EXPECT_EQ(render_output("日本e\xCC\x81\xFF"), "日本e\xCC\x81\xEF\xBF\xBD\n");
  EXPECT_EQ(render_output("-\x1B[3b\x1B(0q\x1B(Bq"), "----─q\n");
  EXPECT_EQ(render_output("shell\x1B[?1049heditor\x1B[?1049l"), "shell\n");
}

std::string render_view(View view, std::string_view output) {
  Screen screen({.columns = 10, .rows = 3}, 100);
  screen.feed(output);
  return screen.format_view(view, {.terminal_echoes = true});
}

TEST(Screen, BlanksTheOtherHalfOfAWideCharacter) {
  EXPECT_EQ(render_output("日本\x1B[2Gx"), " x本\n");
  EXPECT_EQ(render_output("日本\rx"), "x 本\n");
  EXPECT_EQ(render_output("日本\x1B[4G\x1B[K"), "日\n");
  EXPECT_EQ(render_output("日本\r\x1B[P"), " 本\n");
  EXPECT_EQ(render_output("a1234567日\r\x1B[@"), " a1234567\n");
}

TEST(Screen, RecentEmojiAreWideWithEveryLibvterm) {
  EXPECT_EQ(render_output("😀🥰🫠\x1B[b\x1B[9Gx"), "😀🥰🫠🫠x\n");
}

TEST(Screen, SupportsSavedCursorsAndBothScreens) {
  EXPECT_EQ(render_view(View::styles, "a\x1B[1m\x1B[s\x1B[m\r\nb\x1B[uc"), "a<bold>c</>\nb\n");
  EXPECT_EQ(render_output("a\x1B[?47hb"), " b\n");
  EXPECT_EQ(render_output("a\x1B[?47hb\x1B[?47l"), "a\n");
  EXPECT_EQ(render_output("a\x1B[?1049h\x1B[3;3H\0337\x1B[?1049lb"), "ab\n");
  EXPECT_EQ(render_output("1\r\n2\r\n3\r\n4\x1B[3J", 100), "2\n3\n4\n");
  EXPECT_EQ(render_view(View::cursor, "\x1B[99999999999999999999;32766H"), "row 3, column 10\n");
}

TEST(Screen, TagsEachRunOfStyledCells) {
  const auto render = [](std::string_view output) { return render_view(View::styles, output); };
  EXPECT_EQ(render("\x1B[104;91;9;7;4;3;1ma\x1B[22;23;24;27;29;39mb"),
            "<bold,italic,underline,reverse,strike,bright-red,on-bright-blue>a</><on-bright-blue>b</>\n");
  EXPECT_EQ(render("\x1B[38;5;1ma\x1B[38:2::1:2:3mb\x1B[0;58;5;1;48:5:16mc\x1B[0;4:3md\x1B[4:0me"),
            "<red>a</><#010203>b</><on-16>c</><underline>d</>e\n");
  EXPECT_EQ(render("\x1B[0;1;1;1;1;1;1;1;38;2;1;2;3;48;2;4;5;6ma"), "<bold,#010203,on-#040506>a</>\n");
  EXPECT_EQ(render("\x1B[31ma  \r\n\x1B[7m \r\n\x1B[0;41m\x1B[9G\x1B[K\x1B[m\r\n"),
            "<red>a</>\n<reverse,red> </>\n        <on-red>  </>\n");
  EXPECT_EQ(render("<red>a</>"), "<red>a<\\/>\n");
  EXPECT_EQ(render("\x1B[>4;1m\x1B[?4ma"), "a\n");
}

TEST(Screen, ListsTheModesThatDifferFromANewTerminal) {
  constexpr std::string_view kSetAll = "\x1B[?1049;1;2004;1002h\x1B[?25l";
  EXPECT_EQ(render_view(View::modes, kSetAll),
            "alternate-screen\napplication-keys\nbracketed-paste\nhidden-cursor\nmouse\n");
  for (const char* reset : {"\x1B[?1049;1;2004;1000l\x1B[?25h", "\033c"})
    EXPECT_EQ(render_view(View::modes, std::string(kSetAll) + reset), "");
  EXPECT_EQ(Screen({}, 0).format_view(View::modes, {.terminal_is_raw = true}), "no-echo\nraw\n");
}

TEST(Screen, RestoresSavedPrivateModes) {
  EXPECT_EQ(render_view(View::modes,
                        "\x1B[?1049;1;2004;1000;25s\x1B[?1049;1;2004;1002h\x1B[?25l"
                        "\x1B[?1049;1;2004;1000;25r"),
            "");
  EXPECT_EQ(render_view(View::modes, "\x1B[?47;1000h\x1B[?47;1000s\x1B[?47;1000l\x1B[?47;1000r"),
            "alternate-screen\nmouse\n");
  EXPECT_EQ(render_view(View::modes, "\x1B[?1000h\x1B[?25l\x1B[?1000;25r"), "");
  const std::string long_line(50, 'a');
  EXPECT_EQ(render_view(View::text, "\x1B[?7s\x1B[?7l\x1B[?7r" + long_line),
            render_view(View::text, long_line));
}

TEST(Screen, GrowsToTheMaximumSize) {
  Screen screen({.columns = 2, .rows = 2}, 0);
  screen.resize({.columns = 1000, .rows = 1000});
  screen.feed("\x1B[1000;1000Hx\r\n");
  EXPECT_EQ(screen.format_view(View::text), std::string(998, '\n') + std::string(999, ' ') + "x\n");
}

TEST(Style, DifferencesNameTheCharactersAndBothStyles) {
  EXPECT_EQ(describe_style_differences("same\né <a> <red>error</> x\ntext\n",
                                       "same\né <a> <bold,red>err</>or x<on-1> </>\n<red>other</>\n"),
            (std::vector<std::string>{"row 2, characters 7 to 9: 'err' has <red>, expected <bold,red>",
                                      "row 2, characters 10 to 11: 'or' has <red>, expected no style",
                                      "row 2, characters 14 to 14: ' ' has no style, expected <on-1>"}));
}

TEST(Screen, RetainsScrollbackUpToTheLimit) {
  constexpr std::string_view kLines = "1\r\n2\r\n3\r\n4\r\n5";
  EXPECT_EQ(render_output(kLines), "3\n4\n5\n");
  EXPECT_EQ(render_output(kLines, 4), "1\n2\n3\n4\n5\n");
  EXPECT_THROW(render_output(kLines, 3), ResourceLimitError);
}

TEST(Screen, RespondsToQueries) {
  Screen screen({}, 0);
  EXPECT_EQ(screen.feed("\r\nab\x1B[6"), "");
  EXPECT_EQ(screen.feed("n"), "\x1B[2;3R");
  EXPECT_TRUE(screen.feed("\x1B[c").starts_with("\x1B[?"));
  EXPECT_EQ(screen.feed("\x1B[18t\x1B[14t"), "\x1B[8;24;80t\x1B[4;384;640t");
  EXPECT_EQ(screen.feed("\x1B]10;?;?\a"), "\x1B]10;rgb:ffff/ffff/ffff\a\x1B]11;rgb:0000/0000/0000\a");
  EXPECT_EQ(screen.feed("\x1B]4;1;?;999;?\x1B\\"), "\x1B]4;1;rgb:e0e0/0000/0000\x1B\\");
  EXPECT_EQ(screen.feed("\x1B]11;red\a\x1B[>q"), "");
}

TEST(Screen, AResizeKeepsTheCursorsLineInView) {
  Screen screen({.columns = 10, .rows = 4}, 0);
  screen.feed("1\r\n2\r\n3\r\n4");
  screen.resize({.columns = 20, .rows = 2});
  screen.feed("-and a long line");
  EXPECT_EQ(screen.format_view(View::text), "3\n4-and a long line\n");
}

TEST(Screen, KeysFollowTheProgramsMode) {
  Screen screen({}, 0);
  for (const auto& [key, bytes] :
       std::initializer_list<std::pair<const char*, const char*>>{{"Enter", "\r"},
                                                                  {"Tab", "\t"},
                                                                  {"Escape", "\x1B"},
                                                                  {"Backspace", "\x7F"},
                                                                  {"Delete", "\x1B[3~"},
                                                                  {"Space", " "},
                                                                  {"Up", "\x1B[A"},
                                                                  {"PageDown", "\x1B[6~"},
                                                                  {"F1", "\x1BOP"},
                                                                  {"F12", "\x1B[24~"},
                                                                  {"Ctrl-C", "\3"},
                                                                  {"Ctrl-d", "\4"},
                                                                  {"Alt-x", "\x1Bx"},
                                                                  {"Insert", "\x1B[2~"},
                                                                  {"Shift-Tab", "\x1B[Z"},
                                                                  {"Alt-Left", "\x1B[1;3D"},
                                                                  {"Shift-Ctrl-F1", "\x1B[1;6P"},
                                                                  {"Ctrl-Delete", "\x1B[3;5~"},
                                                                  {"Alt-Enter", "\x1B\r"},
                                                                  {"Shift-Enter", "\x1B[13;2u"},
                                                                  {"Ctrl-Alt-a", "\x1B\1"},
                                                                  {"Alt--", "\x1B-"},
                                                                  {"é", "é"}}) {
    EXPECT_EQ(screen.encode_key(key), bytes) << key;
  }
  screen.feed("\x1B[?1h");
  EXPECT_EQ(screen.encode_key("Up"), "\x1BOA");
  for (const char* invalid :
       {"", "up", "ab", "F0", "F13", "Ctrl-", "Ctrl-1", "Alt-", "\xFF", "Shift-a", "Alt-Alt-x"})
    EXPECT_THROW(screen.encode_key(invalid), InputError) << invalid;
}

TEST(Screen, SizesHaveLimits) {
  EXPECT_EQ(parse_size("100x30").columns, 100);
  EXPECT_EQ(parse_size("100x30").rows, 30);
  for (const char* invalid :
       {"", "80", "80x", "x24", "0x24", "80x1001", "80x24x1", "-80x24", "99999999999x2"})
    EXPECT_THROW(parse_size(invalid), InputError) << invalid;
}

TEST(Screen, RenderingIsIndependentOfChunkBoundaries) {
  RandomText random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string output = make_random_output(random);
    // In the last column, libvterm drops a combining mark that arrives in a later chunk than its base
    // character, so the lead bytes of combining marks are removed.
    std::erase_if(output, [](char byte) { return byte >= '\xCC' && byte <= '\xE1'; });
    Screen whole({.columns = 7, .rows = 3}, 1U << 20U);
    Screen bytewise({.columns = 7, .rows = 3}, 1U << 20U);
    std::string responses;
    for (const char& byte : output) responses += bytewise.feed({&byte, 1});
    ASSERT_EQ(whole.feed(output), responses) << testing::PrintToString(output);
    ASSERT_EQ(whole.format_view(View::styles), bytewise.format_view(View::styles))
        << testing::PrintToString(output);
  }
}

TEST(Screen, AnyBytesKeysAndResizesLeaveAValidScreen) {
  RandomText random(2);
  for (int round = 0; round < 1500; ++round) {
    Screen screen({.columns = 6, .rows = 4}, 0);
    for (int turn = 0; turn < 4; ++turn) {
      screen.feed(make_random_output(random));
      ASSERT_FALSE(screen.encode_key(random.pick({"Enter", "Up", "Home", "F5", "Alt-Left"})).empty());
      const os::TerminalSize size{2 + static_cast<int>(random.below(9)),
                                  2 + static_cast<int>(random.below(5))};
      screen.resize(size);
      const std::string text = screen.format_view(View::text);
      ASSERT_EQ(text::get_valid_prefix_length(text), text.size());
      ASSERT_LE(std::ranges::count(text, '\n'), size.rows);
    }
  }
}

// Reference for OutputTokenizer: splits the whole input with a regular expression, and brackets each
// sequence.
std::string bracket_sequences(text::Regex& token_pattern, std::string_view input) {
  const text::Subject subject(input);
  std::string tokens;
  std::size_t offset = 0;
  while (const auto match = token_pattern.find(subject, offset, [] {})) {
    const std::string token(subject.get_text().substr(match->begin, match->end - match->begin));
    offset = match->end;
    const bool is_eight_bit_control = token >= "\xC2\x80" && token <= "\xC2\x9F";
    if (!is_eight_bit_control) tokens += token.starts_with(kEscape) ? "{" + token + "}" : token;
  }
  return tokens;
}

TEST(OutputTokenizer, RandomChunksEqualTheWholeInputReference) {
  text::Regex token_pattern(
      R"(\x1B\[[ -?]*[@-~]?|\x1B[\]PX^_][^\x07\x1B]*(?:\x07|\x1B\\)?|\x1B[ -/]*[0-~]?|(?s:.))");
  RandomText random(3);
  for (int round = 0; round < 1000; ++round) {
    std::string input = make_random_output(random);
    input += random.text(
        {"\x1B]0;é", "\x1B\\", "\x1B[", ";;;;;;;", "3", "b", "m", "😀", "\xF0\x9F", "\xC2\x9B"}, 8);
    input += '\a';  // Terminates an incomplete sequence.
    OutputTokenizer tokenizer;
    std::string actual;
    for (std::size_t offset = 0, size = 0; offset < input.size(); offset += size) {
      size = 1 + random.below(7);
      tokenizer.tokenize(std::string_view(input).substr(offset, size), [&actual](std::string_view token) {
        actual +=
            token.starts_with(kEscape) ? "{" + text::replace_invalid_utf8(token) + "}" : std::string(token);
      });
    }
    ASSERT_EQ(actual, bracket_sequences(token_pattern, input)) << testing::PrintToString(input);
  }
}

}  // namespace
}  // namespace cliscript::terminal
