#include <gtest/gtest.h>

#include "os/windows/win32.h"
#include "supervisor_fixture.h"

namespace cliscript::os {
namespace {

using WindowsProcess = SupervisorTest;

TEST_F(WindowsProcess, InheritsNothingButItsStreams) {
  SECURITY_ATTRIBUTES inheritable{sizeof(SECURITY_ATTRIBUTES), nullptr, TRUE};
  HANDLE read_end = nullptr;
  HANDLE write_end = nullptr;
  ASSERT_TRUE(CreatePipe(&read_end, &write_end, &inheritable, 0));
  const Handle reader(read_end);
  Handle writer(write_end);
  start_pipeline({.stages = {make_probe_options({"hang"})}});
  writer.reset();
  EXPECT_FALSE(PeekNamedPipe(reader.get(), nullptr, 0, nullptr, nullptr, nullptr))
      << "the program holds the pipe";
}

TEST_F(WindowsProcess, RejectsTerminalsAndAllSignalsButKill) {
  SpawnOptions options = make_probe_options({"hang"});
  const PipelinePointer pipeline = start_pipeline({.stages = {options}});
  EXPECT_THROW(supervisor->send_signal(*pipeline, "TERM"), ProcessError);
  options.has_terminal = true;
  EXPECT_THROW(start_pipeline({.stages = {options}}), ProcessError);
}

}  // namespace
}  // namespace cliscript::os
