#include "text/numbers.h"

#include <gtest/gtest.h>

#include <format>

#include "random_text.h"
#include "text/pcre.h"

namespace cliscript::text {
namespace {

constexpr Tolerance kPercent{.relative = 0.01};

TEST(Tolerance, EitherBoundSufficesAndIsInclusive) {
  EXPECT_TRUE(kPercent.allows_literal("100", "101"));
  EXPECT_TRUE(kPercent.allows_literal("-1e2", "-99.0"));
  EXPECT_FALSE(kPercent.allows_literal("100", "101.001"));
  EXPECT_FALSE(kPercent.allows_literal("0", "1e-30"));
  constexpr Tolerance kBoth{.relative = 0.01, .absolute = 0.1};
  EXPECT_TRUE(kBoth.allows_literal("0.2", "0.3"));
  EXPECT_TRUE(kBoth.allows_literal("1000", "1010"));
  EXPECT_FALSE(kBoth.allows_literal("0.2", "0.31"));
}

TEST(Tolerance, NanAndInfinityEqualOnlyThemselves) {
  constexpr Tolerance kWide{.relative = 1e300, .absolute = 1e300};
  EXPECT_TRUE(kWide.allows_line("nan inf", "-NaN Infinity"));
  for (const auto& [expected, actual] :
       std::initializer_list<std::pair<const char*, const char*>>{{"nan", "1"},
                                                                  {"1", "nan"},
                                                                  {"inf", "-inf"},
                                                                  {"inf", "1e308"},
                                                                  {"1", "inf"},
                                                                  {"1e99999", "2e99999"}})
    EXPECT_FALSE(kWide.allows_line(expected, actual)) << expected << ' ' << actual;
}

TEST(Tolerance, AllButNumbersIsExact) {
  EXPECT_TRUE(kPercent.allows_line("t=1.000s, [.5,-2e3]\n", "t=1.004s, [0.5,-2001]\n"));
  for (const auto& [expected, actual] :
       std::initializer_list<std::pair<const char*, const char*>>{{"1 s", "1  s"},
                                                                  {"1 s", "1 m"},
                                                                  {"1", "1 2"},
                                                                  {"1 2", "1"},
                                                                  {"1", "-1"},
                                                                  {"x1000", "x1001"},
                                                                  {"v1.2.300", "v1.2.301"},
                                                                  {"0x1000", "0x1001"},
                                                                  {"info", "INFo"}})
    EXPECT_FALSE(kPercent.allows_line(expected, actual)) << expected << ' ' << actual;
}

TEST(Tolerance, VersionsAndIdentifiersAreText) {
  EXPECT_FALSE(kPercent.allows_line("4.10.1", "4.1.1"));
  EXPECT_FALSE(kPercent.allows_line("10.1.0.1", "10.100.0.1"));
  EXPECT_FALSE(kPercent.allows_line("1234ab5", "1235ab5"));
  EXPECT_FALSE(kPercent.allows_line("1..5", "1..50"));
  EXPECT_TRUE(kPercent.allows_line("1000ms, 4.10.", "1001ms, 4.1."));
}

TEST(Tolerance, LongIntegersAreNotRounded) {
  const std::string digits(40, '7');
  EXPECT_FALSE(Tolerance{.absolute = 0.5}.allows_literal(digits + "1", digits + "2"));
  EXPECT_TRUE(kPercent.allows_literal(digits + "1", digits + "2"));
}

TEST(Tolerance, ALineAllowsItselfAndThePatternMatchesEachNumber) {
  RandomText random(1);
  Pcre pattern(std::format("\\G{}", kNumberPattern), Pcre::Mode::interpreted, false);
  for (int round = 0; round < 5000; ++round) {
    const std::string line = random.text({"1", "0", ".", "e", "-", "+", " ", "x", "nan", "Inf", "inity"}, 8);
    ASSERT_TRUE(Tolerance().allows_line(line, line)) << line;
    const std::size_t offset = random.below(line.size() + 1);
    const bool is_match =
        pattern.match(line, offset, false, {.steps = 1000, .bytes = 1U << 20U}) == Pcre::Result::match;
    ASSERT_EQ(is_match ? pattern.get_span(0).end - offset : 0, get_number_length(line, offset))
        << line << " at " << offset;
  }
}

}  // namespace
}  // namespace cliscript::text
