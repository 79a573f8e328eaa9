#include "core/platform.h"

#include <gtest/gtest.h>

namespace cliscript {
namespace {

std::string format_go_names(std::string_view system, std::string_view processor) {
  const Platform platform = Platform::from_names(system, processor);
  return platform.system + "/" + platform.processor + (platform.is_unix() ? " unix" : "");
}

TEST(Platform, AcceptsTheNamesOfCMakeAndUname) {
  EXPECT_EQ(format_go_names("Linux", "x86_64"), "linux/amd64 unix");
  EXPECT_EQ(format_go_names("Linux", "armv7l"), "linux/arm unix");
  EXPECT_EQ(format_go_names("Darwin", "arm64"), "darwin/arm64 unix");
  EXPECT_EQ(format_go_names("SunOS", "i686"), "solaris/386 unix");
  EXPECT_EQ(format_go_names("Windows", "AMD64"), "windows/amd64");
}

}  // namespace
}  // namespace cliscript
