// Terminals and signals, which os::Supervisor has only on POSIX systems.

#include <gtest/gtest.h>
#include <sys/stat.h>

#include "os/file_trees.h"
#include "supervisor_fixture.h"

namespace cliscript::os {
namespace {

using namespace std::chrono_literals;

class PosixPrograms : public SupervisorTest {
 protected:
  [[nodiscard]] SpawnOptions make_shell_options(const std::string& command) const {
    return {.command = {"/bin/sh", "-c", command},
            .environment = {"PATH=" + get_environment_variable("PATH").value_or("/bin:/usr/bin")},
            .directory = scratch / "."};
  }

  static SpawnOptions attach_terminal(SpawnOptions options) {
    options.in = options.out = options.err = {.kind = Kind::terminal};
    options.has_terminal = true;
    return options;
  }
};
using Terminals = PosixPrograms;
using Signals = PosixPrograms;

TEST_F(PosixPrograms, TheFirstArgumentCanDifferFromThePath) {
  SpawnOptions options = make_shell_options("echo $0");
  options.argv0 = "/another/sh";
  EXPECT_EQ(run_pipeline({.stages = {options}})->out->view(), "/another/sh\n");
}

TEST_F(PosixPrograms, AProgramHoldsNoDescriptorOfAnother) {
  SpawnOptions waiting = make_probe_options({"cat"});
  waiting.in = {.kind = Kind::input_pipe};
  const PipelinePointer first = start_pipeline({.stages = {waiting}, .is_interactive = true});
  start_pipeline({.stages = {make_probe_options({"hang"})}});
  supervisor->close_input(*first);
  EXPECT_EQ(format_exit_status(wait_for_exit(first)), "0");
}

TEST_F(PosixPrograms, NamedPipeIsRejectedWithoutBlocking) {
  ASSERT_EQ(mkfifo((scratch / "pipe").c_str(), 0600), 0);
  SpawnOptions options = make_probe_options({"cat"});
  options.in = make_file_stream("pipe");
  EXPECT_THROW(start_pipeline({.stages = {options}}), FileError);
}

TEST_F(PosixPrograms, AFailureToStartNamesItsCause) {
  const auto get_start_error = [this](const SpawnOptions& options) -> std::string {
    try {
      start_pipeline({.stages = {options}});
    } catch (const ProcessError& error) {
      return error.what();
    }
    return "it started";
  };
  write_file(scratch / "script", "#!/no/such/interpreter\n", 0755);
  EXPECT_NE(get_start_error({.command = {scratch / "script"}}).find("its interpreter"), std::string::npos);
  EXPECT_NE(get_start_error({.command = {scratch / "missing"}}).find("the file does not exist"),
            std::string::npos);
  EXPECT_NE(get_start_error({.command = {PROBE_PATH}, .directory = scratch / "missing"})
                .find("the current directory"),
            std::string::npos);
}

TEST_F(Terminals, StreamsAttachIndependently) {
  EXPECT_EQ(run_pipeline({.stages = {attach_terminal(make_probe_options({"terminals"}))}})->terminal->view(),
            "terminals: 0 1 2\r\n");
  SpawnOptions options = attach_terminal(make_probe_options({"terminals"}));
  options.out = {.kind = Kind::output};
  EXPECT_EQ(run_pipeline({.stages = {options}})->out->view(), "terminals: 0 2\n");
}

TEST_F(Terminals, ControllingTerminalWorksWithPipedStreams) {
  SpawnOptions options = make_probe_options({"ask", "name? "});
  EXPECT_EQ(format_exit_status(run_pipeline({.stages = {options}})), "99");
  options.has_terminal = true;
  const PipelinePointer pipeline =
      run_pipeline({.stages = {options}, .terminal_input = make_content("Ada\n")});
  EXPECT_EQ(pipeline->out->view(), "answer: Ada\n");
  EXPECT_NE(pipeline->terminal->view().find("name? "), std::string_view::npos);
}

TEST_F(Terminals, InitialInputEndsWithEndOfFile) {
  SpawnOptions options = attach_terminal(make_probe_options({"cat"}));
  options.out = {.kind = Kind::output};
  for (const char* typed : {"", "line\n", "no newline"})
    EXPECT_EQ(run_pipeline({.stages = {options}, .terminal_input = make_content(typed)})->out->view(), typed);
}

TEST_F(Terminals, AllOutputBeforeExitIsRead) {
  // The terminal adds a CR to each line of 16 bytes.
  EXPECT_EQ(
      run_pipeline({.stages = {attach_terminal(make_probe_options({"flood", "160000"}))}})->terminal->size(),
      170000U);
}

TEST_F(Terminals, AResizeReachesTheProgram) {
  const PipelinePointer pipeline =
      start_pipeline({.stages = {attach_terminal(make_shell_options("stty size; read line; stty size"))},
                      .is_interactive = true,
                      .size = {.columns = 100, .rows = 30}});
  wait_for_text(pipeline->terminal, "30 100");
  supervisor->resize(*pipeline, {.columns = 40, .rows = 10});
  supervisor->write(*pipeline, make_content("\r"));
  EXPECT_TRUE(wait_for_exit(pipeline)->terminal->view().ends_with("10 40\r\n"));
}

TEST_F(Terminals, TheInputStateFollowsTheProgramsMode) {
  const PipelinePointer pipeline = start_pipeline(
      {.stages = {attach_terminal(make_shell_options("read line; stty raw -echo; echo ready; read line"))},
       .is_interactive = true});
  const InputState cooked = supervisor->get_input_state(*pipeline);
  EXPECT_TRUE(cooked.is_open && cooked.terminal_echoes && !cooked.terminal_is_raw);
  supervisor->write(*pipeline, make_content("\r"));
  wait_for_text(pipeline->terminal, "ready");
  const InputState raw = supervisor->get_input_state(*pipeline);
  EXPECT_TRUE(raw.is_open && !raw.terminal_echoes && raw.terminal_is_raw);
}

TEST_F(Terminals, CtrlCInterruptsTheProgram) {
  const PipelinePointer pipeline =
      start_pipeline({.stages = {attach_terminal(make_probe_options({"out", "ready", "+", "hang"}))},
                      .is_interactive = true});
  wait_for_text(pipeline->terminal, "ready");
  supervisor->write(*pipeline, make_content("\3"));
  EXPECT_EQ(format_exit_status(wait_for_exit(pipeline)), "INT");
}

TEST_F(Signals, SignalReachesStageButNotItsChild) {
  const PipelinePointer pipeline =
      start_pipeline({.stages = {make_probe_options({"run", PROBE_PATH, "pid", "child", "+", "hang"})}});
  wait_for_file("child");
  supervisor->send_signal(*pipeline, "USR1");
  EXPECT_EQ(format_exit_status(wait_for_exit(pipeline)), "USR1");
  EXPECT_TRUE(is_alive("child"));
}

TEST_F(Signals, StopAllSendsSigintFirstEvenToStoppedProcess) {
  const PipelinePointer trapping =
      start_pipeline({.stages = {make_probe_options({"trap-int", "+", "pid", "id", "+", "hang"})}});
  const PipelinePointer plain = start_pipeline({.stages = {make_probe_options({"hang"})}});
  wait_for_file("id");
  supervisor->send_signal(*trapping, "STOP");
  supervisor->stop_all(1min);
  EXPECT_EQ(format_exit_status(trapping), "42");
  EXPECT_EQ(format_exit_status(plain), "INT");
}

TEST_F(Signals, ProgramStartsWithDefaultDispositions) {
  for (const std::string signal : {"PIPE", "TERM", "HUP", "XFSZ"})
    EXPECT_EQ(format_exit_status(
                  run_pipeline({.stages = {make_shell_options("ulimit -c 0; kill -s " + signal + " $$")}})),
              signal);
}

}  // namespace
}  // namespace cliscript::os
