#include "text/diff.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "base/strings.h"
#include "random_text.h"
#include "text/align.h"

namespace cliscript::text {
namespace {

std::string apply(std::string_view expected, std::string_view hunks) {
  const Lines old = split_lines(expected);
  std::string result;
  std::size_t next = 0;
  for (const auto line : split_lines(hunks)) {
    if (line.starts_with("@@")) {
      const bool is_empty = line.contains(",0 +");
      const std::size_t start = std::stoul(std::string(line.substr(4))) - (is_empty ? 0 : 1);
      while (next < start) result += old.at(next++);
      continue;
    }
    if (!line.starts_with('+')) {
      EXPECT_EQ(line.substr(1), old.at(next++));
    }
    if (!line.starts_with('-')) result += line.substr(1);
  }
  while (next < old.size()) result += old[next++];
  return result;
}

TEST(Diff, AppliedToTheExpectedTextGivesTheActual) {
  RandomText random(4);
  for (int round = 0; round < 3000; ++round) {
    const auto lines = [&random] {
      return random.text({"a\n", "b\n", "c\n", "d\nd\nd\nd\nd\nd\nd\nd\n"}, 8);
    };
    const std::string expected = lines();
    const std::string actual = lines();
    const Diff result = compute_diff(expected, actual, random.below(4));
    if (result.hunks.contains("[...")) continue;
    ASSERT_EQ(result.hunks.empty(), expected == actual);
    ASSERT_EQ(text::apply(expected, result.hunks), actual) << result.hunks;
  }
}

std::size_t get_lcs_length(const std::string& a, const std::string& b) {
  std::vector<std::vector<std::size_t>> best(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t j = 0; j < b.size(); ++j) {
      best[i + 1][j + 1] = a[i] == b[j] ? best[i][j] + 1 : std::max(best[i][j + 1], best[i + 1][j]);
    }
  }
  return best.back().back();
}

TEST(Align, WalksBothSidesAndIsMinimalForFewEdits) {
  RandomText random(5);
  for (int round = 0; round < 500; ++round) {
    const std::size_t max_count = round % 25 == 0 ? 900 : 30;
    const std::string a = random.text({"a", "b", "c"}, max_count);
    const std::string b = random.text({"a", "b", "c", "d"}, max_count);
    const auto steps = align_sequences(
        a.size(), b.size(), [&](std::size_t l, std::size_t r) { return a.at(l) == b.at(r); }, 9999);
    std::size_t left = 0;
    std::size_t right = 0;
    for (const AlignmentStep step : steps) {
      ASSERT_TRUE(step != AlignmentStep::both || a.at(left) == b.at(right));
      left += step == AlignmentStep::right ? 0 : 1;
      right += step == AlignmentStep::left ? 0 : 1;
    }
    ASSERT_EQ(std::pair(left, right), std::pair(a.size(), b.size()));
    ASSERT_TRUE(max_count > 30 || a.size() + b.size() - steps.size() == get_lcs_length(a, b));
  }
}

TEST(Diff, ShowsInvisibleDifferences) {
  EXPECT_EQ(compute_diff("a\n", "a\r\n").hunks, "@@ -1,1 +1,1 @@\n-a\n+a\\r\n");
  EXPECT_EQ(compute_diff("a\n", "a \n").hunks, "@@ -1,1 +1,1 @@\n-a\n+a (trailing space)\n");
  EXPECT_EQ(compute_diff("a\n", "a\n\n").hunks, "@@ -1,1 +1,2 @@\n a\n+(blank line)\n");
  EXPECT_EQ(compute_diff("a\n", "a").hunks, "@@ -1,1 +1,1 @@\n-a\n+a\n\\ No newline at end of file\n");
  EXPECT_EQ(compute_diff("a b\n",
                         "a\xC2\xA0"
                         "b\n")
                .hunks,
            "@@ -1,1 +1,1 @@\n-a b\n+a\\u00a0b\n");
  EXPECT_EQ(compute_diff("a\n", "a\r\n").invisible_difference, "a carriage return");
  EXPECT_EQ(compute_diff("a\n", "b\n").invisible_difference, "");
}

TEST(Diff, IsBoundedAndFindsTheFirstDifference) {
  std::string expected;
  std::string every_line_changed;
  for (int line = 0; line < 60000; ++line) {
    expected += "line " + std::to_string(line) + "\n";
    every_line_changed += "LINE " + std::to_string(line) + "\n";
  }
  const std::string all = compute_diff(expected, every_line_changed).hunks;
  EXPECT_LT(all.size(), 20000U);
  EXPECT_TRUE(all.contains("-line 0\n") && all.contains("+LINE 0\n") && all.contains("not shown"));
  EXPECT_EQ(compute_diff(expected, replace_all(expected, "line 55555\n", "")).first_line, 55556U);
  const std::string wide(100000, 'x');
  EXPECT_TRUE(compute_diff(wide + "old" + wide, wide + "new" + wide).hunks.contains("xnewx"));
}

}  // namespace
}  // namespace cliscript::text
