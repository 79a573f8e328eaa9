#include "update/transaction.h"

#include <gtest/gtest.h>

#include <chrono>
#include <string>
#include <vector>

#include "base/strings.h"
#include "core/outcome.h"
#include "os/file_trees.h"
#include "scratch_directory.h"

namespace cliscript::update {
namespace {

class TransactionTest : public testing::Test {
 protected:
  TransactionTest() {
    os::write_file(directory_ / "a", "old a");
    os::write_file(directory_ / "b", "old b");
  }

  Outcome write() {
    return try_run([this] { transaction_.write(); });
  }

  ScratchDirectory directory_;
  FileChanges changes_{{directory_ / "a", {"old a", "new a"}},
                       {directory_ / "b", {"old b", "new b"}},
                       {directory_ / "made/here/c", {std::nullopt, "new c"}}};
  Transaction transaction_{changes_, std::chrono::milliseconds(20)};
};

TEST_F(TransactionTest, UndoRestoresFilesAndRemovesWhatWasCreated) {
  ASSERT_TRUE(write().has_passed());
  EXPECT_TRUE(has_content(directory_ / "a", "new a") && has_content(directory_ / "made/here/c", "new c"));
  transaction_.undo();
  EXPECT_TRUE(has_content(directory_ / "a", "old a") && has_content(directory_ / "b", "old b"));
  EXPECT_EQ(os::list_directory(directory_ / ".").size(), 2U);
}

TEST_F(TransactionTest, UndoSkipsEditedFile) {
  ASSERT_TRUE(write().has_passed());
  os::write_file(directory_ / "a", "edited a");
  os::write_file(directory_ / "made/here/c", "edited c");
  transaction_.undo();
  EXPECT_TRUE(has_content(directory_ / "a", "edited a") &&
              has_content(directory_ / "made/here/c", "edited c"));
  EXPECT_TRUE(has_content(directory_ / "b", "old b"));
}

TEST_F(TransactionTest, NothingIsWrittenIfOneFileHasChanged) {
  os::write_file(directory_ / "b", "edited b");
  EXPECT_TRUE(write().diagnostic.reason.contains("has changed since it was read"));
  EXPECT_TRUE(has_content(directory_ / "a", "old a") && has_content(directory_ / "made", std::nullopt));
}

TEST_F(TransactionTest, RemovesStagingFileOfKilledUpdate) {
  os::write_file(os::get_staging_path(directory_ / "a"), "new");
  ASSERT_TRUE(write().has_passed());
  EXPECT_TRUE(has_content(directory_ / "a", "new a"));
  EXPECT_EQ(os::list_directory(directory_ / ".").size(), 3U);
}

TEST_F(TransactionTest, LockWaitTimesOut) {
  const os::Lock lock = os::try_lock_directory(directory_ / ".");
  EXPECT_TRUE(write().diagnostic.reason.contains("timed out waiting for the lock"));
  EXPECT_TRUE(has_content(directory_ / "a", "old a"));
}

}  // namespace
}  // namespace cliscript::update
