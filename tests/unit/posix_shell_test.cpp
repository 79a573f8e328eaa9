// A transcript's command must expand as in the system's sh, or be rejected.

#include <gtest/gtest.h>

#include <algorithm>

#include "base/strings.h"
#include "core/outcome.h"
#include "engine/expansion.h"
#include "os/file_trees.h"
#include "os/paths.h"
#include "parse/pipeline.h"
#include "parse/shell_command.h"
#include "random_text.h"
#include "supervisor_fixture.h"

namespace cliscript {
namespace {

std::string generate_arguments(RandomText& random) {
  std::string text;
  for (std::size_t parts = 1 + random.below(5); parts > 0; --parts) {
    const std::string quote = random.pick({"", "", "'", "\""});
    text += quote;
    text += random.text({"a", "b",  "2",    " ",  " ",       "\t", "\\",     "\\", "\\\n", "\n", "'", "\"",
                         "$", "$W", "${W}", "$E", "${E:-b}", "$Q", "${W%d}", "~",  "/",    "#",  "=", "*",
                         "?", "[",  "]",    "{",  "}",       ",",  "!",      "|",  ">",    ";",  "é"},
                        3);
    text += quote;
  }
  return text;
}

// An unquoted newline separates words in a transcript, as in trycmd, but commands in a shell.
bool has_bare_newline(std::string_view command) {
  for (std::size_t index = 0; index < command.size(); ++index) {
    if (command[index] == '\n' &&
        parse::detect_continuation(command.substr(0, index)) == parse::LineContinuation::complete)
      return true;
  }
  return false;
}

class ShellDifferential : public os::SupervisorTest {
 protected:
  ShellDifferential() {
    variables_.set("W", " two  words and");
    variables_.set("E", "");
    variables_.set("Q", R"('a b' \" $W ~ | #)");
    variables_.set("HOME", "/my home");
    os::make_directory(directory_);
    for (const char* name : {"a", "a b", "b2", ".a"}) os::write_file(os::join_path(directory_, name), "");
  }

  // Skips a command that is rejected or has operators. `command` must print its words from index
  // `first_word`.
  void add_case(const std::string& command, std::size_t first_word) {
    // A slash could let a glob look outside the directory.
    if (has_bare_newline(command) ||
        (command.contains('/') && command.find_first_of("*?[") != std::string::npos))
      return;
    try_run([&] {
      const auto statements = parse::read_shell_command(command);
      const auto& words = statements.at(0).words;
      if (statements.size() > 1 || std::ranges::any_of(words, parse::is_operator)) return;
      const engine::Expander expander(variables_, directory_);
      std::string expanded;
      for (const auto& field : expander.expand_fields(std::span(words).subspan(first_word))) {
        for (const auto& argument : expander.expand_paths(field)) expanded += "<" + argument + ">";
      }
      cases_.emplace_back(command, expanded);
      script_ += command + "\n";
    });
  }

  void expect_agreement(std::size_t min_case_count) {
    ASSERT_GE(cases_.size(), min_case_count);
    os::write_file(scratch / "script", script_);
    const PipelinePointer shell = run_pipeline({.stages = {{.command = {"/bin/sh", scratch / "script"},
                                                            .environment = variables_.get_entries(),
                                                            .directory = directory_}}});
    const auto shell_results = split(shell->out->view(), '\1');
    for (std::size_t index = 0; index < cases_.size(); ++index)
      ASSERT_EQ(shell_results.at(index), cases_[index].second) << cases_[index].first;
    EXPECT_EQ(shell->processes[0].err->view(), "");
  }

 private:
  Variables variables_;
  std::string directory_ = scratch / "files";
  std::string script_ =
      "show() { for word; do printf '<%s>' \"$word\"; done; printf '\\1'; }\n"
      "show_v() { show \"V=$V\" show_v; }\n";
  std::vector<std::pair<std::string, std::string>> cases_;
};

TEST_F(ShellDifferential, ArgumentsAreTheSame) {
  RandomText random(1);
  for (int round = 0; round < 20000; ++round) add_case("show " + generate_arguments(random), 2);
  expect_agreement(5000);
}

TEST_F(ShellDifferential, AnAssignedValueIsTheSame) {
  RandomText random(2);
  for (int round = 0; round < 5000; ++round) {
    const std::string command = "V=" + generate_arguments(random) + " show_v";
    std::string program;
    try_run([&] { program = parse::read_shell_command(command).at(0).words.at(2).source; });
    if (program == "show_v") add_case(command, 1);
  }
  expect_agreement(1000);
}

}  // namespace
}  // namespace cliscript
