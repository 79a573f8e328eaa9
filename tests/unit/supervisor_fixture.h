#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <vector>

#include "os/files.h"
#include "os/process.h"
#include "os/system.h"
#include "scratch_directory.h"

namespace cliscript::os {

// A fixture that runs real programs in a scratch directory.
class SupervisorTest : public testing::Test {
 protected:
  using PipelinePointer = std::shared_ptr<const Pipeline>;
  using Kind = Stream::Kind;

  static void SetUpTestSuite() {
    static std::once_flag once;
    std::call_once(once, initialize_process);
  }

  [[nodiscard]] SpawnOptions make_probe_options(std::vector<std::string> steps) const {
    // Under Wine, the path from the build lacks its drive.
    steps.insert(steps.begin(), find_real_path(PROBE_PATH).value_or(PROBE_PATH));
    return {.command = std::move(steps), .directory = scratch / "."};
  }

  [[nodiscard]] Stream make_file_stream(const std::string& name, bool appends = false) const {
    return {.kind = Kind::file, .path = scratch / name, .appends = appends};
  }

  // Joins the stages with pipes.
  PipelinePointer start_pipeline(PipelinePlan plan) {
    if (plan.max_output == 0) plan.max_output = 64U << 20U;
    for (std::size_t index = 1; index < plan.stages.size(); ++index)
      plan.stages[index - 1].out = plan.stages[index].in = {.kind = Kind::stage_pipe};
    return supervisor->start(plan);
  }

  // The deadline only prevents a defect from hanging the tests.
  void wait_until(const std::function<bool()>& condition) {
    using namespace std::chrono_literals;
    const auto deadline = Clock::now() + 1min;
    while (!condition()) {
      if (Clock::now() > deadline) throw std::runtime_error("wait_until timed out after 1 minute");
      supervisor->process_events(Clock::now() + 20ms);
    }
  }

  void wait_for_text(const SharedBytes& stream, std::string_view text) {
    wait_until([&] { return stream->view().contains(text); });
  }

  void wait_for_file(const std::string& name) {
    wait_until([&] { return get_file_info(scratch / name).kind != FileKind::missing; });
  }

  PipelinePointer wait_for_exit(PipelinePointer pipeline) {
    wait_until([&] { return pipeline->has_exited; });
    return pipeline;
  }

  PipelinePointer run_pipeline(PipelinePlan plan) { return wait_for_exit(start_pipeline(std::move(plan))); }

  // The file `name` contains the process id.
  bool is_alive(const std::string& name) {
    return format_exit_status(run_pipeline({.stages = {make_probe_options({"alive", name})}})) == "0";
  }

  // The stage's signal, or else its status.
  static std::string format_exit_status(const PipelinePointer& pipeline, std::size_t stage = 0) {
    const ExitStatus exit =
        pipeline->processes.at(stage).exit.value_or(ExitStatus{.signal = "still running"});
    return exit.signal.empty() ? std::to_string(exit.status) : exit.signal;
  }

  static Content make_content(std::string_view bytes) { return Content::from_bytes(share_bytes(bytes)); }

  // `supervisor` is declared last, so that processes exit before their directory is removed.
  ScratchDirectory scratch;
  std::unique_ptr<Supervisor> supervisor = Supervisor::create();
};

}  // namespace cliscript::os
