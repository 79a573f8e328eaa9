#include "parse/txtar.h"

#include <gtest/gtest.h>

#include "base/errors.h"
#include "parse/text_file_format.h"
#include "random_text.h"

namespace cliscript::parse {
namespace {

TEST(Txtar, SplitsAtMarkers) {
  const Archive archive = parse_archive("run\n--  a b  --\none\n-- c --\r\n-- d --\nlast\n");
  EXPECT_EQ(archive.script, "run\n");
  ASSERT_EQ(archive.sections.size(), 3U);
  EXPECT_EQ(archive.sections[0].name, "a b");
  EXPECT_EQ(archive.sections[0].content, "one\n");
  EXPECT_EQ(archive.sections[1].content, "");
  EXPECT_EQ(archive.sections[2].content, "last\n");
  EXPECT_EQ(archive.sections[2].line, 5U);
}

TEST(Txtar, MalformedMarkersAreContent) {
  for (const char* line : {"-- --", "--  --", "-- a -- ", " -- a --", "--a--", "-- a", "--"}) {
    EXPECT_FALSE(parse_marker(line)) << line;
  }
}

TEST(Txtar, AnyContentSurvivesARoundTrip) {
  RandomText random(1);
  for (int iteration = 0; iteration < 3000; ++iteration) {
    std::vector<std::string> contents(random.below(4));
    std::string text = "script\n";
    for (auto& content : contents) {
      content =
          random.text({"-- ", " --", "x", "\n", "\n-- m --\n", ">", "\r", " "}, 10) + random.bytes(2) + "\n";
      text += format_section("name", fits_in_section(content) ? content : quote_section(content));
    }
    const Archive archive = parse_archive(text);
    ASSERT_EQ(archive.sections.size(), contents.size()) << text;
    for (std::size_t index = 0; index < contents.size(); ++index) {
      const std::string stored(archive.sections[index].content);
      ASSERT_EQ(fits_in_section(contents[index]) ? stored : unquote_section(stored), contents[index]);
    }
  }
}

TEST(TextFileFormat, EveryFormatIsRestoredByteForByte) {
  RandomText random(2);
  for (int iteration = 0; iteration < 5000; ++iteration) {
    const std::string line_ending = random.pick({"\n", "\r\n"});
    const std::string file_content = random.pick({"", "\xEF\xBB\xBF"}) + "x" + line_ending +
                                     random.text({"a", line_ending, line_ending, "\r\n", "\r"}, 8);
    const TextFileFormat format = detect_file_format(file_content);
    const std::string normalized = normalize_text(file_content, format);
    ASSERT_TRUE(normalized.starts_with("x") && normalized.ends_with('\n'));
    ASSERT_EQ(restore_file_format(normalized, format), file_content);
  }
}

TEST(TextFileFormat, OnlyAFileThatIsAllCrlfIsConverted) {
  EXPECT_EQ(normalize_text("a\r\nb", detect_file_format("a\r\nb")), "a\nb\n");
  EXPECT_EQ(normalize_text("a\nb\r\n", detect_file_format("a\nb\r\n")), "a\nb\r\n");
}

TEST(TextFileFormat, RejectsWideEncodingsAndBareCr) {
  EXPECT_THROW(detect_file_format("\xFF\xFEx"), InputError);
  EXPECT_THROW(detect_file_format(std::string("e\0x\0", 4)), InputError);
  EXPECT_THROW(detect_file_format("echo a\rstdout b\r"), InputError);
}

}  // namespace
}  // namespace cliscript::parse
