// Test doubles and resources for programs: stubs and ports.
#include <algorithm>
#include <format>
#include <random>
#include <utility>

#include "base/quoting.h"
#include "base/strings.h"
#include "commands/rows.h"
#include "os/lock.h"
#include "parse/reference.h"

namespace cliscript::commands {
namespace {

int read_stub_status(std::string_view text) {
  return static_cast<int>(parse::parse_integer(text, "an exit status from 0 to 255", 0, 255));
}

Outcome define_stub(State& state, const Call& call) {
  const auto read_flag_file = [&](std::string_view flag) {
    const auto name = call.get_flag(flag);
    return name ? std::string(state.get_files().open_source(std::string(*name)).load()->view()) : "";
  };
  const auto input_name = call.get_flag("stdin");
  state.get_processes().programs.add_stub(
      call.operands.front(),
      {.status = read_stub_status(call.get_flag("exit").value_or("0")),
       .out = read_flag_file("stdout"),
       .err = read_flag_file("stderr"),
       .input_path = input_name ? state.get_files().resolve_writable_path(std::string(*input_name)) : ""},
      state.get_scope().variables);
  return Outcome::pass();
}

Outcome check_or_print_calls(State& state, const Call& call) {
  const std::string& name = call.operands.front();
  if (!state.get_processes().programs.has_stub(name))
    throw_script_error("there is no stub named {}", quote(name));
  const os::SharedBytes calls = state.get_processes().programs.get_launchers().read_stub_calls(name);
  const auto flag = call.get_flag("count");
  if (!flag) {
    state.get_provenance().record_stub_calls(name, calls);
    state.print_output(calls, "calls");
    return Outcome::pass();
  }
  const auto count = static_cast<std::size_t>(std::ranges::count(calls->view(), '\n'));
  const std::size_t expected_count = read_count(*flag);
  std::string reason = std::format("{} was called {}", name, format_count(count, "time", "times"));
  if (count != expected_count) reason += std::format(", expected {}", expected_count);
  return Outcome::from_check(count == expected_count, std::move(reason), [&state, calls](Diagnostic&) {
    state.get_log().on_output("calls", calls->view());
  });
}

// The search starts at random, so that a port which a script has just given up is seldom the next one's.
unsigned reserve_port(State& state) {
  const unsigned start = std::random_device()() % os::kPortCount;
  for (unsigned tried = 0; tried < os::kPortCount; ++tried) {
    const unsigned port = os::kFirstPort + ((start + tried) % os::kPortCount);
    if (os::Lock lock = os::try_reserve_port(port)) {
      state.get_processes().ports.push_back(std::move(lock));
      return port;
    }
  }
  throw_fatal("no loopback port is free");
}

void validate_port(const Call& call, const Dialect& /*dialect*/) {
  for (const auto& name : call.operands) {
    if (!call.has_unknown_values && (name.empty() || parse::get_name_length(name) < name.size()))
      throw_script_error("port takes the names of variables, not {}", quote(name));
  }
}

Outcome assign_ports(State& state, const Call& call) {
  for (const auto& name : call.operands) state.capture_variable(name, std::to_string(reserve_port(state)));
  return Outcome::pass();
}

}  // namespace

CommandList make_stub_commands() {
  return {
      {.name = "stub",
       .flags = {{"exit", "N", validate_with<read_stub_status>},
                 {"stdin", "FILE"},
                 {"stdout", "FILE"},
                 {"stderr", "FILE"}},
       .operands = {{"NAME"}},
       .summary =
           "put a stub program first on PATH, with this output and exit status; -stdin saves its input",
       .run = define_stub,
       .strict_flags = true},
      {.name = "calls",
       .flags = {kCountFlag},
       .operands = {{"NAME"}},
       .summary = "put a stub's calls into stdout, a line each; or check their number",
       .role = Role::check,
       .run = check_or_print_calls,
       .check_flag = "count"},
      {.name = "port",
       .operands = {{"VAR", Kind::text, Count::one_or_more}},
       .summary = "set variables to free loopback ports that no other script gets",
       .run = assign_ports,
       .validate = validate_port,
       .strict_flags = true},
  };
}

}  // namespace cliscript::commands
