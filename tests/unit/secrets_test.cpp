#include "text/secrets.h"

#include <gtest/gtest.h>

#include <array>
#include <format>
#include <memory>
#include <string>

#include "base/strings.h"
#include "random_text.h"
#include "report/live_log.h"
#include "text/escapes.h"
#include "text/excerpt.h"

namespace cliscript::text {
namespace {

Secrets make_secrets(std::string_view value) {
  Secrets secrets;
  secrets.add("TOKEN", value);
  return secrets;
}

TEST(Secrets, AValueOfEightBytesIsShownByName) {
  EXPECT_EQ(make_secrets("12345678").redact("a 12345678, b12345678c 1234567"), "a $TOKEN, b$TOKENc 1234567");
  EXPECT_EQ(make_secrets("12345678").find_in("x12345678"), "TOKEN");
  EXPECT_FALSE(make_secrets("12345678").find_in("1234567"));
  Secrets short_values;
  short_values.add("NAME", "1234567");
  short_values.add("TOKEN", "123");
  EXPECT_EQ(short_values.redact("1234567"), "1234567");
  EXPECT_TRUE(short_values.get_names().empty());
}

TEST(Secrets, FourBytesAreEnoughForACredential) {
  for (const std::string name : {"GH_TOKEN", "SECRET_1", "DB_PASSWORD", "api_key"}) {
    Secrets secrets;
    secrets.add(name, "7391");
    EXPECT_EQ(secrets.redact("pin 7391, 73\n91 or 739"), std::format("pin ${0}, ${0} or 739", name));
  }
}

TEST(Secrets, OrdinaryTextThatSharesAFragmentIsKept) {
  Secrets secrets = make_secrets("password123");
  secrets.add("URL", "https://example.org/private");
  const std::string text = "password: see https://other.org\n";
  EXPECT_EQ(secrets.redact(text), text);
  EXPECT_FALSE(secrets.find_in(text + "example.org\n"));
}

// Inserts line breaks and colours at random offsets of `value`.
std::string decorate_value(RandomText& random, std::string_view value) {
  const std::size_t period = 1 + random.below(12);
  std::string text(value.substr(0, 1));
  for (const char c : value.substr(1)) {
    if (random.below(period) == 0)
      text += random.pick(
          {"\n", "\r\n", "\n    ", " \n+", "\x1B[1;31m", "\x1B[m\x1B[K", "\x1B(B", "\\x1b[0m", "</>"});
    text += c;
  }
  return text;
}

TEST(Secrets, NoByteSurvivesWrappingColourAndChunkBoundaries) {
  constexpr std::string_view kAlphabet = "QWXYZ_=/qjz";
  RandomText random(25);
  for (int round = 0; round < 500; ++round) {
    std::string value;
    for (std::size_t count = 4 + random.below(40); count > 0; --count)
      value += kAlphabet[random.below(kAlphabet.size())];
    Secrets secrets;
    secrets.add("SECRET", value);
    const std::string output = std::format("before {} after\n", decorate_value(random, value));
    SCOPED_TRACE(escape_invisible(output));
    ASSERT_EQ(secrets.redact(output), "before $SECRET after\n");
    ASSERT_EQ(secrets.find_in(output), "SECRET");

    const report::Style style(false, &secrets);
    const auto bytes = std::make_shared<os::Bytes>();
    report::LiveLog live_log;
    std::string log;
    for (const std::size_t max_size = 1 + random.below(30); bytes->size() < output.size();) {
      bytes->append(std::string_view(output).substr(bytes->size(), 1 + random.below(max_size)));
      log += live_log.update("command", std::array{LiveStream{.label = "stdout", .bytes = bytes}}, style);
    }
    ASSERT_EQ(log.find_first_of(kAlphabet), std::string::npos) << log;
    ASSERT_TRUE(log.contains("$SECRET")) << log;
  }
}

TEST(Secrets, AValueWrappedWithBordersOrLinePrefixesIsRedacted) {
  const Secrets secrets = make_secrets("ABCDEFG#HIJKLMNOPQ");
  EXPECT_EQ(secrets.redact("| ABCDEFG#HIJKLM |\n| NOPQ |\n"), "| $TOKEN |\n");
  EXPECT_EQ(secrets.redact("nearest is line 2: | MNOPQ  |\n"), "nearest is line 2: | $TOKEN  |\n");
  EXPECT_EQ(secrets.find_in("# ABCDEFG\n# #HIJKLM\n# NOPQ\n"), "TOKEN");
}

TEST(Secrets, NoByteSurvivesWrappingWithAnyLinePrefix) {
  constexpr std::string_view kAlphabet = "QWXYZ_=/qjz";
  RandomText random(26);
  for (int round = 0; round < 300; ++round) {
    std::string value = "Q";
    std::string output = "before Q";
    for (std::size_t count = 8 + random.below(30); count > 0; --count) {
      value += kAlphabet[random.below(kAlphabet.size())];
      output += value.back();
      if (count > 1 && random.below(5) == 0)
        output += std::format("\n[12:00:{:02}.{}] {}", count, round,
                              random.pick({"", "info: ", "\x1B[2mapp\x1B[m "}));
    }
    output += " after\n";
    SCOPED_TRACE(escape_invisible(output));
    const Secrets secrets = make_secrets(value);
    ASSERT_EQ(secrets.find_in(output), "TOKEN");
    std::string log;
    std::size_t begin = 0;
    for (std::size_t end = 0; end < output.size();) {
      end += 1 + random.below(20);
      const std::string_view pending = std::string_view(output).substr(begin, end - begin);
      const std::size_t length = secrets.get_complete_length(pending);
      log += secrets.redact(pending.substr(0, length));
      begin += length;
    }
    ASSERT_EQ(log.find_first_of(kAlphabet), std::string::npos) << log;
    ASSERT_TRUE(log.starts_with("before $TOKEN") && log.ends_with("$TOKEN after\n")) << log;
  }
  const std::string unrelated = "a ABCD\n12:00 other\n12:01 EFGH\n";
  EXPECT_EQ(make_secrets("ABCDEFGH").redact(unrelated), unrelated);
}

TEST(Secrets, AValueWrappedInJsonLinesIsRedacted) {
  const auto make_lines = [](const char* first, const char* middle, const char* last) {
    return std::format(R"({{"m":"a {}","n":1}}{}{{"m":"{}","n":2}}{}{{"m":"{} b","n":3}})", first, '\n',
                       middle, '\n', last);
  };
  EXPECT_EQ(make_secrets("ABCDEFGHIJKL").redact(make_lines("AB", "CDEFGHIJ", "KL")),
            make_lines("$TOKEN", "$TOKEN", "$TOKEN"));
}

TEST(Secrets, AValueThatContainsAnotherIsRedactedWhole) {
  Secrets secrets = make_secrets("password");
  secrets.add("URL", "db://me:password@host");
  EXPECT_EQ(secrets.redact("db://me:password@host password"), "$URL $TOKEN");
}

TEST(Secrets, EachLineIsRedactedInADiff) {
  EXPECT_EQ(make_secrets("first line\nsecond line\n").redact("+first line\n-old\n+second line\n"),
            "+$TOKEN\n-old\n+$TOKEN\n");
  EXPECT_EQ(make_secrets("first line\r\nsecond line").redact("+first line\n"), "+$TOKEN\n");
}

TEST(Secrets, EveryEscapedFormIsRedacted) {
  RandomText random(1);
  for (int round = 0; round < 1000; ++round) {
    const std::string value =
        "hush" + random.text({"\\", "\"", "'", "\t", ".", "$", "\x01", "\xFF", "é", " ", "{{"}, 4) + "hush";
    const Secrets secrets = make_secrets(value);
    for (const auto& form : {value, escape_invisible(value), escape_golden(value), quote_for_pattern(value)})
      ASSERT_EQ(secrets.redact("<" + form + ">"), "<$TOKEN>") << form;
  }
}

TEST(Secrets, ATruncatedValueIsRedacted) {
  const std::string value = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  const Secrets secrets = make_secrets(value);
  for (std::size_t max_bytes = 10; max_bytes < 50; ++max_bytes) {
    const std::string hidden = secrets.redact(clip_line("the key is " + value + " today", max_bytes));
    for (std::size_t at = 0; at + 4 <= value.size(); ++at)
      ASSERT_FALSE(hidden.contains(value.substr(at, 4))) << hidden;
  }
  EXPECT_EQ(secrets.redact("...UVWXYZ and so on..."), "...$TOKEN and so on...");
  EXPECT_EQ(secrets.redact("ABCDE\n[... 9 bytes left out ...]\nVWXYZ"),
            "$TOKEN\n[... 9 bytes left out ...]\n$TOKEN");
}

TEST(Secrets, AFragmentIsRedactedEvenIfAdjacentTextOccursInTheValue) {
  EXPECT_EQ(make_secrets("abcde-x=abcdq").redact("x=abcd..."), "x=$TOKEN...");
  EXPECT_EQ(make_secrets("qwxyz, a-wxyz").redact("...wxyz, b"), "...$TOKEN, b");
}

}  // namespace
}  // namespace cliscript::text
