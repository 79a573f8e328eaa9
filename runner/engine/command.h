// Declaration of a built-in command, and the call that it receives. The declaration drives parsing, the usage
// and --check, so they cannot disagree.
#pragma once

#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/dialect.h"
#include "core/outcome.h"
#include "os/content.h"
#include "os/system.h"
#include "parse/document.h"

namespace cliscript::engine {

class State;

struct Redirection {
  int descriptor = 0;
  std::optional<std::string> file{};  // Nullopt for "2>&1".
  bool appends = false;
};

// One use of a command, with its words expanded.
struct Call {
  std::map<std::string, std::string, std::less<>> flags{};  // The names have no dash.
  std::vector<std::string> operands{};
  parse::Prefix prefix = parse::Prefix::none;  // The engine applies it.
  std::optional<std::string> job{};            // From a last word "&name&"; empty for "&".
  // --check expands nothing, so there a word may still read "$X".
  bool has_unknown_values = false;

  // The remaining members apply to a line that runs programs.
  os::Environment assignments{};
  std::vector<Redirection> redirections{};
  std::vector<Call> later_stages{};
  std::optional<os::Content> piped_in{};          // Output of a built-in at the start of the pipeline.
  const parse::Transcript* transcript = nullptr;  // If set, stderr is merged into stdout.

  [[nodiscard]] bool has_flag(std::string_view flag) const { return flags.contains(flag); }
  [[nodiscard]] std::optional<std::string_view> get_flag(std::string_view flag) const;
  [[nodiscard]] bool is_negated() const { return prefix == parse::Prefix::must_fail; }
};

// Throws if `value` is invalid. For an operand, only --check calls it, since the command validates the value
// when it runs.
using ValueCheck = void (*)(std::string_view value, const Call& call);

struct Flag {
  std::string_view name;
  std::string_view value{};  // Placeholder for the value in the usage; empty for a switch.
  ValueCheck check = nullptr;
};

struct Operand {
  enum class Kind {
    text,
    path,         // A * in it is a glob, which must match.
    any_path,     // The same, but the glob may match nothing.
    link_target,  // It is kept as text, so a * in it is no glob.
    pattern,
    argument,  // It is passed on to a program.
    command    // It belongs to a nested command, which expands its own words.
  };
  enum class Count { one, optional, one_or_more, any };

  std::string_view name;
  Kind kind = Kind::text;
  Count count = Count::one;  // Operands with another count must stand together.
  ValueCheck check = nullptr;
};

// The sections that a script has unpacked before a line, by name.
using SectionMap = std::map<std::string, const parse::Section*>;

struct Command {
  enum class Role {
    action,
    check,    // It takes !, ? and await.
    wrapper,  // Its last operands are another command.
    loop,     // A value list, and then a whole line. The call's operands are the variable and its values.
  };
  // Runs the command that a wrapper's last operands make, or the line of a loop.
  using Nested = std::function<Outcome()>;

  std::string_view name;
  std::vector<Flag> flags{};
  std::vector<Operand> operands{};
  std::string_view summary;
  Role role = Role::action;

  // Exactly one of `run`, `produce` and `wrap` is set. The result of `produce` goes to stdout, a pipe or a
  // file.
  Outcome (*run)(State&, const Call&) = nullptr;
  os::Content (*produce)(State&, const Call&) = nullptr;
  Outcome (*wrap)(State&, const Call&, const Nested&) = nullptr;
  // Throws a script error for flags and operands that do not go together. Both a run and --check call it.
  void (*validate)(const Call&, const Dialect&) = nullptr;

  // Further checks for static analysis, which throw. A run finds the same errors by itself.
  void (*analyze)(const Call&, const SectionMap&) = nullptr;

  std::string_view check_flag{};  // If set, the command is a check only with this flag.
  bool in_testscript = false;     // If not, a user's program or command of the same name wins.
  bool strict_flags = false;      // Its first operand never starts with a dash.
  bool can_be_job = false;
  bool defines_condition = false;  // Its first operand is the name of a new condition.

  // The usage, such as "sleep DURATION [&]".
  [[nodiscard]] std::string format_usage() const;
  [[nodiscard]] bool runs_programs() const {
    return !operands.empty() && operands.back().kind == Operand::Kind::argument;
  }
};

constexpr std::size_t kAny = std::numeric_limits<std::size_t>::max();

// Null for an unknown name.
const Command* find_command(std::span<const Command> commands, std::string_view name);

}  // namespace cliscript::engine
