#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <format>

#include "analysis/completion.h"
#include "analysis/diagnostics.h"
#include "analysis/highlighting.h"
#include "analysis/navigation.h"
#include "base/strings.h"
#include "commands/table.h"
#include "engine/scope.h"
#include "os/file_trees.h"
#include "scratch_directory.h"

namespace cliscript::analysis {
namespace {

using Texts = std::vector<std::string>;

// In the text of a query, ^ marks the cursor.
class AnalysisTest : public testing::Test {
 protected:
  AnalysisTest() {
    settings_.commands = commands::get_command_table();
    settings_.programs.by_name["tool"] = {};
    settings_.command_files["greet"] = directory_ / "greet.txtar";
    os::write_file(directory_ / "greet.txtar",
                   "# greet NAME: prints a greeting.\ncond polite exists a\n# Later.\n");
  }

  Draft make_draft(const std::string& text) {
    cursor_ = text.find('^');
    return {settings_, coverage_, directory_ / file_name_, replace_all(text, "^", "")};
  }

  // The text in each error's range.
  Texts list_error_texts(const std::string& text) {
    const Draft draft = make_draft(text);
    Texts texts;
    for (const auto& error : list_errors(draft)) texts.emplace_back(draft.get_text(error.range));
    return texts;
  }

  // The text that results from accepting `candidate`, or "not offered".
  std::string accept_candidate(const std::string& text, const std::string& candidate) {
    const Draft draft = make_draft(text);
    const auto [range, candidates] = complete_word(draft, cursor_);
    if (!std::ranges::contains(candidates, candidate, &Candidate::text)) return "not offered";
    return std::string(draft.get_content()).replace(range.begin, range.end - range.begin, candidate);
  }

  std::string get_hover_text(const std::string& text) {
    const Draft draft = make_draft(text);
    return find_hover(draft, cursor_).value_or(Hover{.range = {}, .text = "none"}).text;
  }

  Texts list_definition_texts(const std::string& text) {
    const Draft draft = make_draft(text);
    Texts texts;
    for (const auto& [path, range, line_number] : find_definitions(draft, cursor_)) {
      texts.push_back(path.empty() ? std::string(draft.get_text(range))
                                   : std::format("{}:{}", os::get_base_name(path), line_number));
    }
    return texts;
  }

  std::string format_tokens(const std::string& text) {
    constexpr std::array kNames{"comment", "directive", "control", "built_in", "callee",
                                "flag",    "variable",  "string",  "pattern",  "section"};
    const Draft draft = make_draft(text);
    Texts texts;
    for (const auto& [kind, range] : list_tokens(draft))
      texts.push_back(
          std::format("{}({})", kNames.at(static_cast<std::size_t>(kind)), draft.get_text(range)));
    return join(texts, " ");
  }

  ScratchDirectory directory_;
  engine::Settings settings_;
  SettingsCoverage coverage_ = SettingsCoverage::complete;
  std::string file_name_ = "a.txtar";
  std::size_t cursor_ = 0;
};

TEST_F(AnalysisTest, ErrorCoversTheOffendingWord) {
  EXPECT_EQ(list_error_texts("! stdot a\nstdout -cont=1 a\ngrep '(' a\n[linxu] cd a\n[unix || linxu] ! tool\n"
                             "await stdot a\nforeach A=1 stdot a\ntool a #b\ncat ~/a\ntool a${}\n"),
            (Texts{"stdot", "-cont=1", "'('", "[linxu]", "[unix || linxu]", "stdot", "stdot", "#b", "~/a",
                   "a${}"}));
}

TEST_F(AnalysisTest, ErrorWithoutAWordCoversItsLine) {
  EXPECT_EQ(list_error_texts("  cd\r\ntool 'a\r\n-- a --\r\n-- a --\r\n"),
            (Texts{"cd", "tool 'a", "-- a --"}));
  EXPECT_EQ(list_error_texts("# a\n# cliscript: seria\ncd\n"), Texts{"# cliscript: seria"});
}

TEST_F(AnalysisTest, ErrorInMarkdownExcludesThePrefix) {
  file_name_ = "a.md";
  EXPECT_EQ(list_error_texts(
                "> ```console\n> $ tool a && \\\n>   cd 'b' c\r\n> $ tool ; tool\n> ```\n\n"
                "- ```cliscript\n  stdot a\n  -- a --\n  -- a --\n  ```\n\n<!-- cliscript stdot b -->\n"),
            (Texts{"cd 'b' c", "$ tool ; tool", "stdot", "-- a --", "stdot"}));
}

TEST_F(AnalysisTest, ErrorInATableFileNamesThatFile) {
  os::write_file(directory_ / "rows", "A B\n1\n");
  const auto errors = list_errors(make_draft("# cliscript: table=rows\ntool\n"));
  ASSERT_EQ(errors.size(), 1U);
  EXPECT_TRUE(errors.front().message.starts_with(directory_ / "rows:2: ")) << errors.front().message;
}

TEST_F(AnalysisTest, PartialSettingsAcceptNamesThatCMakeMayDefine) {
  for (const char* text : {"other a\n", "A=1 other\n", "await other\n", "[custom||!gpu] tool\n",
                           "# cliscript: local\ntool\n", "# cliscript: each=A:$DATA/*\ntool\n",
                           "# cliscript: each=A:${DATA:-data}/*\ntool\n", "-- only-files --\n"}) {
    coverage_ = SettingsCoverage::complete;
    EXPECT_EQ(list_error_texts(text).size(), 1U) << text;
    coverage_ = SettingsCoverage::partial;
    EXPECT_EQ(list_error_texts(text), Texts()) << text;
  }
  EXPECT_EQ(list_error_texts("!exec a\nA=1\n./tool\n[] tool\nstdout -cont=1 a\n"),
            (Texts{"!exec", "A=1", "./tool", "[]", "-cont=1"}));
}

TEST_F(AnalysisTest, StopsCheckingAGlobThatVisitsManyEntries) {
  coverage_ = SettingsCoverage::partial;
  EXPECT_EQ(list_error_texts("# cliscript: each=F:**/*.json\ntool\n"),
            Texts{"# cliscript: each=F:**/*.json"});
  // Each value of N visits greet.txtar once, before the last glob matches nothing.
  coverage_ = SettingsCoverage::complete;
  for (const char* glob : {"*", "**"}) {
    const Draft draft = make_draft(std::format(
        "# cliscript: each=N={{1..3000}}\n# cliscript: each=F:{}\n# cliscript: each=G:*.json\ntool\n", glob));
    EXPECT_TRUE(list_errors(draft).empty()) << glob;
    const auto findings = check_script(settings_, draft.get_script());
    ASSERT_EQ(findings.size(), 1U) << glob;
    EXPECT_TRUE(findings.front().diagnostic.reason.contains("no file matches *.json"));
  }
}

TEST_F(AnalysisTest, OrdinaryMarkdownHasNoErrors) {
  const std::string text = "```console\n$ a ; b\n```\n";
  file_name_ = "README.md";
  EXPECT_EQ(list_error_texts(text), Texts{"$ a ; b"});
  coverage_ = SettingsCoverage::partial;
  for (const auto& ordinary : Texts{text, "", "```unclosed\n", "```sh\n$ make\n```\n"})
    EXPECT_EQ(list_error_texts(ordinary), Texts()) << ordinary;
  EXPECT_EQ(list_error_texts(text + "<!-- cliscript mkdir a -->\n"), Texts{"$ a ; b"});
  file_name_ = "a.test.md";
  EXPECT_EQ(list_error_texts(text), Texts{"$ a ; b"});
}

TEST_F(AnalysisTest, CompletesCommandsAndFlags) {
  EXPECT_EQ(accept_candidate("^", "exec"), "exec");
  EXPECT_EQ(accept_candidate("[unix] ! std^ a", "stdout"), "[unix] ! stdout a");
  EXPECT_EQ(accept_candidate("foreach A=1 await -rerun ! g^", "greet"), "foreach A=1 await -rerun ! greet");
  EXPECT_EQ(accept_candidate("exec a | t^", "tool"), "exec a | tool");
  EXPECT_EQ(accept_candidate("exec ^", "stdout"), "not offered");
  EXPECT_EQ(accept_candidate("await stdout -q -^", "-count="), "await stdout -q -count=");
  EXPECT_EQ(accept_candidate("exec tool -^", "-exit="), "not offered");
  EXPECT_EQ(accept_candidate("# ^", "exec"), "not offered");
  EXPECT_EQ(accept_candidate("tool\n-- a --\n^", "exec"), "not offered");
  EXPECT_EQ(accept_candidate("# cliscript: seria\r\nex^\r\n", "exec"), "# cliscript: seria\r\nexec\r\n");
}

TEST_F(AnalysisTest, CompletesConditionsVariablesAndSections) {
  EXPECT_EQ(accept_candidate("[!li^", "linux"), "[!linux");
  EXPECT_EQ(accept_candidate("[unix || ^] tool", "polite"), "[unix || polite] tool");
  EXPECT_EQ(accept_candidate("tool a/$^", "TOOL_EXE"), "tool a/$TOOL_EXE");
  EXPECT_EQ(accept_candidate("tool ${W^", "WORK"), "tool ${WORK");
  EXPECT_EQ(accept_candidate("tool '$^", "WORK"), "not offered");
  for (const char* definition : {"env ID=1", "capture ID stdout .", "port A ID", "json -set=ID a /b",
                                 "foreach ID=1 tool", "# cliscript: each=ID=1"})
    EXPECT_TRUE(accept_candidate(std::format("{}\ntool $^", definition), "ID").ends_with("tool $ID"))
        << definition;
  EXPECT_EQ(accept_candidate("cmp stdout 'a^\n-- a b --\n", "'a b'"), "cmp stdout 'a b'\n-- a b --\n");
  EXPECT_EQ(accept_candidate("stub -stdout=^\n-- a --\n", "a"), "stub -stdout=a\n-- a --\n");
  EXPECT_EQ(accept_candidate("cmp ^", "stderr"), "cmp stderr");
  EXPECT_EQ(accept_candidate("stdout ^\n-- a --\n", "a"), "not offered");
}

TEST_F(AnalysisTest, CompletesOnlyInsideMarkdownBlocks) {
  file_name_ = "a.md";
  EXPECT_EQ(accept_candidate("> ```cliscript\n> ^\n> ```\n", "exec"), "> ```cliscript\n> exec\n> ```\n");
  EXPECT_EQ(accept_candidate("```console\n$ t^\n```\n", "tool"), "```console\n$ tool\n```\n");
  EXPECT_EQ(accept_candidate("```console\n$ tool\nt^\n```\n", "tool"), "not offered");
  EXPECT_EQ(accept_candidate("ex^\n", "exec"), "not offered");
}

TEST_F(AnalysisTest, CompletesInsideUnclosedMarkdownBlocks) {
  file_name_ = "a.md";
  for (const std::string text :
       {"```cliscript\n^", "~~~~cliscript\r\ncd a\r\n^", "1. > ```cliscript\n   > ^\n", "<!-- cliscript ^",
        "<!-- cliscript\n^\n\nProse.\n", "```console\n$ ^\n"}) {
    EXPECT_EQ(accept_candidate(text, "tool"), replace_all(text, "^", "tool"));
    const auto errors = list_errors(make_draft(text));
    ASSERT_EQ(errors.size(), 1U) << text;
    EXPECT_TRUE(errors.front().message.ends_with("is never closed")) << text;
  }
  EXPECT_EQ(accept_candidate("```sh\n^", "tool"), "not offered");
}

TEST_F(AnalysisTest, CompletesVariablesOfTheSuiteSetup) {
  settings_.suite.setup_path = directory_ / "suite.txtar";
  EXPECT_EQ(accept_candidate("tool $^", "WORK"), "tool $WORK");
  os::write_file(settings_.suite.setup_path, "port DB_PORT\n");
  EXPECT_EQ(accept_candidate("tool $^", "DB_PORT"), "tool $DB_PORT");
}

TEST_F(AnalysisTest, OffersOnlyVariablesThatAScriptStartsWith) {
  const engine::Workspace workspace("a.txtar");
  const engine::Scope scope = engine::make_initial_scope(settings_, workspace, "");
  const auto candidates = complete_word(make_draft("tool $"), 6).candidates;
  EXPECT_GT(candidates.size(), 8U);
  for (const auto& candidate : candidates) EXPECT_TRUE(scope.variables.get(candidate.text)) << candidate.text;
}

TEST_F(AnalysisTest, HoverShowsTheUsage) {
  EXPECT_EQ(get_hover_text("c^d"), "cd DIR\n    change the current directory");
  EXPECT_TRUE(get_hover_text("await stdout -^q a").starts_with("[!] stdout [-count=N]"));
  EXPECT_EQ(get_hover_text("gr^eet a"), "greet NAME: prints a greeting.\n" + (directory_ / "greet.txtar"));
  EXPECT_EQ(get_hover_text("echo c^d"), "none");
  EXPECT_EQ(get_hover_text("to^ol"), "none");
}

TEST_F(AnalysisTest, FindsSectionsAndCommandFiles) {
  settings_.setup = std::make_shared<const engine::Script>("setup.txtar", "\n-- shared --\n");
  EXPECT_EQ(list_definition_texts("A=1 ^greet"), Texts{"greet.txtar:1"});
  EXPECT_EQ(list_definition_texts("tool < $WORK/a^b\n-- ab --\n-- abc --\n"), Texts{"-- ab --"});
  EXPECT_EQ(list_definition_texts("cmp a ^b\n-- b/1 --\n-- b/2 --\n"), (Texts{"-- b/1 --", "-- b/2 --"}));
  EXPECT_EQ(
      list_definition_texts("# cliscript: table=t\ncat $N/o^ut\n-- t --\nN\nx\n-- x/out --\n-- y/out --\n"),
      Texts{"-- x/out --"});
  EXPECT_EQ(list_definition_texts("cat ^shared"), Texts{"setup.txtar:2"});
  EXPECT_EQ(list_definition_texts("stdout ^a\n-- a --\n"), Texts());
  file_name_ = "a.md";
  EXPECT_EQ(list_definition_texts("```text file=a\n```\n```console\n$ tool ^a\n```\n"),
            Texts{"```text file=a"});
}

TEST_F(AnalysisTest, OutlineListsPhasesAndSections) {
  const Draft draft = make_draft("#\n# First\n# continued\ntool\n# Second\ntool\n-- a --\ntext\n-- b --\n");
  Texts entries;
  for (const auto& entry : list_outline(draft))
    entries.push_back(std::format("{}: {}", entry.name, draft.get_text(entry.range)));
  EXPECT_EQ(entries, (Texts{"First: # First", "Second: # Second", "a: -- a --\ntext\n", "b: -- b --\n"}));
}

TEST_F(AnalysisTest, TokensFollowTheCommandTable) {
  EXPECT_EQ(
      format_tokens("# cliscript: serial\n# A\n[unix] ! exec -exit=1 tool '$A'$B'c' < in &\n-- in --\ncd\n"),
      "directive(# cliscript: serial) comment(# A) directive([unix]) control(!) built_in(exec) flag(-exit) "
      "callee(tool) string('$A') variable($B) string('c') control(<) section(in) control(&) section(-- in "
      "--)");
  EXPECT_EQ(format_tokens("await capture ID stdout 'open"),
            "built_in(await) built_in(capture) variable(ID) pattern('open)");
  file_name_ = "a.md";
  EXPECT_EQ(format_tokens("> ```console\n> $ tool \"it's $A\" \\\n>   \\$B $C\n> $D\n> ```\n"),
            "callee(tool) string(\"it's ) variable($A) string(\") variable($C)");
}

}  // namespace
}  // namespace cliscript::analysis
