#include "parse/document.h"

#include <gtest/gtest.h>

#include "documents.h"
#include "input_errors.h"
#include "parse/likely_mistakes.h"
#include "random_text.h"

namespace cliscript::parse {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kScript = R"(# A phase
exec tool 'a b'
  # An indented comment is not a heading.

	! stdout 'never closed
-- a.txt --
one
-- empty --
-- b.txt --
two
)";

Directives parse_directives(const std::string& text) { return Document("t.txtar", text).directives; }

TEST(Document, RecordsTheLineOfEachStepAndSection) {
  EXPECT_EQ(format_outline(Document("t.txtar", std::string(kScript))),
            (Strings{"6 file a.txt: one\n", "8 file empty: ", "9 file b.txt: two\n", "1 heading",
                     "2 exec tool a b", "5 error"}));
}

TEST(Document, HasCommandsIgnoresHeadingsAndSections) {
  for (const char* text : {"", "\n", "# note\n-- a --\nexec x\n"})
    EXPECT_FALSE(Document("t.txtar", text).has_commands()) << text;
  for (const char* text : {"stop", "'"}) EXPECT_TRUE(Document("t.txtar", text).has_commands()) << text;
}

TEST(Document, EveryFileFormatParsesEquallyAndSurvivesAnEdit) {
  std::string changed(kScript);
  changed.replace(changed.find("two"), 3, "2\n2");
  for (const auto& format : get_all_file_formats()) {
    const Document document("t.txtar", restore_file_format(kScript, format));
    EXPECT_EQ(format_outline(document), format_outline(Document("t.txtar", std::string(kScript))));
    EXPECT_EQ(document.apply_edits({}), restore_file_format(kScript, format));
    EXPECT_EQ(document.apply_edits({{document.steps[0].get_unpack()->sections[2].body, "2\n2\n"}}),
              restore_file_format(changed, format));
  }
}

TEST(Document, SectionsCanBeReplacedRemovedAndAddedInAnyOrder) {
  const Document document("t.txtar", "stop\n-- a --\n1\n-- b --\n2\n-- c --\n");
  const Unpack& unpack = *document.steps[0].get_unpack();
  EXPECT_EQ(document.apply_edits({{unpack.sections[2].body, "3\n"},
                                  make_new_section_edit(unpack, "d", "4\n"),
                                  {unpack.sections[1].whole, ""},
                                  {unpack.sections[0].body, ""}}),
            "stop\n-- a --\n-- c --\n3\n-- d --\n4\n");
}

TEST(Document, AnEditOfWordsChangesNoOtherByte) {
  RandomText random(1);
  for (int iteration = 0; iteration < 2000; ++iteration) {
    std::string text;
    std::string expected;
    for (std::size_t line_count = random.below(4); line_count > 0; --line_count) {
      const std::string before =
          random.pick({"", "\t", " [a] ! "}) + "exec" + random.pick({" ", "\t ", " 'x y' "});
      const std::string after =
          random.pick({"", " ", " z", " # |"}) + random.pick({"\n", "\r\n", "\n\n# |\n"});
      (text += before + "|") += after;
      (expected += before + "'|'") += after;
    }
    const Document document("t.txtar", text + "-- a --\nexec |\n");
    std::vector<Edit> edits;
    for (const auto& step : document.steps) {
      if (step.get_statement() == nullptr) continue;
      for (const auto& word : step.get_statement()->words) {
        if (word.is("|")) edits.push_back({step.get_span(word), "'|'"});
      }
    }
    ASSERT_EQ(document.apply_edits(edits), expected + "-- a --\nexec |\n");
  }
}

TEST(Directives, MustPrecedeTheFirstCommand) {
  const std::string text = "# x\n\n# cliscript: labels=a timeout=1m30s xfail\nstop\n";
  const Directives directives = parse_directives(text);
  EXPECT_EQ(directives.timeout, 90s);
  EXPECT_EQ(directives.xfail_line, 3U);
  EXPECT_FALSE(directives.runs_alone());
  EXPECT_EQ(directives.source_texts, (Strings{"labels=a", "timeout=1m30s", "xfail"}));
  EXPECT_TRUE(throws_input_error([&] { parse_directives(text + "# cliscript: serial\n"); },
                                 "before the script's first", 5));
  EXPECT_FALSE(parse_directives(text + "-- inner.txtar --\n# cliscript: serial\n").runs_alone());
  for (const std::string invalid : {"xfial", "timeout=soon", "lock=", "xfail=0"})
    EXPECT_TRUE(throws_input_error([&] { parse_directives("\n# cliscript: " + invalid); }, "", 2)) << invalid;
}

TEST(Directives, ATableHasAxesOfFilesAndOfWords) {
  const auto axes =
      parse_directives("# cliscript: each=IN:'my cases'/*.json serial\n#cliscript:each=LEVEL=1,'a b',x=y:z\n")
          .axes;
  ASSERT_EQ(axes.size(), 2U);
  EXPECT_EQ(axes[0].variable, "IN");
  EXPECT_EQ((Word{.fragments = axes[0].glob, .source = {}}.get_text()), "my cases/*.json");
  EXPECT_EQ(axes[1].words, (Strings{"1", "a b", "x=y:z"}));
  EXPECT_EQ(axes[1].line, 2U);
  for (const std::string invalid : {"each", "each=", "each=A", "each=A:", "each=A=", "each=:x", "each=1A=x",
                                    "each=A=x,,y", "each=A=x,", "each=A='x", "table="})
    EXPECT_TRUE(throws_input_error([&] { parse_directives("# cliscript: " + invalid); }, "", 1)) << invalid;
}

TEST(LikelyMistakes, AreNamedWithTheirLines) {
  const Document document("t.txtar", "exec a \"b\"\nexec a '\"b\"'\nexec \xC2\xA0\n-- a --\n-- b -- \n");
  const Strings hints = find_likely_mistakes(document, 2);
  ASSERT_EQ(hints.size(), 2U);
  EXPECT_TRUE(hints[0].starts_with("line 1 has double quotes"));
  EXPECT_EQ(hints[1], "line 5, '-- b -- ', is not a section marker because of a trailing space or tab");
}

}  // namespace
}  // namespace cliscript::parse
