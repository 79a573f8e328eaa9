#include "debug/backtrace.h"

#include <gtest/gtest.h>

namespace cliscript::debug {
namespace {

std::string summarize_output(const std::string& output) { return summarize_stacks(parse_backtrace(output)); }

TEST(Backtrace, ReadsEachKindOfFrame) {
  const auto stacks = parse_backtrace(R"(Program received signal SIGSEGV, Segmentation fault.
#0  0x01 in before_any_thread () at a.c:1

Thread 1 (Thread 0x7f (LWP 12) "tool"):
#0  parse (text=..., at=...) at src/parse.c:12
#1  0x0000555555555139 in Box<int (*)()>::operator() (this=...) at /my files/box.h:3
#2  0x00007ffff7e4b8f5 in inflate () from /lib/libz.so.1
#3  0x00007ffff7e4b000 in ?? ()
#10 <signal handler called>
)");
  ASSERT_EQ(stacks.size(), 1U);
  EXPECT_EQ(stacks[0], (Stack{{"parse", "src/parse.c:12"},
                              {"Box<int (*)()>::operator()", "/my files/box.h:3"},
                              {"inflate", "", "/lib/libz.so.1"},
                              {""},
                              {"<signal handler called>"}}));
}

TEST(Backtrace, CollapsesSystemFrames) {
  EXPECT_EQ(summarize_output(R"(Thread 1:
#0  __pthread_kill_implementation (signo=...) at ./nptl/pthread_kill.c:44
#1  0x01 in __GI_abort () at ./stdlib/abort.c:79
#2  0x02 in check () at a.c:3
#3  0x03 in main () at a.c:9
#4  0x04 in __libc_start_main () from /lib/libc.so.6
)"),
            "  check at a.c:3, in a call of abort\n  main at a.c:9\n");
  EXPECT_EQ(summarize_output("Thread 1:\n#0  0x01 in ?? ()\n#1  0x02 in read () from /lib/libc.so.6\n"), "");
  EXPECT_EQ(summarize_output("No stack.\n"), "");
}

TEST(Backtrace, TemplateArgumentsDoNotHideTheFunction) {
  const auto summarize_call = [](const std::string& called, const std::string& own) {
    return summarize_output("Thread 1:\n#0  " + called + " () at /usr/include/a.h:1\n#1  " + own +
                            " () at a.c:3\n");
  };
  EXPECT_EQ(summarize_call("std::vector<int, std::allocator<int> >::at", "Box<int>::get"),
            "  Box<int>::get at a.c:3, in a call of std::vector::at\n");
  EXPECT_EQ(
      summarize_call("std::operator<< <std::char_traits<char> >", "Box<" + std::string(200, 'T') + ">::get"),
      "  Box::get at a.c:3, in a call of std::operator<<\n");
}

TEST(Backtrace, IgnoresReturnTypeWhenClassifyingFrames) {
  EXPECT_EQ(summarize_output(R"(Thread 1:
#0  0x01 in std::basic_istream<char>& std::getline<char, std::allocator<char> >(std::string&) ()
#1  0x02 in std::vector<int, std::allocator<int> > (anonymous namespace)::parse<int>(int) ()
#2  0x03 in void std::__invoke_impl<void, void (*)()>(void (*&&)()) ()
)"),
            "  (anonymous namespace)::parse<int>, in a call of std::getline\n");
}

TEST(Backtrace, ADeepStackStaysShort) {
  std::string same = "Thread 1:\n";
  std::string alternating = same;
  for (int depth = 0; depth < 100; ++depth) {
    same += "#1  0x01 in walk () at a.c:3\n";
    alternating += "#1  0x01 in odd () at a.c:3\n#2  0x02 in even () at a.c:4\n";
  }
  EXPECT_EQ(summarize_output(same), "  walk at a.c:3 (100 times)\n");
  EXPECT_TRUE(summarize_output(alternating).ends_with("[... more frames ...]\n"));
  EXPECT_LT(summarize_output(alternating).size(), 400U);
}

TEST(Backtrace, MergesIdenticalThreads) {
  const std::string worker = "Thread 9:\n#0  work () at a.c:5\n";
  EXPECT_EQ(summarize_output("Thread 1:\n#0  main () at a.c:9\n" + worker + worker),
            " thread 1:\n  main at a.c:9\n thread 2, 3:\n  work at a.c:5\n");
}

}  // namespace
}  // namespace cliscript::debug
