// The contract of os::Supervisor on every system.

#include <gtest/gtest.h>

#include "os/file_trees.h"
#include "random_text.h"
#include "supervisor_fixture.h"

namespace cliscript::os {
namespace {

using namespace std::chrono_literals;
using Streams = SupervisorTest;
using Pipelines = SupervisorTest;
using InteractiveInput = SupervisorTest;
using Termination = SupervisorTest;

// Far larger than a pipe's buffer.
constexpr std::size_t kLargeSize = 3'000'000;

SpawnOptions set_input(SpawnOptions options, Stream in = {.kind = Stream::Kind::input_pipe}) {
  options.in = std::move(in);
  return options;
}

TEST_F(Streams, StdoutStderrAndStatusAreSeparate) {
  const PipelinePointer pipeline = run_pipeline(
      {.stages = {make_probe_options({"bytes", "a\\0b", "+", "err-bytes", "e", "+", "exit", "7"})}});
  EXPECT_EQ(pipeline->out->view(), std::string_view("a\0b", 3));
  EXPECT_EQ(pipeline->processes[0].err->view(), "e");
  EXPECT_EQ(format_exit_status(pipeline), "7");
}

TEST_F(Streams, MergedStreamsKeepTheirOrder) {
  SpawnOptions options = make_probe_options({"bytes", "1", "+", "err-bytes", "2", "+", "bytes", "3"});
  options.err = options.out;
  EXPECT_EQ(run_pipeline({.stages = {options}})->out->view(), "123");
  options.err = options.out = make_file_stream("both");
  run_pipeline({.stages = {options}});
  EXPECT_EQ(read_file(scratch / "both").view(), "123");
}

TEST_F(Streams, NullDeviceIsEmptyAndDiscardsOutput) {
  SpawnOptions options =
      make_probe_options({"cat", "+", "err-flood", std::to_string(kLargeSize), "+", "bytes", "end"});
  options.err = {};
  const PipelinePointer pipeline = run_pipeline({.stages = {options}});
  EXPECT_EQ(pipeline->out->view(), "end");
  EXPECT_EQ(pipeline->processes[0].err->size(), 0U);
}

TEST_F(Streams, FileIsRedirectedDirectly) {
  write_file(scratch / "in", "12345");
  EXPECT_TRUE(run_pipeline({.stages = {set_input(make_probe_options({"seek"}), make_file_stream("in"))}})
                  ->out->view()
                  .starts_with("5"));
  SpawnOptions flood = make_probe_options({"flood", "5000"});
  flood.out = make_file_stream("out");
  EXPECT_FALSE(run_pipeline({.stages = {flood}, .max_output = 10})->has_overflowed);
  EXPECT_EQ(get_file_info(scratch / "out").size, 5000U);
}

TEST_F(Streams, FileIsTruncatedOrAppendedTo) {
  write_file(scratch / "out", "what was there");
  SpawnOptions options = make_probe_options({"bytes", "x"});
  for (const bool appends : {false, true, true}) {
    options.out = make_file_stream("out", appends);
    run_pipeline({.stages = {options}});
  }
  EXPECT_EQ(read_file(scratch / "out").view(), "xxx");
}

TEST_F(Streams, LargeInputAndOutputTransferConcurrently) {
  RandomText random(1);
  std::string bytes;
  while (bytes.size() < kLargeSize) bytes += random.bytes(5000);
  write_file(scratch / "in", bytes);
  Content input = make_content("first");
  input.append(Content::from_file(scratch / "in"));
  input.append(make_content("last"));
  const PipelinePointer pipeline =
      run_pipeline({.stages = {set_input(make_probe_options({"cat"}))}, .input = input});
  EXPECT_TRUE(pipeline->out->view() == "first" + bytes + "last");
}

TEST_F(Streams, UnreadInputDoesNotAffectStatus) {
  EXPECT_EQ(format_exit_status(run_pipeline({.stages = {set_input(make_probe_options({"exit", "4"}))},
                                             .input = make_content(std::string(kLargeSize, 'x'))})),
            "4");
}

TEST_F(Streams, OnlyOutputPastTheLimitOverflows) {
  EXPECT_FALSE(
      run_pipeline({.stages = {make_probe_options({"flood", "1000"})}, .max_output = 1000})->has_overflowed);
  EXPECT_TRUE(
      run_pipeline({.stages = {make_probe_options({"flood", "1001"})}, .max_output = 1000})->has_overflowed);
  const PipelinePointer pipeline = run_pipeline(
      {.stages = {make_probe_options({"err-flood", std::to_string(kLargeSize)})}, .max_output = 1000});
  EXPECT_TRUE(pipeline->has_overflowed);
  EXPECT_LT(pipeline->processes[0].err->size(), kLargeSize / 10);
  EXPECT_EQ(format_exit_status(pipeline), "0");
}

TEST_F(Streams, AProgramGetsItsOwnEnvironmentAndDirectory) {
  SpawnOptions options = make_probe_options({"env", "GIVEN", "+", "write", "here", "x"});
  options.environment = {"GIVEN=a b"};
  EXPECT_TRUE(run_pipeline({.stages = {options}})->out->view().starts_with("GIVEN=a b"));
  EXPECT_EQ(read_file(scratch / "here").view(), "x");
}

// 33 pipelines have more streams than one WaitForMultipleObjects call accepts.
TEST_F(Streams, ManyPipelinesRunConcurrently) {
  std::vector<PipelinePointer> pipelines;
  for (int number = 0; number <= 32; ++number) {
    const std::string name = std::to_string(number);
    pipelines.push_back(start_pipeline({.stages = {set_input(make_probe_options({"cat", "+", "exit", name}))},
                                        .input = make_content(name)}));
  }
  for (int number = 0; const auto& pipeline : pipelines) {
    EXPECT_EQ(format_exit_status(wait_for_exit(pipeline)), std::to_string(number));
    EXPECT_EQ(pipeline->out->view(), std::to_string(number));
    ++number;
  }
}

TEST_F(Pipelines, EachStageHasItsOwnErrorsAndStatus) {
  const PipelinePointer pipeline = run_pipeline(
      {.stages = {set_input(make_probe_options({"cat", "+", "err-bytes", "one", "+", "exit", "1"})),
                  make_probe_options({"cat", "+", "bytes", "b", "+", "exit", "2"}),
                  make_probe_options({"cat", "+", "err-bytes", "three"})},
       .input = make_content("a")});
  EXPECT_EQ(pipeline->out->view(), "ab");
  EXPECT_EQ(pipeline->processes[0].err->view(), "one");
  EXPECT_EQ(pipeline->processes[2].err->view(), "three");
  EXPECT_EQ(
      format_exit_status(pipeline, 0) + format_exit_status(pipeline, 1) + format_exit_status(pipeline, 2),
      "120");
}

TEST_F(Pipelines, MaxOutputDoesNotLimitStagePipes) {
  SpawnOptions last = make_probe_options({"cat"});
  last.out = make_file_stream("out");
  EXPECT_FALSE(run_pipeline({.stages = {make_probe_options({"flood", std::to_string(kLargeSize)}), last},
                             .max_output = 10})
                   ->has_overflowed);
  EXPECT_EQ(get_file_info(scratch / "out").size, kLargeSize);
}

TEST_F(Pipelines, StderrCanBePiped) {
  SpawnOptions first = make_probe_options({"bytes", "1", "+", "err-bytes", "2"});
  first.err = {.kind = Kind::stage_pipe};
  EXPECT_EQ(run_pipeline({.stages = {first, make_probe_options({"cat"})}})->out->view(), "12");
}

TEST_F(Pipelines, WriterWithoutReaderGetsSigpipe) {
  const PipelinePointer pipeline = run_pipeline(
      {.stages = {make_probe_options({"flood"}), make_probe_options({"cat"}), make_probe_options({"head"})}});
  EXPECT_EQ(format_exit_status(pipeline, 0), "PIPE");
  EXPECT_EQ(format_exit_status(pipeline, 1), "PIPE");
  EXPECT_EQ(format_exit_status(pipeline, 2), "0");
}

TEST_F(Pipelines, ExitsOnlyAfterAllStages) {
  const PipelinePointer pipeline = start_pipeline(
      {.stages = {make_probe_options({"await", "go", "+", "exit", "5"}), make_probe_options({"exit", "0"})}});
  wait_until([&] { return pipeline->processes[1].exit.has_value(); });
  EXPECT_FALSE(pipeline->has_exited);
  write_file(scratch / "go", "");
  EXPECT_EQ(format_exit_status(wait_for_exit(pipeline)), "5");
}

TEST_F(Pipelines, AMissingFileStartsNoStage) {
  SpawnOptions last = make_probe_options({"cat"});
  last.out = make_file_stream("no/such/directory");
  EXPECT_THROW(start_pipeline({.stages = {make_probe_options({"write", "ran", "x"}), last}}), FileError);
  supervisor->stop_all(1min);
  EXPECT_EQ(get_file_info(scratch / "ran").kind, FileKind::missing);
}

TEST_F(Pipelines, StartFailureKillsOtherStages) {
  SpawnOptions missing = make_probe_options({});
  missing.command = {scratch / "missing"};
  EXPECT_THROW(start_pipeline({.stages = {make_probe_options({"hang"}), missing}}), ProcessError);
  EXPECT_TRUE(list_descendants().empty());
}

TEST_F(InteractiveInput, AcceptsWritesUntilClosed) {
  const PipelinePointer pipeline =
      start_pipeline({.stages = {set_input(make_probe_options({"converse", ">"}))},
                      .input = make_content("one\n"),
                      .is_interactive = true});
  wait_for_text(pipeline->out, "heard one");
  EXPECT_TRUE(supervisor->get_input_state(*pipeline).is_open);
  supervisor->write(*pipeline, make_content("two\n"));
  wait_for_text(pipeline->out, "heard two");
  EXPECT_FALSE(pipeline->has_exited);
  supervisor->close_input(*pipeline);
  EXPECT_FALSE(supervisor->get_input_state(*pipeline).is_open);
  supervisor->write(*pipeline, make_content("three\n"));
  EXPECT_EQ(format_exit_status(wait_for_exit(pipeline)), "0");
  EXPECT_EQ(pipeline->out->view().find("three"), std::string_view::npos);
}

TEST_F(InteractiveInput, AWriteNeverBlocksAndClosingWaitsForIt) {
  const PipelinePointer pipeline = start_pipeline(
      {.stages = {set_input(make_probe_options({"await", "go", "+", "cat"}))}, .is_interactive = true});
  supervisor->write(*pipeline, make_content(std::string(kLargeSize, 'x')));
  supervisor->write(*pipeline, make_content("end"));
  EXPECT_GT(supervisor->get_input_state(*pipeline).unwritten, 0U);
  supervisor->close_input(*pipeline);
  write_file(scratch / "go", "");
  EXPECT_TRUE(wait_for_exit(pipeline)->out->view() == std::string(kLargeSize, 'x') + "end");
}

TEST_F(InteractiveInput, IsClosedOnceTheProgramHasEnded) {
  const PipelinePointer pipeline =
      run_pipeline({.stages = {set_input(make_probe_options({"exit", "0"}))}, .is_interactive = true});
  supervisor->write(*pipeline, make_content("late"));
  EXPECT_FALSE(supervisor->get_input_state(*pipeline).is_open);
}

TEST_F(Termination, ACrashHasItsSignal) {
  EXPECT_EQ(format_exit_status(run_pipeline({.stages = {make_probe_options({"crash"})}})), "SEGV");
}

TEST_F(Termination, KillReachesEveryStage) {
  const PipelinePointer pipeline =
      start_pipeline({.stages = {make_probe_options({"hang"}), make_probe_options({"hang"})}});
  supervisor->send_signal(*pipeline, "KILL");
  wait_for_exit(pipeline);
  EXPECT_EQ(format_exit_status(pipeline, 0) + format_exit_status(pipeline, 1), "KILLKILL");
}

TEST_F(Termination, KillPipelinePreservesOutput) {
  const PipelinePointer pipeline =
      start_pipeline({.stages = {make_probe_options({"bytes", "so far", "+", "pid", "id", "+", "hang"})}});
  wait_for_file("id");
  supervisor->kill_pipeline(*pipeline);
  EXPECT_EQ(format_exit_status(pipeline), "KILL");
  EXPECT_EQ(pipeline->out->view(), "so far");
}

TEST_F(Termination, KillPipelineKillsOnlyItsOwnDescendants) {
  const PipelinePointer other =
      start_pipeline({.stages = {make_probe_options({"pid", "other", "+", "hang"})}});
  const PipelinePointer pipeline =
      start_pipeline({.stages = {make_probe_options({"run", PROBE_PATH, "pid", "child", "+", "hang"})}});
  wait_for_file("other");
  wait_for_file("child");
  supervisor->kill_pipeline(*pipeline);
  wait_until([&] { return !is_alive("child"); });
  EXPECT_TRUE(is_alive("other"));
}

TEST_F(Termination, StopAllKillsProcessThatIgnoresSigint) {
  const PipelinePointer pipeline =
      start_pipeline({.stages = {make_probe_options({"ignore-int", "+", "pid", "id", "+", "hang"})}});
  wait_for_file("id");
  supervisor->stop_all(30ms);
  EXPECT_EQ(format_exit_status(pipeline), "KILL");
}

TEST_F(Termination, NoProgramOutlivesItsSupervisor) {
  start_pipeline({.stages = {make_probe_options({"ignore-int", "+", "pid", "id", "+", "hang"})}});
  wait_for_file("id");
  supervisor.reset();
  supervisor = Supervisor::create();
  EXPECT_FALSE(is_alive("id"));
}

constexpr bool kFindsDaemons = FINDS_DAEMONS;

class Daemons : public SupervisorTest {
 protected:
  void SetUp() override {
    if (!kFindsDaemons) GTEST_SKIP() << "this system cannot enumerate descendants";
  }
};

TEST_F(Daemons, NeitherDelayPipelineExitNorBlockOnOutput) {
  const PipelinePointer pipeline = run_pipeline(
      {.stages = {make_probe_options({"bytes", "mine", "+", "daemon", "await", "go", "+", "flood",
                                      std::to_string(kLargeSize), "+", "pid", "id", "+", "hang"})}});
  write_file(scratch / "go", "");
  wait_for_file("id");
  EXPECT_EQ(pipeline->out->view(), "mine");
  EXPECT_TRUE(is_alive("id"));
  supervisor->stop_all(0s);
  EXPECT_FALSE(is_alive("id"));
  EXPECT_FALSE(supervisor->get_orphan_crash());
}

TEST_F(Daemons, CrashIsDetected) {
  run_pipeline({.stages = {make_probe_options({"daemon", "await", "go", "+", "crash"})}});
  write_file(scratch / "go", "");
  wait_until([&] { return supervisor->get_orphan_crash().has_value(); });
  EXPECT_EQ(supervisor->get_orphan_crash().value_or(ExitStatus()).signal, "SEGV");
}

}  // namespace
}  // namespace cliscript::os
