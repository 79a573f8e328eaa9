#include <gtest/gtest.h>

#include "parse/sanitizer_text.h"

namespace cliscript::parse {
namespace {

TEST(SanitizerOptions, TheEffectiveValueIsLast) {
  EXPECT_EQ(find_sanitizer_option("log_path=a:x=1 log_path='b: c',y=2", "log_path"),
            (std::vector<std::string_view>{"a", "b: c"}));
  EXPECT_TRUE(find_sanitizer_option("other_log_path=a", "log_path").empty());
}

TEST(SanitizerLog, DistinguishesReportsFromInformationalMessages) {
  constexpr std::string_view kStart = "==7==ERROR: AddressSanitizer: heap-use-after-free\n";
  EXPECT_EQ(find_sanitizer_defect(std::string(kStart) + "SUMMARY: AddressSanitizer: x a.c:1\n", false),
            "AddressSanitizer: x a.c:1");
  EXPECT_FALSE(find_sanitizer_defect(kStart, false));
  EXPECT_TRUE(find_sanitizer_defect(kStart, true));
  EXPECT_FALSE(find_sanitizer_defect("==7==AddressSanitizer Init done\nSuppressions used:\n", true));
}

TEST(ValgrindLog, ReachableRecordsCanBeRemoved) {
  const std::string defect = "==7== Invalid read\n==7==    at 0x2: main\n";
  EXPECT_EQ(remove_reachable_records("==7== 5 bytes are still reachable\n==7==    at 0x1: malloc\n" + defect),
            defect);
}

TEST(ValgrindLog, ReachableMemoryIsNotADefect) {
  EXPECT_EQ(find_valgrind_defect("==7== Invalid read of size 4\n==7==    at 0x1: main\n"),
            "valgrind: Invalid read of size 4");
  EXPECT_FALSE(
      find_valgrind_defect("==7== 5 bytes in 1 blocks are still reachable\n==7==    at 0x1: malloc\n"));
}

}  // namespace
}  // namespace cliscript::parse
