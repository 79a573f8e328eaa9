#include "process/exit_evaluation.h"

#include <gtest/gtest.h>

namespace cliscript::process {
namespace {

using Kind = Outcome::Kind;

struct StageResult {
  std::optional<os::ExitStatus> exit;
  std::string stderr_text{};
  ExpectedExit expected_exit{};
};

Job make_job(const std::vector<StageResult>& stages) {
  Job job;
  auto pipeline = std::make_shared<os::Pipeline>();
  pipeline->has_exited = true;
  for (const auto& [exit, stderr_text, expected_exit] : stages) {
    job.request.stages.push_back({.program = "tool", .expected_exit = expected_exit});
    job.request.plan.stages.emplace_back();
    pipeline->processes.push_back({.err = std::make_shared<os::Bytes>(stderr_text), .exit = exit});
    pipeline->has_exited &= exit.has_value();
  }
  job.pipeline = pipeline;
  return job;
}

StageResult make_exited_stage(int status, std::string stderr_text = "", ExpectedExit expected_exit = {}) {
  return {os::ExitStatus{.status = status}, std::move(stderr_text), std::move(expected_exit)};
}

StageResult make_signalled_stage(std::string signal, ExpectedExit expected_exit = {}) {
  return {os::ExitStatus{.signal = std::move(signal)}, "", std::move(expected_exit)};
}

Outcome evaluate_stages(const std::vector<StageResult>& stages) {
  return evaluate_exits(make_job(stages)).value_or(Outcome::create(Kind::skip, "no outcome yet"));
}

// `status` with `line` is fatal, neither is alone, and `-exit` can expect the status.
void expect_fatal_signature(int status, const std::string& line, std::string_view reason) {
  const Outcome outcome = evaluate_stages({make_exited_stage(status, "a notice\n" + line + "\n")});
  EXPECT_EQ(outcome.kind, Kind::fatal) << line;
  EXPECT_TRUE(outcome.diagnostic.reason.contains(reason)) << outcome.diagnostic.reason;
  EXPECT_EQ(evaluate_stages({make_exited_stage(status, "an ordinary error\n")}).kind, Kind::failed) << status;
  EXPECT_EQ(evaluate_stages({make_exited_stage(9, line)}).kind, Kind::failed) << line;
  EXPECT_TRUE(evaluate_stages({make_exited_stage(status, line, {.statuses = {status}})}).has_passed())
      << line;
}

TEST(ExitEvaluation, EachLoaderErrorIsAFailedStart) {
  for (const auto& [status, line] : std::initializer_list<std::pair<int, std::string>>{
           {127, "tool: error while loading shared libraries: libx.so.1: wrong ELF class"},
           {127, "tool: symbol lookup error: tool: undefined symbol: f"},
           {127, "Error loading shared library libx.so.1: Out of memory (needed by tool)"},
           {127, "Error relocating tool: unsupported relocation type 37"},
           {1, "tool: /lib/libc.so.6: version `GLIBC_9.9' not found (required by tool)"},
           {1, R"(ld-elf.so.1: Shared object "libx.so.1" not found, required by "tool")"},
           {255, "qemu-aarch64: Could not open '/lib/ld-linux-aarch64.so.1': No such file or directory"},
           {53, "0024:err:module:import_dll Library x.dll (which is needed by L\"tool.exe\") not found"}}) {
    expect_fatal_signature(status, line, "tool could not start: " + line);
  }
}

TEST(ExitEvaluation, AProgramsOwnMissingDependencyIsAnOrdinaryFailure) {
  EXPECT_EQ(evaluate_stages({make_exited_stage(1, "package 'x' not found (required by y)\n")}).kind,
            Kind::failed);
}

TEST(ExitEvaluation, AShellErrorIsAFailedStart) {
  expect_fatal_signature(127, "sh: 1: tol: not found", "could not start");
  expect_fatal_signature(126, "env: 'tool': Permission denied", "could not start");
}

TEST(ExitEvaluation, APanicIsACrash) {
  expect_fatal_signature(101, "thread 'main' panicked at src/main.rs:2:5:", "panicked");
  expect_fatal_signature(2,
                         "panic: index out of range\n\ngoroutine 1 [running]:", "panic: index out of range");
  EXPECT_EQ(evaluate_stages({make_exited_stage(2, "fatal error: no input files\n")}).kind, Kind::failed);
}

TEST(ExitEvaluation, AShellsStatusForACrashIsACrash) {
  for (const int status : {132, 133, 134, 135, 136, 137, 139}) {
    EXPECT_EQ(evaluate_stages({make_exited_stage(status)}).kind, Kind::fatal) << status;
    EXPECT_TRUE(evaluate_stages({make_exited_stage(status, "", {.statuses = {status}})}).has_passed())
        << status;
  }
  for (const int status : {130, 141, 143})
    EXPECT_EQ(evaluate_stages({make_exited_stage(status)}).kind, Kind::failed) << status;
}

TEST(ExitEvaluation, ASignalIsACrashUnlessExpectedOrSent) {
  EXPECT_EQ(evaluate_stages({make_signalled_stage("SEGV")}).kind, Kind::fatal);
  EXPECT_EQ(evaluate_stages({make_signalled_stage("SEGV", {.signal = "ABRT"})}).kind, Kind::fatal);
  EXPECT_TRUE(evaluate_stages({make_signalled_stage("SEGV", {.signal = "SEGV"})}).has_passed());
  Job job = make_job({make_signalled_stage("USR1")});
  job.signals_sent = {"USR1"};
  EXPECT_EQ(evaluate_exits(job).value_or(Outcome()).kind, Kind::failed);
}

TEST(ExitEvaluation, AnEarlierStageMustSucceedOrHaveABrokenPipe) {
  EXPECT_TRUE(evaluate_stages({make_signalled_stage("PIPE"), make_exited_stage(0)}).has_passed());
  EXPECT_TRUE(
      evaluate_stages({make_exited_stage(1, "", {.statuses = {1}}), make_exited_stage(0)}).has_passed());
  EXPECT_EQ(evaluate_stages({make_exited_stage(0), make_signalled_stage("PIPE")}).kind, Kind::fatal);
  const Outcome outcome = evaluate_stages({make_exited_stage(1), make_exited_stage(0)});
  EXPECT_EQ(outcome.kind, Kind::failed);
  EXPECT_TRUE(outcome.diagnostic.reason.contains("stage 1"));
}

TEST(ExitEvaluation, APrefixDoesNotApplyToAnEarlierStage) {
  Job job = make_job({make_exited_stage(1), make_exited_stage(1)});
  for (const auto prefix : {parse::Prefix::must_fail, parse::Prefix::may_fail}) {
    job.request.prefix = prefix;
    EXPECT_TRUE(apply_prefix(evaluate_exits(job).value_or(Outcome()), prefix).is_failure());
  }
}

TEST(ExitEvaluation, ACrashNeedsNoWaitForTheOtherStages) {
  EXPECT_EQ(evaluate_stages({make_signalled_stage("ABRT"), {.exit = std::nullopt}}).kind, Kind::fatal);
  EXPECT_FALSE(evaluate_exits(make_job({{.exit = std::nullopt}, make_exited_stage(0)})));
}

TEST(ExitEvaluation, SignalsFromTheScriptDoNotMarkAJobAsBeingStopped) {
  Job job = make_job({make_signalled_stage("SEGV")});
  job.request.stages.front().tested_name = "tool";
  job.signals_sent = {"INT", "KILL"};
  for (const bool is_being_stopped : {false, true}) {
    job.is_being_stopped = is_being_stopped;
    const auto launch =
        evaluate_exits(job).value_or(Outcome()).diagnostic.crashed_launch.value_or(LaunchId());
    EXPECT_EQ(launch.program, "tool");
    EXPECT_EQ(launch.was_being_stopped, is_being_stopped);
  }
}

TEST(ExitEvaluation, AnUnreadableStderrFileDoesNotChangeTheOutcome) {
  Job job = make_job({make_exited_stage(127)});
  for (const char* path : {"missing/stderr", "."}) {
    job.request.plan.stages.front().err = {.kind = os::Stream::Kind::file, .path = path};
    EXPECT_EQ(evaluate_exits(job).value_or(Outcome()).diagnostic.reason, "tool exited with status 127");
  }
}

}  // namespace
}  // namespace cliscript::process
