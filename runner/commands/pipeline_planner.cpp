#include "commands/pipeline_planner.h"

#include <algorithm>
#include <utility>

#include "commands/process_flags.h"
#include "os/paths.h"
#include "process/indirect_launch.h"

namespace cliscript::commands {

namespace {

using StreamKind = os::Stream::Kind;

// The stages that are programs. A built-in at the start is not one, and has no flags of ours.
std::vector<const Call*> list_stages(const Call& call) {
  std::vector<const Call*> stages;
  if (!call.piped_in) stages.push_back(&call);
  for (const auto& stage : call.later_stages) stages.push_back(&stage);
  return stages;
}

bool needs_terminal(const Call& stage) { return stage.has_flag("tty") || read_screen_view(stage); }

bool has_redirection(const Call& stage, int descriptor) {
  return std::ranges::any_of(stage.redirections, [descriptor](const engine::Redirection& each) {
    return each.descriptor == descriptor;
  });
}

class PipelinePlanner {
 public:
  PipelinePlanner(State& state, const Call& call)
      : state_(state),
        call_(call),
        stages_(list_stages(call)),
        input_(std::exchange(state.get_processes().pending_input, {})) {}

  process::JobRequest plan() {
    state_.get_processes().defects.configure(state_.get_scope().variables, state_.get_scope().directory);
    state_.get_scope().variables.set("PWD", state_.get_scope().directory);
    const Platform& platform = state_.get_settings().programs.platform;
    request_.prefix = call_.prefix;
    request_.under_wine = platform.needs_wine();
    request_.requires_no_output = has_flag("no-output");
    request_.screen_view = read_screen_view(*stages_.back());
    request_.crlf_as_lf =
        platform.is_windows() && !has_flag("binary") && !has_flag("tty") && !request_.screen_view;
    request_.plan.is_interactive = has_flag("interactive");
    request_.plan.max_output = state_.get_settings().max_output;
    for (const Call* stage : stages_) add_stage(*stage);
    connect_input();
    const std::vector<std::string> inputs = list_input_files();
    for (std::size_t index = 0; index < stages_.size(); ++index) connect_output(index, inputs);
    if (has_flag("size") && !request_.has_terminal()) throw_script_error("-size needs a terminal: add -tty");
    return std::move(request_);
  }

 private:
  [[nodiscard]] bool has_flag(std::string_view flag) const {
    return std::ranges::any_of(stages_, [flag](const Call* stage) { return stage->has_flag(flag); });
  }

  void add_stage(const Call& stage) {
    std::optional<Variables> stage_variables;
    if (!stage.assignments.empty()) {
      stage_variables = state_.get_scope().variables;
      for (const auto& [name, value] : stage.assignments) stage_variables->set(name, value);
      state_.get_processes().defects.configure(*stage_variables, state_.get_scope().directory);
    }
    const Variables& variables = stage_variables ? *stage_variables : state_.get_scope().variables;
    const auto arguments = std::span(stage.operands).subspan(1);
    process::validate_indirect_launch(stage.operands, state_.get_settings().programs,
                                      state_.get_scope().directory);
    auto [launch, tested_as, notes] = find_stage_program(stage, variables);
    // A shell starts a program under the name that was typed, and messages such as "ls: ..." show it.
    if (call_.transcript != nullptr && tested_as.empty()) launch.argv0 = stage.operands.front();
    const std::vector<std::string> command =
        state_.get_processes().programs.monitor_shell_text(stage.operands);
    launch.command.insert(launch.command.end(), std::next(command.begin()), command.end());
    launch.environment = variables.get_entries();
    launch.directory = state_.get_scope().directory;
    launch.has_terminal = needs_terminal(stage);

    if (launch.has_terminal && !variables.get("TERM")) launch.environment.emplace_back("TERM=xterm");
    if (!request_.stages.empty()) launch.in.kind = StreamKind::stage_pipe;
    request_.involves_tested_program |= !tested_as.empty() || names_tested_program(arguments);
    request_.plan.stages.push_back(std::move(launch));
    request_.stages.push_back({.program = stage.operands.front(),
                               .expected_exit = get_expected_exit(stage),
                               .tested_name = std::move(tested_as),
                               .arguments = {arguments.begin(), arguments.end()},
                               .lookup_notes = std::move(notes)});
    if (const auto size = stage.get_flag("size")) request_.plan.size = read_size(*size);
    if (const auto limit = stage.get_flag("timeout"))
      request_.timeout =
          std::min(parse::parse_timeout(*limit), request_.timeout.value_or(parse::Duration::max()));
  }

  [[nodiscard]] process::Programs::Found find_stage_program(const Call& stage,
                                                            const Variables& variables) const {
    const std::string& name = stage.operands.front();
    const std::string& directory = state_.get_scope().directory;
    const bool allows_failure =
        read_expected_exit(state_, stage).value_or(process::ExpectedExit()).accepts_start_failure();
    // Such a file need not be executable.
    const bool is_unstartable =
        allows_failure && os::has_separator(name) && !process::find_program(name, directory, variables);
    auto found = is_unstartable
                     ? process::Programs::Found{.launch = {.command = {os::make_absolute(directory, name)}}}
                     : state_.get_processes().programs.find(name, directory, variables);
    found.launch.allows_exec_failure = allows_failure;
    return found;
  }

  [[nodiscard]] bool names_tested_program(std::span<const std::string> arguments) const {
    for (const auto& program : state_.get_settings().programs.by_name) {
      const auto mentions_program = [&program](const std::string& argument) {
        return argument.contains(program.first);
      };
      if (std::ranges::any_of(arguments, mentions_program)) return true;
    }
    return false;
  }

  // A transcript's status is accepted as with -exit, and is compared later.
  [[nodiscard]] process::ExpectedExit get_expected_exit(const Call& stage) const {
    const int status =
        call_.transcript == nullptr || &stage != stages_.back() ? 0 : call_.transcript->status.value_or(0);
    return status != 0 ? process::ExpectedExit{.statuses = {0, status}}
                       : read_expected_exit(state_, stage).value_or(process::ExpectedExit());
  }

  void connect_input() {
    os::PipelinePlan& plan = request_.plan;
    os::SpawnOptions& first = plan.stages.front();
    const bool has_file = has_redirection(*stages_.front(), 0);
    const bool is_on_terminal = first.has_terminal || (input_.typed && input_.terminal_is_stdin);
    if (input_.piped && input_.typed && is_on_terminal)
      throw_script_error("stdin and ttyin both give the program its standard input; use one");
    if ((has_file || call_.piped_in) && (input_.piped || input_.terminal_is_stdin))
      throw_script_error(
          "this line gives the program its standard input, and so did the stdin or ttyin before it; use one");
    if (input_.typed && !request_.has_terminal()) first.has_terminal = true;
    plan.terminal_input = input_.typed.value_or(os::Content());
    if (has_file) {
      first.in = open_input_file();
      // During an update, the overlay has a golden file's new text.
      if (auto text = state_.get_files().get_overlay().find_text(first.in.path)) {
        first.in = {.kind = StreamKind::input_pipe};
        plan.input = os::Content::from_bytes(std::move(text));
      }
    } else if (is_on_terminal && !call_.piped_in) {
      first.in.kind = StreamKind::terminal;
      if (input_.piped) plan.terminal_input = *input_.piped;
    } else if (call_.piped_in || input_.piped || (plan.is_interactive && !request_.has_terminal())) {
      first.in.kind = StreamKind::input_pipe;
      plan.input = call_.piped_in ? *call_.piped_in : input_.piped.value_or(os::Content());
    }
    if (plan.is_interactive && has_file && !request_.has_terminal())
      throw_script_error("-interactive and < both give the program its standard input; use one");
  }

  os::Stream open_input_file() {
    const auto& all = stages_.front()->redirections;
    const std::string name = std::ranges::find_if(all, [](const engine::Redirection& each) {
                               return each.descriptor == 0;
                             })->file.value_or("");
    return {.kind = StreamKind::file, .path = state_.get_files().resolve_path(name)};
  }

  [[nodiscard]] std::vector<std::string> list_input_files() const {
    std::vector<std::string> files = request_.plan.input.get_files();
    if (const os::Stream& in = request_.plan.stages.front().in; in.kind == StreamKind::file)
      files.push_back(in.path);
    return files;
  }

  void connect_output(std::size_t index, const std::vector<std::string>& inputs) {
    const Call& stage = *stages_[index];
    os::SpawnOptions& launch = request_.plan.stages[index];
    if (call_.transcript != nullptr) launch.err.kind = StreamKind::output;
    if (needs_terminal(stage)) launch.out.kind = launch.err.kind = StreamKind::terminal;
    if (index + 1 < stages_.size()) launch.out.kind = StreamKind::stage_pipe;
    for (const auto& [descriptor, file, appends] : stage.redirections) {
      if (descriptor == 0) continue;
      (descriptor == 1 ? launch.out : launch.err) =
          file ? os::Stream{.kind = StreamKind::file,
                            .path = state_.get_files().resolve_output_path(*file, appends, inputs),
                            .appends = appends}
               : launch.out;
    }
    if (stage.has_flag("merge")) launch.err = launch.out;
    if (launch.err.appends)
      request_.stages[index].stderr_file_offset = os::get_file_info(launch.err.path).size;
  }

  State& state_;
  const Call& call_;
  std::vector<const Call*> stages_;
  engine::PendingInput input_;
  process::JobRequest request_;
};

}  // namespace

void validate_pipeline(const Call& call, const Dialect& /*dialect*/) {
  const auto stages = list_stages(call);
  const bool requires_no_output =
      std::ranges::any_of(stages, [](const Call* stage) { return stage->has_flag("no-output"); });
  const auto writes_file = [](const engine::Redirection& each) { return each.descriptor != 0 && each.file; };
  for (const Call* stage : stages) {
    if (requires_no_output && std::ranges::any_of(stage->redirections, writes_file))
      throw_script_error(
          "-no-output cannot check a stream that goes to a file; check the other one, as with ! stderr .");
    reject_exit_with_signal(*stage);
    if (stage->has_flag("merge") && has_redirection(*stage, 2))
      throw_script_error("standard error is redirected twice: by -merge too");
    if (stage->has_flag("interactive") && call.job.value_or("").empty())
      throw_script_error("-interactive needs a job with a name: end the line with &NAME&");
    if (read_screen_view(*stage) && (stage != stages.back() || has_redirection(*stage, 1)))
      throw_script_error("-screen and -styles show the last stage's output, which cannot be redirected too");
  }
  if (call.is_negated() && (stages.back()->has_flag("exit") || stages.back()->has_flag("signal")))
    throw_script_error("-exit and -signal say how it must end; drop the !");
  if (std::ranges::count_if(stages, [](const Call* stage) { return needs_terminal(*stage); }) > 1)
    throw_script_error("only one stage of a pipeline can have the terminal");
}

process::JobRequest plan_pipeline(State& state, const Call& call) {
  return PipelinePlanner(state, call).plan();
}

}  // namespace cliscript::commands
