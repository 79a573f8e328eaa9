#include "update/update.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "base/strings.h"
#include "commands/table.h"
#include "os/file_trees.h"
#include "os/system.h"
#include "os/workers.h"
#include "random_text.h"
#include "report/test_reporter.h"
#include "scratch_directory.h"
#include "update/mismatch_handlers.h"

namespace cliscript::update {
namespace {

class UpdateTest : public testing::Test {
 protected:
  Verdict run(bool update) { return run(update, "test.txtar", report_); }

  Verdict run(bool update, const std::string& name, std::string& text) const {
    engine::Settings settings;
    settings.commands = commands::get_command_table();
    settings.programs.platform = Platform::get_host();

    const Options options;
    const report::ReportOptions format;
    report::TestReporter reporter(format, {name});
    const auto script = engine::Script::load(directory_ / name);
    UpdateAdvisor advisor;
    const Result result =
        update ? run_and_update(options, settings, *script, {}, reporter, nullptr)
               : engine::run_once(settings, *script, {}, reporter, {.hooks = {.mismatch_handler = &advisor}});
    text = reporter.finish(result);
    return result.verdict;
  }

  void write(const std::string& name, std::string_view content) const {
    os::write_file(directory_ / name, content);
  }
  [[nodiscard]] std::string read(const std::string& name) const {
    return std::string(os::read_file(directory_ / name).view());
  }

  ScratchDirectory directory_;
  std::string report_;
};

std::string make_random_output(RandomText& random) {
  const std::string output =
      random.text({"\n",    "\n", "\n", "same\n", "word",  " ",         "-- marker --\n", "$",
                   "$WORK", "${", "{{", "}}",     "{",     "...",       "...\n",          "\r",
                   "\r\n",  "\\", "\t", "@WORK@", "id7f3", "took 12ms", "\xC3\xA9"},
                  12);
  return random.below(3) == 0 ? output + random.bytes(6) : output;
}

// NOLINTBEGIN(performance-inefficient-string-concatenation): clarity matters more here.
TEST_F(UpdateTest, AnyOutputIsStoredSoThatTheScriptPassesAndNothingElseChanges) {
  RandomText random(10);
  for (int round = 0; round < 200; ++round) {
    const std::string compare = random.pick({"cmp", "cmpenv"}) + random.pick({"", " -pattern"}) +
                                random.pick({"", "", " -escaped"}) +
                                random.pick({"", "", "", " -text", " -sorted"});
    const bool is_section = random.below(4) > 0;
    const std::string golden =
        random.text({"same\n", "old\n", "...\n", "took {{[0-9]+}}ms\n", "costs $$5\n"}, 4);
    const std::string newline = random.pick({"\n", "\r\n"});
    const auto encode_lines = [&newline](const std::string& text) {
      return replace_all(text, "\n", newline);
    };
    const std::string head = random.pick({"", "\xEF\xBB\xBF"}) +
                             encode_lines(
                                 "# heading\necho id7f3\ncapture ID stdout .+\ncp $SCRIPT_DIR/output actual\n"
                                 "env W=$WORK\n[windows] env W=\nreplace @WORK@ $W actual\n  ");
    const std::string tail = encode_lines("-- last --\nkept  ");
    const std::string script =
        head +
        encode_lines(compare + (is_section ? " actual expected" : " actual $SCRIPT_DIR/expected") +
                     " # why\n-- expected --\n" + golden) +
        tail;
    const std::string output = make_random_output(random);
    write("test.txtar", script);
    write("expected", golden);
    write("output", output);
    SCOPED_TRACE(script + "\nwith the output\n" + output);

    const bool passed_before = run(false) == Verdict::passed;
    const bool has_gap = compare.contains("-pattern") && golden.contains("...");
    const Verdict verdict = run(true);
    if (has_gap && report_.contains("cannot tell which line")) {
      ASSERT_TRUE(verdict == Verdict::failed && read("test.txtar") == script && read("expected") == golden);
      continue;
    }
    ASSERT_EQ(verdict, Verdict::passed) << report_;
    ASSERT_EQ(run(false), Verdict::passed) << report_;
    const std::string updated = read("test.txtar");
    ASSERT_TRUE(updated.starts_with(head) && updated.ends_with(tail) &&
                updated.contains(encode_lines(" # why\n-- expected --\n")));
    ASSERT_EQ(updated == script && read("expected") == golden, passed_before);

    // The new golden is no catch-all.
    write("output", "another first line\n" + output + "and more");
    ASSERT_TRUE(run(false) == Verdict::failed || has_gap);
  }
}

TEST_F(UpdateTest, WritesAnyTranscriptOutputLiterallyOrRejects) {
  RandomText random(15);
  std::size_t written = 0;
  for (int round = 0; round < 200; ++round) {
    const std::string indent = random.pick({"", "  ", "> "});
    const std::string newline = random.pick({"\n", "\r\n"});
    const auto encode_lines = [&](const std::string& lines) {
      std::string text;
      for (const auto line : split_lines(lines)) text += indent + std::string(strip_newline(line)) + newline;
      return text;
    };
    const std::string head =
        "- Title" + newline + newline + encode_lines("```console\n$ cat $SCRIPT_DIR/output\n");
    const std::string tail = encode_lines("$ echo end\nend\n```\n") + newline + "Prose  ";
    const std::string script = head + encode_lines("old\n") + tail;
    const std::string output =
        random.text({"word", "word\n", "word\n", "\n",     "\n",    " ", "\t",   "$ ", "> ", "? ",
                     "```",  "...",    "[..]",   "[ROOT]", "[$NO]", "[", "\r\n", "\r", "\\", "\xC3\xA9"},
                    5);
    write("test.md", script);
    write("output", output);
    SCOPED_TRACE(script + "\nwith the output\n" + output);
    if (run(true, "test.md", report_) != Verdict::passed) {
      ASSERT_TRUE(report_.contains("not updated: the line")) << report_;
      ASSERT_EQ(read("test.md"), script);
      continue;
    }
    ++written;
    ASSERT_TRUE(read("test.md").starts_with(head) && read("test.md").ends_with(tail));
    ASSERT_EQ(run(false, "test.md", report_), Verdict::passed) << report_;
    write("output", std::string(output).insert(random.below(output.size() + 1), "x"));
    ASSERT_EQ(run(false, "test.md", report_), Verdict::failed);
  }
  EXPECT_GT(written, 80U);
}

// NOLINTEND(performance-inefficient-string-concatenation)

TEST_F(UpdateTest, ScriptsThatShareAGoldenNeverMixOrLoseIt) {
  RandomText random(12);
  const std::vector<std::string> names{"a", "b", "c"};
  for (const auto& name : names) write(name + ".txtar", "cmp $SCRIPT_DIR/" + name + " $SCRIPT_DIR/golden\n");
  const os::Task update = [&](std::size_t index) {
    std::string text;
    return run(true, names[index] + ".txtar", text) == Verdict::passed ? "passed" : "rejected";
  };
  for (int round = 0; round < 30; ++round) {
    const std::string output = make_random_output(random);
    for (const auto& name : names) write(name, random.coin() ? output : make_random_output(random));
    write("golden", "old\n");
    const bool is_read_only = random.below(4) == 0;
    os::set_mode(directory_ / "golden", is_read_only ? 0444 : 0644);
    std::size_t passed = 0;
    os::run_in_parallel(names.size(), 3, update, [&passed](std::size_t, const std::string& verdict) {
      passed += verdict == "passed" ? 1 : 0;
    });
    const bool is_new =
        std::ranges::any_of(names, [this](const auto& name) { return read("golden") == read(name); });
    ASSERT_TRUE(is_read_only ? passed == 0 && read("golden") == "old\n" : passed > 0 && is_new) << round;
    ASSERT_EQ(os::list_directory(directory_ / ".").size(), 7U);
    os::set_mode(directory_ / "golden", 0644);
  }
}

TEST_F(UpdateTest, APlaceholderIsKeptButNeverWidened) {
  const auto update_golden = [this](const std::string& golden, const std::string& output) {
    const std::string head = "echo " + output + "\ncmp -pattern stdout expected\n-- expected --\n";
    write("test.txtar", head + golden + "\n");
    EXPECT_EQ(run(true), Verdict::passed) << report_;
    return read("test.txtar").substr(head.size());
  };
  EXPECT_EQ(update_golden("took {{[0-9]+}}ms", "needed 12ms today"), "needed {{[0-9]+}}ms today\n");
  EXPECT_EQ(update_golden("done in {{[0-9]+}} ms", "finished in 12"), "finished in {{[0-9]+}}\n");
  EXPECT_EQ(update_golden("gone {{[a-z]+}}\nbuilt {{[0-9]+}} old", "built 2027 new"),
            "built {{[0-9]+}} new\n");
  EXPECT_EQ(update_golden("error: {{.*}}", "warning: disk"), "warning: disk\n");
  EXPECT_EQ(update_golden("from {{.*}} ok", "from here failed"), "from here failed\n");
}

TEST_F(UpdateTest, RejectsGoldenFileWhosePathAProgramBuilds) {
  os::initialize_process();
  write("golden", "one\ntwo\n");
  write("test.txtar", "exec sh -c 'cd $SCRIPT_DIR && head -n1 gol*'\ncmp stdout $SCRIPT_DIR/golden\n");
  bool can_shadow = false;
  os::run_in_parallel(
      1, 1,
      [this](std::size_t) {
        return os::shadow_files({{directory_ / "golden", directory_ / "test.txtar"}}) ? "yes" : "";
      },
      [&can_shadow](std::size_t, const std::string& result) { can_shadow = !result.empty(); });
  if (!can_shadow) GTEST_SKIP() << "needs a mount namespace";
  EXPECT_EQ(run(true), Verdict::failed);
  EXPECT_TRUE(report_.contains("golden is also an input")) << report_;
  EXPECT_EQ(read("golden"), "one\ntwo\n");
}

TEST_F(UpdateTest, LeavesFailingScriptUnchanged) {
  RandomText random(11);
  for (int round = 0; round < 60; ++round) {
    const std::string second = random.pick(
        {"exists missing", "echo other\ncmp stdout expected", "grep ^old$ expected", "cmp old expected"});
    const std::string script =
        "cmp $SCRIPT_DIR/output expected\n" + second + "\n-- old --\nold\n-- expected --\nold\n";
    write("test.txtar", script);
    write("output", make_random_output(random));
    ASSERT_EQ(run(true), Verdict::failed) << script;
    ASSERT_TRUE(report_.contains("update")) << report_;
    ASSERT_EQ(read("test.txtar"), script);
  }
}

}  // namespace
}  // namespace cliscript::update
