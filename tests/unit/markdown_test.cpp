#include "parse/markdown.h"

#include <gtest/gtest.h>

#include "base/strings.h"
#include "documents.h"
#include "input_errors.h"
#include "random_text.h"

namespace cliscript::parse {
namespace {

Strings parse_markdown(const std::string& text, bool with_lines = false) {
  return format_outline(Document("README.md", text), with_lines);
}

Strings parse_transcript(const std::string& lines) {
  return parse_markdown("```console\n" + lines + "```\n");
}

std::vector<std::size_t> get_warning_lines(const std::string& text) {
  const Document document("README.md", text);
  std::vector<std::size_t> lines;
  lines.reserve(document.warnings.size());
  for (const auto& warning : document.warnings) lines.push_back(warning.line);
  return lines;
}

// A container for a block: the text before it, and the prefix of its lines.
struct Nesting {
  std::string_view opening;
  std::string_view prefix;

  // Empty lines get no trailing blanks, as in an editor.
  [[nodiscard]] std::string wrap_block(std::string_view block) const {
    std::string text(opening);
    while (!block.empty()) {
      const std::string_view line = take_line(block);
      text += line.empty() ? prefix.substr(0, prefix.find_last_not_of(" \t") + 1) : prefix;
      (text += line) += '\n';
    }
    return text;
  }
};

constexpr auto kNestings = std::to_array<Nesting>({{"", ""},
                                                   {"Text right above.\n", ""},
                                                   {"---\ntitle: x\nnote: |\n  $ no\n---\n", ""},
                                                   {"---\n\n- A rule is not front matter.\n\n", "  "},
                                                   {"", "   "},
                                                   {"<!-->\n", ""},
                                                   {"<details>\n<summary>No blank line</summary>\n", ""},
                                                   {"", "> "},
                                                   {"> Text\nthat is lazy.\n", "> "},
                                                   {"", "> > "},
                                                   {"", "> \t"},
                                                   {"- Item\n", "  "},
                                                   {"1. Item\n\n", "    "},
                                                   {"* Item\n\n", "\t"},
                                                   {"1.\tItem\n\n", "\t"},
                                                   {"- a\n\n  10) b\n\n", "      "},
                                                   {"> - Item\n>\n", ">   "},
                                                   {"- Item\n\n", "  > "},
                                                   {"<details>\n<summary>More</summary>\n\n", ""}});

TEST(Markdown, BlocksRunInOrderWithTheirOwnLines) {
  EXPECT_EQ(parse_markdown(R"(# Title
```json file=jobs.json
{}
```
```console
$ eon import jobs.json
added

$ eon show nothing
? 3
no job
```
<!-- cliscript exists jobs.json -->
```cliscript
cmp stdout expected
-- expected --
x
```
)",
                           true),
            (Strings{"2 file jobs.json: {}\n", "6 $ exec eon import jobs.json; added\n",
                     "9 $ exec eon show nothing; ?3 no job\n", "13 exists jobs.json", "16 file expected: x\n",
                     "15 cmp stdout expected"}));
}

TEST(Markdown, ABlockParsesEquallyInEveryContainerAndFileFormat) {
  const std::string block = "```console\n$ tool \\\n>   a\n? 2\none\n\n\t- two \n> three\n\n```\n";
  for (const auto& nesting : kNestings) {
    for (const auto& format : get_all_file_formats()) {
      const std::string file_content =
          restore_file_format(nesting.wrap_block(block) + (format.crlf ? "" : "\n---\n"), format);
      EXPECT_EQ(parse_markdown(file_content), Strings{"$ exec tool a; ?2 one\n\n\t- two \n> three\n"})
          << file_content;
      EXPECT_EQ(Document("a.md", file_content).apply_edits({}), file_content);
    }
  }
}

TEST(Markdown, LineEndingsMayBeMixedAndAFenceMayOpenAnItem) {
  EXPECT_EQ(parse_markdown("Text\n```console\r\n$ tool\r\nout\r\n```\r\n"), Strings{"$ exec tool; out\n"});
  EXPECT_EQ(parse_markdown("1. ```console\n   $ tool\n   out\n   ```\n"), Strings{"$ exec tool; out\n"});
}

TEST(Markdown, TheInfoStringDecidesWhatRuns) {
  for (const std::string info :
       {"console", "trycmd", "Console", "shell-session", " console title=x", "{.console}",
        "console title='how to ignore it'", R"(console title="it's to ignore ")"})
    EXPECT_EQ(parse_markdown("```" + info + "\n$ tool\n```\n"), Strings{"$ exec tool;"}) << info;
  for (const std::string info : {"console,ignore", "console ignore", "console title='a b' ignore",
                                 "console don't ignore", "cliscript ignore", "file=a ignore", "sh", ""})
    EXPECT_EQ(parse_markdown("```" + info + "\n$ tool\n```\n"), Strings{}) << info;
  EXPECT_EQ(parse_markdown("~~~c file=\"a b.c\"\n~~~\n"), Strings{"file a b.c: "});
  EXPECT_TRUE(throws_input_error([] { parse_markdown("\n```file=\n```\n"); }, "needs a name", 2));
  EXPECT_EQ(format_outline(Document("a.trycmd", "```\n$ tool\n```\n")), Strings{"2 $ exec tool;"});
}

TEST(Markdown, OnlyAFenceOfTheSameKindAndLengthClosesABlock) {
  EXPECT_EQ(parse_markdown("````console\n$ tool\n```\n~~~~\n    ````\n```` x\n`````  \n"),
            Strings{"$ exec tool; ```\n~~~~\n    ````\n```` x\n"});
  EXPECT_EQ(parse_markdown("~~~markdown\n```console\n$ tool\n```\n~~~\n"), Strings{});
  EXPECT_EQ(parse_markdown("```console``` is inline code.\n"), Strings{});
}

TEST(Markdown, AnUnclosedFenceOrScriptCommentAtTheEndIsAnError) {
  EXPECT_TRUE(throws_input_error([] { parse_markdown("Text\n```console\n$ tool\n"); }, "never closed", 2));
  EXPECT_TRUE(throws_input_error([] { parse_markdown("```json\n{}\n``\n"); }, "never closed", 1));
  EXPECT_TRUE(throws_input_error([] { parse_markdown("\n<!-- cliscript\nstop\n"); }, "never closed", 2));
}

TEST(Markdown, TheEndOfAContainerClosesAFence) {
  EXPECT_EQ(parse_markdown("> ```console\n> $ tool\n> out\nText\n"), Strings{"$ exec tool; out\n"});
  EXPECT_EQ(parse_markdown("- ```console\n  $ a\n- ```console\n  $ b\n  ```\n"),
            (Strings{"$ exec a;", "$ exec b;"}));
}

TEST(Markdown, ThematicBreaksDoNotHideATranscript) {
  EXPECT_EQ(parse_markdown("---\n> ```console\n> $ tool\n> ```\n---\n"), Strings{"$ exec tool;"});
}

TEST(Markdown, AStrayClosingFenceMustNotHideAnExecutableBlock) {
  const std::string transcript = "\n```console\n$ b\n```\n";
  for (const std::string item : {"1. ```console\n   $ a\noutput\n   ```\n", "- ```json\n  {\n}\n  ```\n",
                                 "- ```console\n  $ a\n```\n"}) {
    EXPECT_TRUE(throws_input_error([&] { parse_markdown(item + transcript); }, "opens a block that hides", 3))
        << item;
  }
  // The block without a language is intended if the previous one has a closing fence, or a different fence.
  EXPECT_EQ(parse_markdown("- ```console\n  $ a\n  ```\n```" + transcript), Strings{"$ exec a;"});
  EXPECT_EQ(parse_markdown("- ```console\n  $ a\n````" + transcript + "````\n"), Strings{"$ exec a;"});
  EXPECT_EQ(parse_markdown("- ```console\n  $ a\n```\ntext\n```" + transcript),
            (Strings{"$ exec a;", "$ exec b;"}));
}

TEST(Markdown, AFenceInABlockScalarOfFrontMatterIsText) {
  for (const std::string yaml :
       {"example: |\n  ```console\n\n  $ hidden\n  ```\n---\n", "fence: >- # note\n  ```\n...\n",
        "list:\n- |\n  ```\ntitle: use ``` here\n---\n"}) {
    const std::string text = "---\n" + yaml + "```console\n$ a\n```\n\n```console\n$ b\n```\n";
    EXPECT_EQ(parse_markdown(text), (Strings{"$ exec a;", "$ exec b;"})) << yaml;
    EXPECT_TRUE(get_warning_lines(text).empty()) << yaml;
  }
}

TEST(Markdown, AFenceOutsideABlockScalarIsNotFrontMatter) {
  for (const std::string prose : {"", "Example:\n", "| - |\n", "key: |\n  text\nExample:\n"})
    EXPECT_EQ(parse_markdown("---\n" + prose + "  ```console\n  $ a\n  ```\n---\n"), Strings{"$ exec a;"})
        << prose;
}

TEST(Markdown, AFenceInRawHtmlIsTextUnlessItIsExecutable) {
  EXPECT_EQ(parse_markdown("<pre>\n```\n</pre>\n\n```console\n$ tool\n```\n"), Strings{"$ exec tool;"});
  EXPECT_EQ(parse_markdown("<div>\n<!-- cliscript stop -->\n</div>\n"), Strings{"stop"});
}

TEST(Markdown, ACommentDirectlyAfterRawHtmlHidesItsTranscripts) {
  EXPECT_EQ(
      parse_markdown("<p>Logo</p>\n<!-- Disabled:\n\n```console\n$ a\n```\n-->\n```console\n$ b\n```\n"),
      Strings{"$ exec b;"});
}

TEST(Markdown, AListNeedsNoBlankLineBeforeIt) {
  for (const std::string item : {"<details>\n<summary>Steps</summary>\n1. Run:\n\n", "<div>\n- Run:\n\n",
                                 "<div>\n10. Run:\n\n", "Text\n2. Run:\n\n", "Text\n2. Run:\n"}) {
    EXPECT_EQ(parse_markdown(Nesting{item, "    "}.wrap_block("```console\n$ a\n```\n")),
              Strings{"$ exec a;"})
        << item;
  }
  // An indented example does not change how raw HTML is parsed.
  EXPECT_EQ(parse_markdown("<pre>\n```\n</pre>\n\n    ```console\n\n```console\n$ a\n```\n"),
            Strings{"$ exec a;"});
}

TEST(Markdown, AFenceThatIsStillOpenCausesAWarning) {
  for (const std::string rest : {"    ```\n```console\n$ a\n```\n", "\n```console\n$ a\n```\n",
                                 "    ```\n~~~console\n$ a\n~~~\n```\n"}) {
    const Document document("a.md", "```sh\nmake\n" + rest);
    ASSERT_EQ(document.warnings.size(), 1U) << rest;
    EXPECT_EQ(document.warnings[0].line, 4U);
    EXPECT_TRUE(document.warnings[0].reason.contains("the fence on line 1 is still open"));
  }
  EXPECT_TRUE(get_warning_lines("````markdown\n```console\n$ a\n```\n````\n").empty());
}

TEST(Markdown, ABacktickInAnInfoStringCausesAWarning) {
  const Document document("a.md", "```console title=`x`\n$ a\n");
  ASSERT_EQ(document.warnings.size(), 1U);
  EXPECT_TRUE(document.warnings[0].reason.contains("its info string has a backtick"));
}

TEST(Markdown, AnOverIndentedFenceCausesAWarning) {
  for (const std::string prefix : {"\t", "    "}) {
    const Nesting over_indented{"Text\n", prefix};
    EXPECT_EQ(get_warning_lines(over_indented.wrap_block("```console\n$ tool\n```\n")),
              std::vector<std::size_t>{2});
    const Document document("a.md", over_indented.wrap_block("\nFirst:\n```console\n$ tool\n```\n"));
    ASSERT_EQ(document.warnings.size(), 1U);
    EXPECT_EQ(document.warnings[0].line, 4U);
    EXPECT_TRUE(document.warnings[0].reason.contains("indented by a tab or four spaces"));
    EXPECT_FALSE(document.has_commands());
  }
}

TEST(Markdown, ATranscriptThatDoesNotRunCausesAWarning) {
  using LineNumbers = std::vector<std::size_t>;
  EXPECT_EQ(get_warning_lines("```sh\n# First\n$ tool\n```\n```\n$ tool\n```\n\n    $ tool\n"),
            (LineNumbers{1, 5, 9}));
  EXPECT_EQ(get_warning_lines("\n<!-- unclosed\n```console\n$ tool\n```\n"), LineNumbers{3});
  EXPECT_EQ(get_warning_lines("```consle\n$ tool\n```\n"), LineNumbers{1});
  EXPECT_EQ(get_warning_lines("<!--\n```console\n$ tool\n```\n-->\n"), LineNumbers{2});
  EXPECT_EQ(get_warning_lines("```sh ignore\n$ tool\n```\n```php\n$x = 1;\n```\n$ 5 is a price.\n"),
            LineNumbers{});
}

TEST(Markdown, ACommandContinuesAfterAMarkerOrABackslash) {
  EXPECT_EQ(parse_transcript("$ tool a\n> b \\\n  c\\\n> d\nout\n"), Strings{"$ exec tool a b cd; out\n"});
  EXPECT_EQ(parse_transcript("$ tool 'a\n>\n> b'\n"), Strings{"$ exec tool a\n\nb;"});
  EXPECT_EQ(parse_transcript("$ tool a\\\\\nout\n$ tool # c:\\\nout\n"),
            (Strings{"$ exec tool a\\; out\n", "$ exec tool; out\n"}));
}

TEST(Markdown, OnlyTheFirstLineCanBeAStatus) {
  EXPECT_EQ(parse_transcript("$ a\n? failed\n$ b\n? success\n? 1\n$ c\n?x\n$ d\n? skipped\nout\n"),
            (Strings{"$ exec a; ?failed", "$ exec b; ? 1\n", "$ exec c; ?x\n"}));
}

TEST(Markdown, AnInvalidCommandIsAnErrorOfItsOwnStep) {
  EXPECT_EQ(parse_transcript("$ a\n? maybe\n$ b; c\nout\n$ d\n"), (Strings{"error", "error", "$ exec d;"}));
  EXPECT_EQ(parse_transcript("% tool\nout\n"), Strings{"error"});
}

TEST(Markdown, DirectivesBelongInTheFirstScript) {
  for (const char* text : {"<!-- cliscript: serial -->\n", "<!-- cliscript\n# cliscript: serial\n-->\n",
                           "```cliscript\n# cliscript: serial\n```\n"}) {
    EXPECT_TRUE(Document("a.md", text).directives.serial) << text;
    EXPECT_TRUE(throws_input_error([&] { parse_markdown("```console\n$ tool\n```\n" + std::string(text)); },
                                   "first command"))
        << text;
  }
  EXPECT_EQ(parse_markdown("<!-- cliscripts are run -->\n<!-- a cliscript -->\n<!---->\n"), Strings{});
}

TEST(Markdown, AScriptWordHasItsFileOffset) {
  for (const auto& nesting : kNestings) {
    const Document document("a.md",
                            nesting.wrap_block("<!-- cliscript exec a -->\n```cliscript\n\texec a\n```\n"));
    std::vector<Edit> edits;
    for (const auto& step : document.steps) {
      if (step.get_statement() != nullptr)
        edits.push_back({step.get_span(step.get_statement()->words[1]), "b"});
    }
    EXPECT_EQ(document.apply_edits(edits),
              nesting.wrap_block("<!-- cliscript exec b -->\n```cliscript\n\texec b\n```\n"));
  }
}

TEST(Markdown, ASectionCanBeAddedToEachKindOfScript) {
  for (const auto& nesting : kNestings) {
    for (const char* script : {"```cliscript\nstop\n```\n", "<!-- cliscript\nstop\n-->\n",
                               "<!-- cliscript stop -->\n", "<!-- cliscript\nstop -->\n"}) {
      const Document document("a.md", nesting.wrap_block(script));
      const std::string after =
          document.apply_edits({make_new_section_edit(*document.steps[0].get_unpack(), "a", "x\n")});
      EXPECT_EQ(parse_markdown(after), (Strings{"file a: x\n", "stop"})) << after;
    }
  }
}

TEST(Markdown, ASectionCanBeRemovedFromACommentsFirstOrLastLine) {
  for (const auto& nesting : kNestings) {
    for (const char* script : {"<!-- cliscript -- a --\nx\n-->\n", "<!-- cliscript\n-- a --\nx -->\n"}) {
      const Document document("a.md", nesting.wrap_block(script + std::string("<!-- cliscript stop -->\n")));
      for (const auto& section : document.steps[0].get_unpack()->sections)
        EXPECT_EQ(parse_markdown(document.apply_edits({{section.whole, ""}})), Strings{"stop"})
            << document.text;
    }
  }
}

std::string update_transcript(const std::string& text, int status, const std::string& output) {
  const Document document("a.md", text);
  return document.apply_edits(make_transcript_edits(*document.steps.at(0).get_transcript(), status, output));
}

TEST(Markdown, AnUpdateChangesOnlyMismatches) {
  const auto block = [](const std::string& lines) {
    return "> ```console\n> $ a\n" + lines + ">\n> $ b\n> ```";
  };
  EXPECT_EQ(update_transcript(block("> old\n"), 3, "new\n\nend\n"), block("> ? 3\n> new\n>\n> end\n"));
  EXPECT_EQ(update_transcript(block("> ? 3\n> old\n"), 0, ""), block(""));
  EXPECT_EQ(update_transcript(block(">? failed\n>same\n"), 4, "same\n"), block(">? failed\n>same\n"));
  EXPECT_EQ(update_transcript(block(""), 0, "? 1\n"), block("> ? 0\n> ? 1\n"));
  EXPECT_TRUE(throws_input_error([&] { update_transcript(block(""), 0, "$ rm x\n"); }, "a command"));
  EXPECT_TRUE(throws_input_error([&] { update_transcript(block(""), 0, "```\n"); }, "the end of the block"));
}

TEST(Markdown, UpdatedOutputRoundTripsOrIsRejected) {
  RandomText random(1);
  int written_count = 0;
  for (int iteration = 0; iteration < 6000; ++iteration) {
    const std::string block =
        random.pick({"```console\n$ a\n", "```console\n$ a \\\n\n", "```console\n$ a\n? 1\n"}) +
        random.pick({"", "old\n", "\n"}) + "$ b\nkept\n```\n";
    const std::string before =
        restore_file_format(kNestings.at(random.below(kNestings.size())).wrap_block(block),
                            get_all_file_formats()[random.below(8)]);
    const int status = static_cast<int>(random.below(3));
    const std::string output =
        random.text({"\n", "\n", "```", "~~~", "$", "?", ">", " ", "\t", "1", "-", "\\", "<!--", "\r"}, 6) +
        "x\n";
    std::string after;
    if (throws_input_error([&] { after = update_transcript(before, status, output); }, "would be read as"))
      continue;
    ++written_count;
    const std::string command = status == 0 ? "$ exec a; " : "$ exec a; ?" + std::to_string(status) + " ";
    ASSERT_EQ(parse_markdown(after), (Strings{command + output, "$ exec b; kept\n"})) << after;
    ASSERT_EQ(detect_file_format(after), detect_file_format(before));
  }
  EXPECT_GT(written_count, 4000);
}

TEST(Markdown, ANewBlocksFenceIsLongerThanAnyInside) {
  EXPECT_EQ(format_block("file=a", "x\n"), "```file=a\nx\n```\n");
  EXPECT_EQ(parse_markdown(format_block("file=a", "````\n```\n")), Strings{"file a: ````\n```\n"});
  EXPECT_TRUE(format_block("console", "", "`````").starts_with("``````console\n"));
}

}  // namespace
}  // namespace cliscript::parse
