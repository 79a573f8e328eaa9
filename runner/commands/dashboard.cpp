#include <algorithm>
#include <array>
#include <string_view>

#include "base/quoting.h"
#include "base/strings.h"
#include "commands/rows.h"

namespace cliscript::commands {
namespace {

Outcome attach_file(State& state, const Call& call) {
  const std::string& name = call.operands.front();
  state.get_log().on_attachment(name, state.get_files().open_source(name).load()->view());
  return Outcome::pass();
}

void validate_measurement_name(std::string_view name, const Call& /*call*/) {
  // ctest writes these for a test, and CDash would take a script's value for the test's own.
  constexpr auto kReservedNames = std::to_array<std::string_view>(
      {"Command Line", "Completion Status", "Environment", "Execution Time", "Exit Code", "Exit Value",
       "Fail Reason", "Pass Reason", "Processors"});
  if (name.empty()) throw_script_error("a measurement needs a name");
  if (std::ranges::contains(kReservedNames, name))
    throw_script_error("CTest and CDash reserve the measurement name {}; write another, such as {}",
                       quote(name), quote(to_lowercase(name)));
}

Outcome add_measurement(State& state, const Call& call) {
  validate_measurement_name(call.operands[0], call);
  state.get_log().on_measurement(call.operands[0], call.operands[1]);
  return Outcome::pass();
}

}  // namespace

CommandList make_dashboard_commands() {
  return {
      {.name = "attach",
       .operands = {kSource},
       .summary = "send a file or output to the dashboard",
       .run = attach_file},
      {.name = "measure",
       .operands = {{.name = "NAME", .check = validate_measurement_name}, {"VALUE"}},
       .summary = "send a number or text to the dashboard",
       .run = add_measurement},
  };
}

}  // namespace cliscript::commands
