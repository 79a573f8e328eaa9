#include <gtest/gtest.h>

#include "os/windows/exit_status.h"

namespace cliscript::os {
namespace {

TEST(WindowsExitStatus, ACrashHasTheNearestSignal) {
  EXPECT_EQ(decode_exit_status(0xC000'0005).signal, "SEGV");
  EXPECT_EQ(decode_exit_status(0xC000'0005).description, "Access violation, status 0xC0000005");
  EXPECT_EQ(decode_exit_status(0xC000'00FD).signal, "SEGV");
  EXPECT_EQ(decode_exit_status(0xC000'0094).signal, "FPE");
  EXPECT_EQ(decode_exit_status(0x8000'0003).signal, "TRAP");
  EXPECT_EQ(decode_exit_status(0xC000'0409).signal, "ABRT");
  EXPECT_TRUE(is_crash(decode_exit_status(0xC000'0602)));
}

TEST(WindowsExitStatus, InterruptAndKillAreNotCrashes) {
  EXPECT_EQ(decode_exit_status(0xC000'013A).signal, "INT");
  EXPECT_EQ(decode_exit_status(kKilledStatus).signal, "KILL");
  EXPECT_FALSE(is_crash(decode_exit_status(0xC000'013A)));
  EXPECT_FALSE(is_crash(decode_exit_status(kKilledStatus)));
}

TEST(WindowsExitStatus, OrdinaryFailuresKeepTheirStatus) {
  for (const std::uint32_t status : {0U, 1U, 3U, 259U, 0xFFFF'FFFFU, 0x8007'0005U}) {
    EXPECT_EQ(decode_exit_status(status).status, static_cast<int>(status));
    EXPECT_EQ(decode_exit_status(status).signal, "");
    EXPECT_FALSE(decode_exit_status(status).never_started);
  }
}

TEST(WindowsExitStatus, AMissingDllMeansThatItNeverStarted) {
  EXPECT_TRUE(decode_exit_status(0xC000'0135).never_started);
}

TEST(WindowsExitStatus, AbortNeedsBothItsStatusAndItsMessage) {
  constexpr std::string_view kMessage = "terminate called after throwing an instance of 'int'\n";
  EXPECT_EQ(decode_exit_status(3, kMessage).signal, "ABRT");
  EXPECT_EQ(decode_exit_status(1, kMessage).signal, "");
  EXPECT_EQ(decode_exit_status(3, "no such job\n").signal, "");
}

}  // namespace
}  // namespace cliscript::os
