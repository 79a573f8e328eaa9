#include "update/rewrite.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "base/strings.h"
#include "random_text.h"

namespace cliscript::update {
namespace {

constexpr golden::Syntax kPattern{.pattern = true};
constexpr golden::Syntax kTranscript{.transcript = true};

class RewriteTest : public testing::Test {
 protected:
  golden::Comparison make_comparison(const std::string& golden, const std::string& output,
                                     const golden::Syntax& syntax) {
    return {{"output", os::Content::from_bytes(os::share_bytes(output))},
            {"expected", os::Content::from_bytes(os::share_bytes(golden)), {.syntax = syntax}},
            {variables_, secrets_, check_cancellation_}};
  }

  // Returns nullopt if the update is rejected.
  std::optional<std::string> update_golden(const std::string& golden, const std::string& output,
                                           const golden::Syntax& syntax = kTranscript) {
    golden::Comparison stale = make_comparison(golden, output, syntax);
    try {
      return rewrite_golden(stale, {}, {.names = {"WORK"}, .captured = captured_}).text;
    } catch (const UpdateError&) {
      return std::nullopt;
    }
  }

  Variables variables_;
  text::Secrets secrets_;
  CancellationCheck check_cancellation_ = [] {};
  CapturedValues captured_;
};

// A line of output, and how the old golden treats it.
struct Line {
  enum class Check { none, exact, wildcard, anything };
  std::string words;
  std::string value;
  Check check = Check::none;
  bool has_noise = false;
};

// A golden for one output, and the output after the program has changed.
class Scenario {
 public:
  Scenario(RandomText& random, const golden::Syntax& syntax) : random_(random) {
    const std::string wildcard = syntax.pattern ? "{{\\d+}}" : "[..]";
    for (std::size_t count = 1 + random.below(8); count > 0; --count) {
      Line line = make_line();
      if (random.below(3) == 0) {
        if (!golden.ends_with("...\n")) golden += "...\n";
      } else if (random.below(12) == 0) {
        line.check = Line::Check::anything;
        golden += syntax.pattern ? "{{.*}}\n" : "[..]\n";
      } else {
        line.check = line.has_noise ? Line::Check::wildcard : Line::Check::exact;
        golden += line.words + line.value + (line.has_noise ? " in " + wildcard + "ms\n" : "\n");
      }
      if (random.below(8) == 0) lines.push_back(make_line());
      if (random.below(4) == 0) line.value = make_value();
      if (random.below(12) > 0) lines.push_back(line);
    }
  }

  [[nodiscard]] std::string format_output(const Line* mutated = nullptr) const {
    std::string text;
    for (const Line& line : lines)
      text += line.words + (&line == mutated ? "0" : line.value) + (line.has_noise ? " in 7ms\n" : "\n");
    return text;
  }

  std::string golden;
  std::vector<Line> lines;

 private:
  std::string make_value() { return std::to_string(last_value_ += 1 + random_.below(9)); }

  // No two lines have the same prefix, which would make the pairing ambiguous.
  Line make_line() {
    const auto topic = std::next(topics_.begin(), static_cast<std::ptrdiff_t>(random_.below(topics_.size())));
    Line line{.words = *topic + random_.pick({": ", " = ", " "}),
              .value = make_value(),
              .has_noise = random_.below(4) == 0};
    topics_.erase(topic);
    return line;
  }

  RandomText& random_;
  std::size_t last_value_ = 10;
  std::vector<std::string> topics_{"tests passed", "tests failed",  "checksum",   "result",
                                   "files read",   "files written", "warnings",   "errors",
                                   "version",      "size",          "loaded",     "skipped",
                                   "total",        "exit code",     "cache hits", "threads"};
};

TEST_F(RewriteTest, PreservesEveryCheck) {
  RandomText random(16);
  std::size_t accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    const golden::Syntax syntax = random.coin() ? kPattern : kTranscript;
    const Scenario scenario(random, syntax);
    if (make_comparison(scenario.golden, scenario.format_output(), syntax).is_match()) continue;
    const auto rewritten = update_golden(scenario.golden, scenario.format_output(), syntax);
    SCOPED_TRACE(scenario.golden + "for the output\n" + scenario.format_output() + "became\n" +
                 rewritten.value_or("an error"));
    ASSERT_TRUE(rewritten || scenario.golden.contains("..."));
    if (!rewritten) continue;
    ++accepted;
    ASSERT_TRUE(make_comparison(*rewritten, scenario.format_output(), syntax).is_match());
    for (const Line& line : scenario.lines) {
      if (line.check == Line::Check::none || line.check == Line::Check::anything) continue;
      EXPECT_FALSE(make_comparison(*rewritten, scenario.format_output(&line), syntax).is_match())
          << line.words;
    }
  }
  EXPECT_GT(accepted, 1200U);
}

TEST_F(RewriteTest, ReplacesLineBesideGapWithSimilarLine) {
  EXPECT_EQ(update_golden("...\n42 tests passed\n...\n", "tool 1.0\n50 tests passed\nbye\n"),
            "...\n50 tests passed\n...\n");
  EXPECT_EQ(update_golden("...\nresult: 42\nchecksum: aaa\n...\n", "x\nresult: 42\nnew\nchecksum: bbb\nx\n"),
            "...\nresult: 42\nnew\nchecksum: bbb\n...\n");
  EXPECT_EQ(update_golden("start\nold\n...\n", "start\nnew\n"), "start\nnew\n...\n");
  EXPECT_EQ(update_golden("start\n...\nold\nend\n", "begin\n"), std::nullopt);
}

TEST_F(RewriteTest, RejectsLineThatGapCouldHide) {
  EXPECT_EQ(update_golden("...\nresult: 42\n...\n", ""), std::nullopt);
  EXPECT_EQ(update_golden("...\nresult: 42\n...\n", "one\ntwo\n"), std::nullopt);
  EXPECT_EQ(update_golden("...\nresult: 42\n...\n", "result: 43\nresult: 44\n"), std::nullopt);
  EXPECT_EQ(update_golden("a\nresult: 42\nb\n...\n", "a\nb\nresult: 43\n"), std::nullopt);
  EXPECT_EQ(update_golden("...\n{\nv: 1\n}\n...\n", "{\nv: 2\n}\n{\nv: 3\n}\n"), std::nullopt);
}

TEST_F(RewriteTest, ThousandsOfGapsAreNotAmbiguous) {
  const auto make_steps = [](const std::string& between, const std::string& result) {
    std::string text;
    for (int step = 0; step < 3000; ++step) {
      const std::string number = "step" + std::to_string(step);
      text.append("begin ").append(number).append("\nthe result is ").append(result).append("\n");
      text += step % 2 == 0 ? between : ("end " + number + "\n").append(between);
    }
    return text;
  };
  EXPECT_EQ(update_golden(make_steps("...\n", "41"), make_steps("noise\nmore noise\n", "42")),
            make_steps("...\n", "42"));
  EXPECT_EQ(update_golden(make_steps("...\n", "41"), make_steps("the result is 43\n", "42")), std::nullopt);
}

TEST_F(RewriteTest, PreservesWildcardPosition) {
  EXPECT_EQ(update_golden("added backup as [..]\n", "created backup as 7f\n"), "created backup as [..]\n");
  EXPECT_EQ(update_golden("x = 1, y = [..]\n", "x = 2, y = 7\n"), "x = 2, y = [..]\n");
  EXPECT_EQ(update_golden("a = 1\nb = [..] s\n", "a = 2 s\nb = 7 s!\n"), "a = 2 s\nb = [..] s!\n");
  EXPECT_EQ(update_golden("Usage: tool[EXE] FILE\n", "Usage: tool [-v] FILE\n"),
            "Usage: tool[EXE] [-v] FILE\n");
  EXPECT_EQ(update_golden("a {{\\d}} b\n", "a {1} c\n", kPattern), "a {1} c\n");
  EXPECT_EQ(update_golden("{ {{\\d}} }\n", "{ 1}\n", kPattern), "{ {{\\d}}{{\\}}}\n");
}

TEST_F(RewriteTest, KeepsWildcardLineOnlyBetweenSameNeighbours) {
  EXPECT_EQ(update_golden("a\n[..]\nb\nold\n", "a\nnoise\nb\nnew\n"), "a\n[..]\nb\nnew\n");
  EXPECT_EQ(update_golden("old\n[..]\n", "new\nnoise\n"), "new\nnoise\n");
  EXPECT_EQ(update_golden("version 1\n[..]\n", "Error\n"), "Error\n");
  EXPECT_EQ(update_golden("a\n{{.*}}\n{{.*}}\nold\n", "a\nx\ny\n", kPattern), "a\nx\ny\n");
}

TEST_F(RewriteTest, RejectsDroppingMistypedCommand) {
  EXPECT_EQ(update_golden("a\n$echo b\nb\n", "a\n"), std::nullopt);
  EXPECT_EQ(update_golden("a\n $ echo b\nb\n", "c\n"), std::nullopt);
  EXPECT_EQ(update_golden("$5\n", "free\n"), "free\n");
  EXPECT_EQ(update_golden("$PATH is unset\n", "$PATH is empty\n"), "$PATH is empty\n");
}

TEST_F(RewriteTest, WritesSecretByNameOrRejects) {
  variables_.set("TOKEN", "secret-12345");
  secrets_.add("TOKEN", "secret-12345");
  EXPECT_EQ(update_golden("", "is secret-12345\n"), "is [$TOKEN]\n");
  EXPECT_EQ(update_golden("was secret-{{\\d+}}\n", "is secret-12345\n", kPattern), "is $TOKEN\n");
  variables_.unset("TOKEN");
  EXPECT_EQ(update_golden("", "is secret-12345\n"), std::nullopt);
}

TEST_F(RewriteTest, OnWindowsASlashStandsForABackslash) {
  variables_.set("WORK", "C:\\work");
  const golden::Syntax windows{.transcript = true, .forward_slashes = true};
  EXPECT_TRUE(make_comparison("[ROOT]/a/[..]\n", "C:\\work\\a\\b\n", windows).is_match());
  EXPECT_FALSE(make_comparison("[ROOT]/a/[..]\n", "C:\\work\\a\\b\n", kTranscript).is_match());
  EXPECT_EQ(update_golden("", "in C:\\work\\a\n", windows), "in [ROOT]/a\n");
}

}  // namespace
}  // namespace cliscript::update
