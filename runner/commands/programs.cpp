// exec, and the commands that prepare its input.
#include <algorithm>
#include <utility>

#include "commands/pipeline_planner.h"
#include "commands/process_flags.h"
#include "os/file_trees.h"
#include "os/paths.h"

namespace cliscript::commands {
namespace {

// Larger input waits on disk, not in memory.
constexpr std::uint64_t kMaxInputInMemory = std::uint64_t{8} << 20U;

void record_job_redirections(State& state, const process::JobRequest& request) {
  for (const auto& stage : request.plan.stages) {
    for (const os::Stream* stream : {&stage.out, &stage.err}) {
      if (stream->kind == os::Stream::Kind::file)
        state.get_provenance().get_baselines().record_job_write(os::resolve_symlinks(stream->path));
    }
  }
}

void record_inputs(State& state, const process::JobRequest& request) {
  engine::SectionBaselines& baselines = state.get_provenance().get_baselines();
  const auto record_input = [&](std::string_view name) {
    if (!name.empty()) baselines.record_input(os::make_absolute(state.get_scope().directory, name));
  };
  record_input(request.plan.stages.front().in.path);
  std::ranges::for_each(request.plan.input.get_files(), record_input);
  for (const auto& stage : request.stages) {
    for (const std::string_view argument : stage.arguments) {
      record_input(argument);
      // A name may be a part of the argument, as in "if=in" and in a shell's text.
      for (std::size_t begin = 0, end = 0; begin < argument.size(); begin = end + 1) {
        end = std::min(argument.find_first_of(" \t\n\"',;<=@|", begin), argument.size());
        record_input(argument.substr(begin, end - begin));
      }
    }
  }
}

Outcome run_programs(State& state, const Call& call) {
  state.get_provenance().get_baselines().refresh();
  process::JobRequest request = plan_pipeline(state, call);
  record_inputs(state, request);
  state.get_debug_hook().before_pipeline(state, request);
  state.get_launch_history().last_start = state.get_position().trace;
  if (!call.job) {
    state.get_launch_history().last_foreground = {.request = request, .trace = state.get_position().trace};
    return state.collect_job_results(state.get_jobs().run(std::move(request), state.get_position().trace));
  }
  if (request.involves_tested_program)
    state.get_launch_history().last_tested_start = state.get_position().trace;
  record_job_redirections(state, request);
  state.get_jobs().start(std::move(request), state.get_position().trace, *call.job);
  state.get_debug_hook().after_job_start(state);
  state.get_scope().output = process::Output::make_absent(
      "the last command started a job, whose output is here only after wait; or use await -job=NAME");
  return Outcome::pass();
}

// The program gets the file's content at this line, whatever happens to the file afterwards.
os::Content snapshot_input(State& state, const std::string& name, std::string_view role) {
  const os::Content content = state.get_files().open_source(name);
  state.get_provenance().get_baselines().record_input(state.get_files().resolve_path(name));
  if (content.get_files().empty() || content.size() <= kMaxInputInMemory)
    return os::Content::from_bytes(content.load());
  const std::string copy = os::join_path(
      os::make_private_directory(os::join_path(state.get_workspace().get_root(), "script.")), role);
  os::copy_all(content.open(), os::open_for_writing(copy, false), state.get_cancellation_check());
  return os::Content::from_file(copy);
}

Outcome set_stdin(State& state, const Call& call) {
  state.get_processes().pending_input.piped = snapshot_input(state, call.operands.front(), "stdin");
  return Outcome::pass();
}

Outcome set_typed_input(State& state, const Call& call) {
  state.get_processes().pending_input.typed = snapshot_input(state, call.operands.front(), "ttyin");
  state.get_processes().pending_input.terminal_is_stdin = call.has_flag("stdin");
  return Outcome::pass();
}

}  // namespace

CommandList make_program_commands() {
  return {
      {.name = "exec",
       .flags = {kExitFlag,
                 kSignalFlag,
                 kTimeoutFlag,
                 {"no-output"},
                 {"merge"},
                 {"tty"},
                 {"binary"},
                 {"interactive"},
                 {"screen"},
                 {"styles"},
                 {"size", "COLSxROWS", validate_with<read_size>}},
       .operands = {{"PROG"}, {"ARG", Kind::argument, Count::any}},
       .summary = "run a program or a pipeline and keep its output; a last word & or &NAME& makes it a job",
       .role = Role::check,
       .run = run_programs,
       .validate = validate_pipeline,
       .in_testscript = true,
       .strict_flags = true,
       .can_be_job = true},
      {.name = "stdin",
       .operands = {kSource},
       .summary = "give the next program this standard input",
       .run = set_stdin,
       .in_testscript = true},
      {.name = "ttyin",
       .flags = {{"stdin"}},
       .operands = {kSource},
       .summary = "give the next program a terminal, and type this on it",
       .run = set_typed_input,
       .in_testscript = true},
  };
}

}  // namespace cliscript::commands
