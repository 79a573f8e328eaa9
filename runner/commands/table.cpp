#include "commands/table.h"

#include <format>
#include "base/quoting.h"
#include "commands/rows.h"
#include "text/similar.h"

namespace cliscript::commands {

std::span<const engine::Command> get_command_table() {
  static const CommandList all = [] {
    CommandList rows;
    for (const auto& group : {make_program_commands(), make_job_commands(), make_dialogue_commands(),
                              make_stub_commands(), make_pattern_commands(), make_comparison_commands(),
                              make_json_commands(), make_inspection_commands(), make_file_commands(),
                              make_editing_commands(), make_flow_commands(), make_dashboard_commands()}) {
      rows.insert(rows.end(), group.begin(), group.end());
    }
    return rows;
  }();
  return all;
}

std::string format_help(std::span<const engine::Command> commands, std::span<const std::string> names) {
  std::vector<std::string> known;
  for (const auto& command : commands) known.emplace_back(command.name);
  std::string text;
  for (const auto& name : names.empty() ? known : names) {
    const engine::Command* command = engine::find_command(commands, name);
    if (command == nullptr)
      throw_script_error("unknown command {}{}", quote(name), text::format_suggestion(name, known));
    text += std::format("{}{}\n    {}\n", command->role == engine::Command::Role::check ? "[!] " : "",
                        command->format_usage(), command->summary);
  }
  return text;
}

}  // namespace cliscript::commands
