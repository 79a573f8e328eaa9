#include "text/escapes.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "base/errors.h"
#include "random_text.h"
#include "text/excerpt.h"
#include "text/similar.h"
#include "text/utf8.h"

namespace cliscript::text {
namespace {

TEST(Utf8, EveryCodePointSurvivesARoundTrip) {
  for (char32_t c = 0; c <= 0x10FFFF; c += c < 0x11000 ? 1 : 97) {
    const std::string bytes = encode_utf8(c);
    const bool is_surrogate = c >= 0xD800 && c <= 0xDFFF;
    ASSERT_EQ(get_character_length(bytes), is_surrogate ? 0 : bytes.size());
    ASSERT_TRUE(is_surrogate || decode_first_code_point(bytes) == c);
  }
}

TEST(Utf8, EachBadByteIsReplaced) {
  EXPECT_EQ(replace_invalid_utf8("a\xC0\x80"), "a\xEF\xBF\xBD\xEF\xBF\xBD");
  EXPECT_EQ(get_valid_prefix_length(std::string(70, 'a') + "\xC3\xA9\xE2\x82"), 72U);
}

// Reference: a prefix is a character if it is the encoding of the scalar value in its payload bits.
std::size_t get_character_length_naively(std::string_view text) {
  for (std::size_t length = 1; length <= std::min<std::size_t>(text.size(), 4); ++length) {
    char32_t value = static_cast<unsigned char>(text[0]) & (length == 1 ? 0x7FU : 0x7FU >> length);
    for (const char byte : text.substr(1, length - 1))
      value = (value << 6U) | (static_cast<unsigned char>(byte) & 0x3FU);
    const bool is_scalar = value < 0xD800 || (value > 0xDFFF && value <= 0x10FFFF);
    if (is_scalar && encode_utf8(value) == text.substr(0, length)) return length;
  }
  return 0;
}

TEST(Utf8, BlockValidationAgreesWithDecodingEachCharacter) {
  RandomText random(3);
  for (int round = 0; round < 3000; ++round) {
    const std::string text = std::string(random.below(70), 'a') +
                             random.text({"a", "é", "€", "😀", "\x80", "\x90", "\xA0", "\xBF", "\xC0", "\xE0",
                                          "\xED", "\xF0", "\xF4", "\xF5"},
                                         6) +
                             std::string(random.below(40), 'a');
    std::string expected;
    for (std::string_view rest = text; !rest.empty();) {
      const std::size_t length = get_character_length_naively(rest);
      expected += length == 0 ? "\xEF\xBF\xBD" : rest.substr(0, length);
      rest.remove_prefix(std::max<std::size_t>(length, 1));
    }
    ASSERT_EQ(replace_invalid_utf8(text), expected);
  }
}

TEST(Escapes, VisibleTextIsPrintable) {
  RandomText random(6);
  for (int round = 0; round < 2000; ++round)
    ASSERT_FALSE(has_unprintable(escape_invisible(random.bytes(20))));
  EXPECT_EQ(escape_invisible("\x1B[1m\xC3\xA9\xFF"), "\\e[1m\xC3\xA9\\xff");
}

TEST(Escapes, GoStrings) {
  EXPECT_EQ(unescape_go(R"(a\n\x41\101\u00e9\\\")"), "a\nAA\xC3\xA9\\\"");
  for (const char* invalid : {"\\", "\\q", "\\x4", "\\400", "\\U00110000"})
    EXPECT_THROW(unescape_go(invalid), InputError) << invalid;
}

TEST(Excerpt, KeepsHeadAndTail) {
  const std::string text = "first\n" + std::string(5000, '\n') + "last\n";
  const std::string excerpt = truncate_middle(text, 100);
  EXPECT_LT(excerpt.size(), 150U);
  EXPECT_TRUE(excerpt.starts_with("first\n") && excerpt.ends_with("last\n"));
}

TEST(Similar, SuggestsOnlyWhatIsClose) {
  const std::vector<std::string> known{"stdout", "stderr", "cd"};
  EXPECT_EQ(format_suggestion("stdotu", known), "; did you mean 'stdout'?");
  EXPECT_EQ(format_suggestion("frobnicate", known), "");
  EXPECT_EQ(format_numbered_line("a\nadded job 7\nb\n",
                                 find_nearest_substring("a\nadded job 7\nb\n", "aded job").value_or(0)),
            "2: added job 7");
  EXPECT_FALSE(find_nearest_substring("xyz\n", "added job"));
}

}  // namespace
}  // namespace cliscript::text
