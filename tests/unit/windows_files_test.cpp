#include <gtest/gtest.h>

#include "os/file_trees.h"
#include "os/lock.h"
#include "os/paths.h"
#include "os/windows/file_access.h"
#include "scratch_directory.h"

namespace cliscript::os {
namespace {

TEST(WindowsPaths, RootLengthCoversDrivesAndShares) {
  EXPECT_EQ(get_root_length(R"(C:\a)"), 3U);
  EXPECT_EQ(get_root_length("c:/a"), 3U);
  EXPECT_EQ(get_root_length(R"(\a)"), 1U);
  EXPECT_EQ(get_root_length(R"(\\host\share\a)"), 13U);
  EXPECT_EQ(get_root_length("//host"), 6U);
  EXPECT_EQ(get_root_length(R"(a\b)"), 0U);
  EXPECT_EQ(get_root_length(""), 0U);
}

TEST(WindowsPaths, AreNormalizedAndComparedCaseInsensitively) {
  EXPECT_EQ(make_absolute(R"(C:\a\b)", "../c/./d"), R"(C:\a\c\d)");
  EXPECT_EQ(make_absolute(R"(C:\a)", "D:/x/../.."), R"(D:\)");
  EXPECT_EQ(make_absolute(R"(D:\a)", "/x"), R"(D:\x)");
  EXPECT_EQ(make_absolute(R"(C:\a)", "nul"), "nul");
  EXPECT_TRUE(is_within(R"(C:\Größe)", R"(c:\GRÖßE\x)"));
  EXPECT_FALSE(is_within(R"(C:\work)", R"(C:\workshop)"));
}

TEST(WindowsPaths, LongPrefixRoundTrips) {
  EXPECT_EQ(to_long_path("C:/a/../b"), LR"(\\?\C:\b)");
  EXPECT_EQ(to_long_path(R"(\\host\share\a)"), LR"(\\?\UNC\host\share\a)");
  for (const char* path : {R"(C:\é)", R"(\\host\share\a)"})
    EXPECT_EQ(strip_long_prefix(to_long_path(path)), path);
}

class WindowsFiles : public testing::Test {
 protected:
  ScratchDirectory scratch;
  const std::string directory = scratch / ".";
  const std::string file = join_path(directory, "file");
};

TEST_F(WindowsFiles, LockIsNonRecursiveAndHeldByEveryCopy) {
  Lock first = try_lock_directory(directory);
  ASSERT_NE(first, nullptr);
  Lock copy = first;
  first.reset();
  EXPECT_EQ(try_lock_own_directory(normalize_case(directory)), nullptr);
  copy.reset();
  EXPECT_NE(try_lock_own_directory(directory), nullptr);
  EXPECT_EQ(try_lock_own_directory(file), nullptr);
}

TEST_F(WindowsFiles, FailedReplacementKeepsContentAndRemovesTemporaryFile) {
  write_file(file, "old");
  Handle holder = adopt_handle(CreateFileW(to_long_path(file).c_str(), GENERIC_READ, FILE_SHARE_READ, nullptr,
                                           OPEN_EXISTING, 0, nullptr));
  EXPECT_THROW(replace_file(file, "new"), FileError);
  EXPECT_EQ(read_file(file).view(), "old");
  EXPECT_EQ(list_directory(directory).size(), 1U);
  holder.reset();
  replace_file(file, "new");
  EXPECT_EQ(read_file(file).view(), "new");
}

TEST_F(WindowsFiles, CreateFileNeverOverwrites) {
  EXPECT_TRUE(create_file(file, "first"));
  EXPECT_FALSE(create_file(join_path(directory, "FILE"), "second"));
  EXPECT_FALSE(create_file(directory, ""));
  append_file(file, "!");
  EXPECT_EQ(read_file(file).view(), "first!");
}

TEST_F(WindowsFiles, KeepsTimesToATenthOfAMicrosecond) {
  write_file(file, "");
  const FileTime time(std::chrono::nanoseconds(1'000'000'000'123'456'700));
  set_modification_time(file, time);
  EXPECT_EQ(get_file_info(file).modified, time);
}

}  // namespace
}  // namespace cliscript::os
