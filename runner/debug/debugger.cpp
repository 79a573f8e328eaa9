#include "debug/debugger.h"

#include <span>

#include <format>
#include <utility>
#include "base/quoting.h"
#include "core/outcome.h"
#include "os/paths.h"
#include "os/system.h"
#include "parse/shell_command.h"
#include "process/programs.h"

namespace cliscript::debug {
namespace {

using Words = std::vector<std::string>;

constexpr std::uint64_t kMaxOutput = std::uint64_t{4} << 20U;
// A runaway recursion has many thousands of frames, and reading them all takes long.
constexpr const char* kMaxStackDepth = "100";

void add_each(Words& words, const std::string& flag, const Words& values) {
  for (const auto& value : values) words.insert(words.end(), {flag, value});
}

Variables parse_environment(const Words& environment) {
  Variables variables;
  for (const auto& entry : environment)
    variables.set(entry.substr(0, entry.find('=')), entry.substr(entry.find('=') + 1));
  return variables;
}

}  // namespace

Debugger::Debugger(Words command) : command_(std::move(command)) {
  // The name may be gdb-multiarch or lldb-14, but gdbserver and lldb-server only run the program.
  if (get_name().contains("server")) return;
  if (get_name().contains("gdb")) kind_ = Kind::gdb;
  if (get_name().contains("lldb")) kind_ = Kind::lldb;
}

std::optional<Debugger> Debugger::find() {
  for (const char* name : {"gdb", "lldb"}) {
    if (auto path =
            process::find_program(name, os::get_current_directory(), process::get_runner_search_path()))
      return Debugger({*std::move(path)});
  }
  return std::nullopt;
}

Debugger Debugger::from_command(const std::string& command) {
  Words words;
  for (const auto& word : parse::split_words(command)) {
    words.emplace_back();
    for (const auto& fragment : word.fragments) words.back() += fragment.text;
  }
  const auto path = words.empty() ? std::nullopt
                                  : process::find_program(words.front(), os::get_current_directory(),
                                                          process::get_runner_search_path());
  if (!path) throw_script_error("the debugger {} was not found", quote(command));
  words.front() = *path;
  return Debugger(std::move(words));
}

std::string Debugger::get_name() const { return os::get_base_name(command_.front()); }

os::PipelinePlan Debugger::plan_batch(os::ProcessId process, const Words& commands) const {
  Words words = command_;
  const std::string attached(kAttached);
  if (kind_ == Kind::gdb) {
    words.insert(words.end(), {"-nx", "-batch"});
    // Arguments are left out, since they may hold secrets.
    add_each(
        words, "-iex",
        {"set auto-load off", "set debuginfod enabled off", "set print frame-arguments none", "set width 0"});
    words.insert(words.end(), {"-p", std::to_string(process)});
    add_each(words, "-ex", {std::format("echo {}\\n", attached)});
    add_each(words, "-ex", commands);
  } else {
    words.insert(words.end(), {"--no-lldbinit", "--batch", "--source-quietly"});
    // lldb is told to print its frames as gdb does.
    add_each(
        words, "-o",
        {"settings set symbols.enable-external-lookup false",
         "settings set target.load-script-from-symbol-file false", "settings set stop-line-count-after 0",
         "settings set stop-line-count-before 0", "settings set stop-disassembly-count 0",
         R"(settings set frame-format "#${frame.index} {${function.name-without-args}} (){ at ${line.file.fullpath}:${line.number}}{ from ${module.file.fullpath}}\n")",
         std::format("process attach -p {}", process)});
    // lldb has no echo, and its `platform shell` needs a login shell, so it shows a setting that we do not
    // use.
    add_each(words, "-o",
             {std::format("settings set target.arg0 {}", attached), "settings show target.arg0"});
    add_each(words, "-o", commands);
  }
  const os::Stream merged{.kind = os::Stream::Kind::output};
  const Words environment{"PATH=" + os::get_environment_variable("PATH").value_or(""), "LC_ALL=C",
                          "DEBUGINFOD_URLS="};
  return {.stages = {{.command = words, .environment = environment, .directory = "/", .err = merged}},
          .max_output = kMaxOutput};
}

os::PipelinePlan Debugger::plan_thread_backtraces(os::ProcessId process) const {
  if (kind_ == Kind::gdb)
    return plan_batch(process, {std::string("thread apply all -ascending bt ") + kMaxStackDepth});
  return plan_batch(process, {std::format("thread backtrace -c {} all", kMaxStackDepth), "process detach"});
}

os::PipelinePlan Debugger::plan_crash_backtrace(os::ProcessId process) const {
  if (kind_ == Kind::gdb) {
    return plan_batch(process, {"handle all nostop noprint pass", "handle SIGINT nostop noprint pass",
                                "handle SIGSEGV SIGABRT SIGBUS SIGILL SIGFPE SIGSYS stop print", "continue",
                                "echo Thread 1\\n", std::string("bt ") + kMaxStackDepth, "kill"});
  }
  // lldb forgets how to handle signals at an exec, so it is told after the launcher's.
  Words commands{"settings set target.process.stop-on-exec true", "process continue",
                 "settings set target.process.stop-on-exec false",
                 "process handle -s false -n false -p true SIGPIPE SIGUSR1 SIGUSR2 SIGINT SIGTERM SIGHUP",
                 "process continue"};
  // It runs the commands of -k for a crash, but takes some threads' crashes for ordinary stops and goes on.
  const Words at_crash{std::string("thread backtrace -c ") + kMaxStackDepth, "process kill", "quit"};
  commands.insert(commands.end(), at_crash.begin(), at_crash.end());
  os::PipelinePlan plan = plan_batch(process, commands);
  add_each(plan.stages.front().command, "-k", at_crash);
  return plan;
}

os::SpawnOptions Debugger::plan_interactive_session(const os::SpawnOptions& program) const {
  Variables variables = parse_environment(program.environment);
  // A report should show at once. LeakSanitizer cannot work under a debugger.
  for (const char* name : {"ASAN_OPTIONS", "LSAN_OPTIONS", "MSAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS"})
    variables.set(name,
                  variables.get(name).value_or("") + ":log_path=stderr:abort_on_error=1:detect_leaks=0");
  process::inherit_terminal_type(variables);
  os::SpawnOptions session{.command = command_, .directory = program.directory};
  Words& words = session.command;
  const bool has_input = program.in.kind == os::Stream::Kind::file;
  // The debugger gets the user's home, for their own settings, and the program the script's.
  const std::string home = variables.get("HOME").value_or("");
  if (kind_ != Kind::other) variables.set("HOME", os::get_environment_variable("HOME").value_or(home));
  if (kind_ == Kind::gdb) {
    std::string arguments = "set args";
    for (const auto& argument : std::span(program.command).subspan(1))
      arguments += " " + quote_for_shell(argument);
    if (has_input) arguments += " < " + quote_for_shell(program.in.path);
    add_each(words, "-iex", {"set auto-load local-gdbinit off"});
    add_each(words, "-ex", {std::format("set environment HOME {}", home), arguments});
    words.insert(words.end(), {"-q", program.command.front()});
  } else {
    if (kind_ == Kind::lldb) {
      add_each(words, "-O", {std::format("settings set target.env-vars \"HOME={}\"", home)});
      if (has_input)
        add_each(words, "-O", {std::format("settings set target.input-path \"{}\"", program.in.path)});
      words.emplace_back("--");
    } else {
      session.in = program.in;
    }
    words.insert(words.end(), program.command.begin(), program.command.end());
  }
  session.environment = variables.get_entries();
  return session;
}

}  // namespace cliscript::debug
