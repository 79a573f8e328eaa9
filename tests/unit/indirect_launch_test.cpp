#include "process/indirect_launch.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "base/strings.h"

namespace cliscript::process {
namespace {

using Command = std::vector<std::string>;

Command insert_launchers(const Command& command) {
  TestedPrograms tested;
  tested.by_name["my-tool"] = {.path = "/build/my-tool"};
  return insert_prefix_launchers(command, tested, [](const std::string& name) { return "launch " + name; });
}

// "^" marks each offset at which a launcher is expected.
TEST(IndirectLaunch, InsertsALauncherBeforeEachStartOfTheProgram) {
  for (const char* text :
       {"^$MY_TOOL_EXE | sort",
        "^\"${MY_TOOL_EXE}\" a; true",
        "^/build/my-tool &",
        "^$MY_TOOL_EXE || true",
        "cd x && A=1 ^$MY_TOOL_EXE\necho",
        "echo \"$(^$MY_TOOL_EXE)\"",
        "echo `^$MY_TOOL_EXE`",
        "if ^$MY_TOOL_EXE; then :; fi",
        "! ^$MY_TOOL_EXE",
        "# it's\n^$MY_TOOL_EXE 2>&1 | cat",
        "(^$MY_TOOL_EXE); true",
        "^$MY_TOOL_EXE && a; b",
        "^$MY_TOOL_EXE $(^$MY_TOOL_EXE) | ^$MY_TOOL_EXE",
        "^$MY_TOOL_EXE",
        "^$MY_TOOL_EXE a;\n",
        "echo | ^$MY_TOOL_EXE > out 2>&1",
        "a; exec ^$MY_TOOL_EXE '|' \\;",
        "^$MY_TOOL_EXE &> out",
        "^$MY_TOOL_EXE \"$(pwd)\" $(a | b) `c` $((1 + 2))",
        "diff <(^$MY_TOOL_EXE) >(^$MY_TOOL_EXE) $MY_TOOL_EXE",
        "xargs -a <(ls) -0rn 1 ^$MY_TOOL_EXE",
        "/usr/bin/time -f %e --output log ^$MY_TOOL_EXE",
        "exec -a other $MY_TOOL_EXE",
        "env -u name -C dir -- ^$MY_TOOL_EXE",
        "flock -w 1 lock taskset ff ^$MY_TOOL_EXE",
        "function f { ^$MY_TOOL_EXE; }",
        "f () { ^$MY_TOOL_EXE; }",
        "coproc name { ^$MY_TOOL_EXE; }",
        "for a do ^$MY_TOOL_EXE; done",
        "if (a) then ^$MY_TOOL_EXE; fi",
        "echo \"$( (a); ^$MY_TOOL_EXE)\"",
        "find . -exec ls {} + -exec nice ^$MY_TOOL_EXE {} +",
        "timeout -s KILL 5 ^$MY_TOOL_EXE | sort",
        "nice -n 5 stdbuf -oL ^$MY_TOOL_EXE | sort",
        "/usr/bin/env -i A=1 ^$MY_TOOL_EXE | sort",
        "xargs -I {} ^$MY_TOOL_EXE {} | sort",
        "^\"$0\" | sort",
        "^\"$@\" | sort",
        "^${1} | sort",
        "timeout $LIMIT ^$MY_TOOL_EXE | sort",
        "</dev/null ^$MY_TOOL_EXE | sort",
        "2>/dev/null ^$MY_TOOL_EXE || true",
        "^${MY_TOOL_EXE:?} | sort",
        "find . -exec ^$MY_TOOL_EXE {} \\;",
        "case a in a|$MY_TOOL_EXE) ^$MY_TOOL_EXE;; $MY_TOOL_EXE) :;; esac; ^$MY_TOOL_EXE | sort",
        "echo $(case a in a) ^$MY_TOOL_EXE;; esac); ^$MY_TOOL_EXE | sort",
        "a=(b); [[ a ]] && ^$MY_TOOL_EXE | sort",
        "f() { ^$MY_TOOL_EXE; }; f",
        "cat <<-'A' << B\n\tit's\n\tA\n$MY_TOOL_EXE\nB\n^$MY_TOOL_EXE | sort",
        "cat <<END | ^$MY_TOOL_EXE | sort\ntext\nEND",
        "cat <<A <<'B'\n'$(^$MY_TOOL_EXE)' \\$($MY_TOOL_EXE) `^$MY_TOOL_EXE`\nA\n$($MY_TOOL_EXE)\nB",
        "cat <<< a; echo $((1 << 2))\n^$MY_TOOL_EXE | sort",
        "^$MY_TOOL_EXE <<END\ntext\nEND\ntrue"}) {
    const auto make_command = [text](const char* launcher) {
      return Command{"env",           "sh", "-ec", replace_all(text, "^", launcher), "/build/my-tool",
                     "/build/my-tool"};
    };
    EXPECT_EQ(insert_launchers(make_command("")), make_command("'launch my-tool' "));
  }
}

TEST(IndirectLaunch, SkipsTheOptionTerminator) {
  EXPECT_EQ(insert_launchers({"bash", "-c", "--", "$MY_TOOL_EXE | sort"}).back(),
            "'launch my-tool' $MY_TOOL_EXE | sort");
}

TEST(IndirectLaunch, SkipsTheOptionTerminatorOfEvalAndTrap) {
  for (const char* text : {"eval -- $MY_TOOL_EXE", "trap -- $MY_TOOL_EXE EXIT"})
    EXPECT_TRUE(insert_launchers({"bash", "-c", text}).back().contains("launch my-tool")) << text;
}

TEST(IndirectLaunch, KeepsOtherShellText) {
  for (const char* text : {"env -i inspect $MY_TOOL_EXE",
                           "stdbuf -oL gdb --args $MY_TOOL_EXE",
                           "xargs -n1 7z a $MY_TOOL_EXE",
                           "for a in $MY_TOOL_EXE; do :; done",
                           "sh $MY_TOOL_EXE",
                           "cp $MY_TOOL_EXE x; ./x",
                           "echo '; $MY_TOOL_EXE'; true",
                           "cat <<END\n$MY_TOOL_EXE\nEND\ntrue",
                           "my-tool | sort",
                           "echo $(pwd) $MY_TOOL_EXE; true",
                           "",
                           "\\",
                           "timeout 5 ldd $MY_TOOL_EXE | sort",
                           "command -v $MY_TOOL_EXE; true",
                           "$0 | $1 | ${} | $ | sort",
                           "files=($MY_TOOL_EXE); true",
                           "files+=(a\n$MY_TOOL_EXE\n); true",
                           "[[ -e a || $MY_TOOL_EXE == b ]]; true",
                           "cmp <(cat a) $MY_TOOL_EXE; true",
                           "< $MY_TOOL_EXE wc; true",
                           "timeout 5 $TOOL $MY_TOOL_EXE; true",
                           "eval cp $MY_TOOL_EXE x; true",
                           "sh -c 'cp $MY_TOOL_EXE x; true'",
                           "sh script -c $MY_TOOL_EXE; true",
                           "sh -c 'ldd $0' $MY_TOOL_EXE; true",
                           "echo -exec $MY_TOOL_EXE; true"}) {
    const Command command{"sh", "-c", text, "other"};
    EXPECT_EQ(insert_launchers(command), command);
  }
  for (const Command& command : {Command{"sh", "-c"}, Command{"grep", "-c", "$MY_TOOL_EXE | sort"}})
    EXPECT_EQ(insert_launchers(command), command);
}

TEST(IndirectLaunch, OnlyMpiWrappersWithoutAnInspectorNeedALauncherPerRank) {
  using Wrapper = std::vector<std::string>;
  EXPECT_TRUE(needs_launcher_per_rank(Wrapper{"/bin/mpiexec.hydra", "-n", "2"}));
  EXPECT_TRUE(needs_launcher_per_rank(Wrapper{"/bin/env", "A=1", "srun"}));
  EXPECT_FALSE(needs_launcher_per_rank(Wrapper{"/bin/mpirun", "valgrind"}));
  EXPECT_FALSE(needs_launcher_per_rank(Wrapper{"/bin/nice"}));
}

}  // namespace
}  // namespace cliscript::process
