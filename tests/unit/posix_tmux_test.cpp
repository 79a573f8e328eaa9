// Compares Screen with tmux on seeded random sequences of the controls that docs/dialogue.md lists. The
// generator avoids the differences that the manual documents.
#include <gtest/gtest.h>

#include <cstdlib>
#include <format>
#include <fstream>

#include "base/strings.h"
#include "os/file_trees.h"
#include "random_text.h"
#include "scratch_directory.h"
#include "terminal/screen.h"

namespace cliscript::terminal {
namespace {

constexpr os::TerminalSize kTmuxSize{.columns = 20, .rows = 6};
constexpr int kTmuxRoundCount = 120;

// Runs in the pane. The status query makes it wait until tmux has drawn the input.
constexpr std::string_view kPaneScript = R"(stty raw -echo
for input in *.in; do
  printf '\033[?1049l\033c'; cat $input; printf '\033[5n'; head -c 4 > /dev/null
  tmux -u -S socket display -p 'row #{e|+:#{cursor_y},1}, column #{e|+:#{cursor_x},1}' \; capture-pane -p -e > $input.out
done
tmux -S socket wait-for -S done
read unused
)";

std::string make_tmux_control(RandomText& random) {
  const std::size_t count = random.below(5);
  const std::size_t top = 1 + random.below(6);
  const std::size_t column = 1 + random.below(9);
  switch (random.below(11)) {
    case 0:
      return std::format("\x1B[{};{}H", random.below(8), random.below(23));
    case 1:
      return std::format("\x1B[{}{}", random.coin() ? count : 99,
                         random.pick({"A", "B", "C", "D", "E", "F", "G", "d"}));
    case 2:
      return std::format("\x1B[{}{}", random.below(3), random.pick({"K", "K", "J"}));
    case 3:
      return std::format("\x1B[{}G\x1B[{}{}", column, count, random.pick({"@", "P", "X"}));
    case 4:
      return std::format("\x1B[{}{}", count, random.pick({"S", "T"}));
    case 5:
      return std::format("\x1B[{};{}r", top, 1 + random.below(7));
    case 6:
      return std::format("\x1B[2;5r\x1B[{}H\x1B[{}{}", 2 + random.below(4), count, random.pick({"L", "M"}));
    case 7:
      return random.pick({"\r", "\n", "\r\n", "\t", "\x1BM", "\033D", "\033E", "\x1B[Z", "\x1B[3G\b"});
    case 8:
      return random.pick({"\0337", "\0338", "\x1B[s", "\x1B[u"});
    case 9:
      return std::format("\x1B[{}G\x1B[{}m{}\x1B[m", column,
                         random.pick({"1", "3;4", "7;9", "31;42", "95;104", "38;5;208", "48;2;1;2;3"}),
                         random.pick({"ab", "é", "x\x1B[3b", "a\x1B[22;39mb"}));
    default:
      return random.text({"text", "é", "0123456789", " "}, 6) + std::format("\x1B[{}G", column);
  }
}

std::string make_tmux_input(RandomText& random) {
  // tmux 3.3 leaves half of a wide character after an erasure, so those are only overwritten.
  if (random.below(8) == 0)
    return random.text({"日本\r", "\x1B[2G日\r", "\x1B[3Gx", "\x1B[2Gé", "\r\n", "\x1B[20G本"}, 12) + "\r";
  std::string input = "\0337";
  for (std::size_t count = random.below(40); count > 0; --count) input += make_tmux_control(random);
  if (random.below(4) == 0)
    input += "\x1B[?1049h\0337" + make_tmux_control(random) + random.pick({"", "\x1B[?1049l"});
  return input;
}

// NOLINTBEGIN(bugprone-command-processor): the shell drives tmux
TEST(Screen, EqualsTmuxOnRandomControls) {
  if (std::system("tmux -V > /dev/null 2>&1") != 0) GTEST_SKIP() << "tmux is not installed";
  const ScratchDirectory directory;
  RandomText random(1);
  std::vector<std::string> inputs;
  for (int round = 0; round < kTmuxRoundCount; ++round)
    std::ofstream(directory / std::format("{}.in", round)) << inputs.emplace_back(make_tmux_input(random));
  std::ofstream(directory / "pane.sh") << kPaneScript;
  std::ofstream(directory / "tmux.conf") << "set -g status off\nset -g default-shell /bin/sh\n";
  const std::string command = std::format(
      "cd '{}' && export LC_ALL=C.UTF-8 && tmux -u -S socket -f tmux.conf new-session -d -x {} -y {} 'sh "
      "pane.sh' "
      "\\; wait-for done && tmux -S socket kill-server",
      replace_all(directory / ".", "'", R"('\'')"), kTmuxSize.columns, kTmuxSize.rows);
  ASSERT_EQ(std::system(command.c_str()), 0);
  // NOLINTEND(bugprone-command-processor)

  for (std::size_t round = 0; round < inputs.size(); ++round) {
    const os::Bytes capture = os::read_file(directory / std::format("{}.in.out", round));
    std::string_view rows = capture.view();
    const std::string expected_cursor = std::format("{}\n", take_line(rows));
    // The capture is text with colour sequences, so drawing it involves none of the other controls.
    Screen expected({.columns = 99, .rows = 99}, 0);
    expected.feed(replace_all(rows, "\n", "\r\n"));
    Screen actual(kTmuxSize, 0);
    actual.feed(inputs[round]);
    EXPECT_EQ(actual.format_view(View::cursor) + actual.format_view(View::styles),
              expected_cursor + expected.format_view(View::styles))
        << testing::PrintToString(inputs[round]);
  }
}

}  // namespace
}  // namespace cliscript::terminal
