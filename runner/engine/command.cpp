#include "engine/command.h"

#include <algorithm>
#include <format>

namespace cliscript::engine {

std::optional<std::string_view> Call::get_flag(std::string_view flag) const {
  const auto found = flags.find(flag);
  return found == flags.end() ? std::nullopt : std::optional<std::string_view>(found->second);
}

std::string Command::format_usage() const {
  std::string usage(name);
  for (const auto& flag : flags)
    usage += std::format(" [-{}{}{}]", flag.name, flag.value.empty() ? "" : "=", flag.value);
  for (const auto& operand : operands) {
    const bool repeats = operand.count == Operand::Count::one_or_more || operand.count == Operand::Count::any;
    const bool is_optional =
        operand.count == Operand::Count::optional || operand.count == Operand::Count::any;
    const bool is_group = operand.name.contains(' ');
    const std::string_view dots = repeats ? "..." : "";
    ((usage += is_optional ? " [" : " ") += operand.name) += is_group ? "" : dots;
    (usage += is_optional ? "]" : "") += is_group ? dots : "";
  }
  return can_be_job ? usage + " [&]" : usage;
}

const Command* find_command(std::span<const Command> commands, std::string_view name) {
  const auto found = std::ranges::find_if(commands, [&](const Command& each) { return each.name == name; });
  return found == commands.end() ? nullptr : &*found;
}

}  // namespace cliscript::engine
