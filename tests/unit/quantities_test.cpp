#include "parse/quantities.h"

#include <gtest/gtest.h>

#include <limits>

#include "base/errors.h"
#include "random_text.h"

namespace cliscript::parse {
namespace {

using namespace std::chrono_literals;

TEST(Quantities, Durations) {
  EXPECT_EQ(parse_duration("1.5"), 1500ms);
  EXPECT_EQ(parse_duration("1h2m3.5s4ms"), 3723504ms);
  EXPECT_EQ(parse_signed_duration("-1h"), -1h);
  EXPECT_EQ(format_duration(90500ms), "1m30.5s");
  for (const char* invalid : {"", "s", "1m30", "1d", "-1s", "1..2s", "1e3", "99999999999h"}) {
    EXPECT_THROW(parse_duration(invalid), InputError) << invalid;
  }
}

TEST(Quantities, Sizes) {
  EXPECT_EQ(parse_size("10M"), 10U << 20U);
  EXPECT_EQ(parse_size("1.5kib"), 1536U);
  for (const char* invalid : {"", "0", "M", "1X", "-1", "99999999999999999999G"})
    EXPECT_THROW(parse_size(invalid), InputError) << invalid;
}

TEST(Quantities, FormattingAndParsingRoundTrip) {
  RandomText random(1);
  for (int iteration = 0; iteration < 2000; ++iteration) {
    const std::uint64_t size = std::uint64_t{1 + random.below(5000)} << random.below(32);
    ASSERT_EQ(parse_size(format_size(size)), size);
    const Duration duration = 100ms * static_cast<int>(random.below(100000));
    ASSERT_EQ(parse_duration(format_duration(duration)), duration);
  }
}

TEST(Quantities, SizeRanges) {
  using Bounds = std::pair<std::uint64_t, std::uint64_t>;
  const auto parse_bounds = [](std::string_view text) {
    return Bounds(parse_size_range(text).min, parse_size_range(text).max);
  };
  EXPECT_EQ(parse_bounds("0"), Bounds(0, 0));
  EXPECT_EQ(parse_bounds("1..1.5K"), Bounds(1, 1536));
  EXPECT_EQ(parse_bounds("..4"), Bounds(0, 4));
  EXPECT_EQ(parse_bounds("1M.."), Bounds(1U << 20U, std::numeric_limits<std::uint64_t>::max()));
  for (const char* invalid : {"", "..", "2..1", "1..2..3", "1-2", "K..", "1...2", "0...5"})
    EXPECT_THROW(parse_size_range(invalid), InputError) << invalid;
}

TEST(Quantities, Timestamps) {
  const auto parse_epoch_time = [](std::string_view text) {
    return parse_timestamp(text).time_since_epoch();
  };
  EXPECT_EQ(parse_epoch_time("2020-01-02T03:04:05Z"), 1577934245s);
  EXPECT_EQ(parse_epoch_time("2020-01-02T04:34:05.25+01:30"), 1577934245s + 250ms);
  EXPECT_EQ(parse_epoch_time("1969-12-31T22:59:59-01:00"), -1s);
  EXPECT_EQ(parse_epoch_time("2024-02-29T00:00:00Z"), 1709164800s);
  for (const char* invalid : {"", "2020-01-02", "2020-01-02T03:04:05", "2023-02-29T00:00:00Z",
                              "2020-00-01T00:00:00Z", "2020-01-02T24:00:00Z", "2020-1-2T03:04:05Z",
                              "9999-01-01T00:00:00Z", "2020-01-02T03:04:05.Z", "2020-01-02T03:04:05Zx"})
    EXPECT_THROW(parse_timestamp(invalid), InputError) << invalid;
}

TEST(Quantities, MagnitudesAndIntegers) {
  EXPECT_DOUBLE_EQ(parse_magnitude("1e-6"), 0.000001);
  for (const char* invalid : {"", "-1", "nan", "inf", "1e999", "1%", "0,5"})
    EXPECT_THROW(parse_magnitude(invalid), InputError) << invalid;
  EXPECT_EQ(parse_integer("755", "a mode", 0, 0777, 8), 0755U);
  for (const char* invalid : {"", "8", "1000", "-1", "7 "})
    EXPECT_THROW(parse_integer(invalid, "a mode", 0, 0777, 8), InputError) << invalid;
}

}  // namespace
}  // namespace cliscript::parse
