#include "cli/build_directory.h"

#include <gtest/gtest.h>

#include <format>
#include <string>
#include <vector>

#include "base/strings.h"
#include "core/outcome.h"
#include "os/file_trees.h"
#include "scratch_directory.h"

namespace {

// A multi-config build directory with two calls. Each defines one condition, which identifies it.
class BuildDirectoryTest : public testing::Test {
 protected:
  void SetUp() override {
    write_file("build/CMakeCache.txt", "");
    for (const std::string name : {"README.md", "tests/a.txtar", "tests/setup.txtar"})
      write_file("source/" + name, "");
    write_file("build/first",
               format_options({"--cond=first", "--setup=" + get_path("source/tests/setup.txtar")}));
    write_file("build/second", format_options({"--cond=second", "--program=tool=not-built"}));
    write_file(
        "build/CliScriptTests.dir/manifest-debug",
        std::format("call\t1\noptions\t{0}/first\ndirectories\t{1}/tests\nexcluded_name\t(^|/)slow(/|$)\n"
                    "tests\ta\nscripts\t{1}/tests/a.txtar\n"
                    "call\t2\noptions\t{0}/second\ntests\treadme\nscripts\t{1}/README.md\n\na\nreadme\n",
                    get_path("build"), get_path("source")));
  }

  [[nodiscard]] std::string get_path(const std::string& name) const { return directory_ / name; }

  void write_file(const std::string& name, const std::string& content) const {
    cliscript::os::make_directories(cliscript::os::get_parent_path(get_path(name)));
    cliscript::os::write_file(get_path(name), content);
  }

  static std::string format_options(const std::vector<std::string>& options) {
    std::string code;
    for (const auto& option : options) code += std::format(" [=[\n{}]=]", option);
    return code;
  }

  // Returns the calls' conditions, "none", or the error message.
  [[nodiscard]] std::string identify_call(const std::string& script,
                                          const std::string& config = "Debug") const {
    std::vector<std::string> conditions;
    const auto outcome = cliscript::try_run([&] {
      for (const auto& settings :
           cliscript::cli::find_script_settings(get_path("build"), config, get_path(script)))
        conditions.push_back(settings.conditions.begin()->first);
    });
    if (!outcome.has_passed()) return outcome.diagnostic.reason;
    return conditions.empty() ? "none" : cliscript::join(conditions, " ");
  }

 private:
  ScratchDirectory directory_;
};

TEST_F(BuildDirectoryTest, FindsTheCallOfAScript) {
  EXPECT_EQ(identify_call("source/tests/a.txtar"), "first");
  EXPECT_EQ(identify_call("source/tests/new/unsaved.txtar"), "first");
  EXPECT_EQ(identify_call("source/tests/setup.txtar"), "first");
  EXPECT_EQ(identify_call("source/README.md"), "second");
  EXPECT_EQ(identify_call("source/tests/slow/b.txtar"), "none");
  EXPECT_EQ(identify_call("source/tests/notes.md"), "none");
  EXPECT_EQ(identify_call("source/other.txtar"), "none");
}

TEST_F(BuildDirectoryTest, FindsEachCallOfASharedScript) {
  write_file(
      "build/CliScriptTests.dir/manifest-debug",
      std::format("call\t1\noptions\t{0}/first\ntests\ta\nscripts\t{1}/a.txtar\n"
                  "call\t2\noptions\t{0}/second\ndirectories\t{1}\ntests\tb\nscripts\t{1}/a.txtar\n\na\nb\n",
                  get_path("build"), get_path("source/tests")));
  EXPECT_EQ(identify_call("source/tests/a.txtar"), "first second");
  EXPECT_EQ(identify_call("source/tests/setup.txtar"), "first second");
}

TEST_F(BuildDirectoryTest, RequiresAConfiguration) {
  EXPECT_TRUE(identify_call("source/README.md", "")
                  .ends_with("has a multi-config generator; give --config with one of: debug"));
  EXPECT_TRUE(identify_call("source/README.md", "Release").contains("has no configuration 'Release'"));
}

}  // namespace
