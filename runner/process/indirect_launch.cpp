#include "process/indirect_launch.h"

#include <algorithm>
#include <array>
#include <format>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "base/numbers.h"
#include "base/quoting.h"
#include "base/strings.h"
#include "core/outcome.h"
#include "os/files.h"
#include "os/paths.h"

namespace cliscript::process {
namespace {

using Words = std::span<const std::string>;

constexpr auto kShells = std::to_array<std::string_view>({"sh", "ash", "bash", "dash", "ksh", "zsh"});
constexpr auto kMpiLaunchers = std::to_array<std::string_view>({"mpiexec", "mpirun", "srun"});
// Tools that load or trace the file that they are given.
constexpr auto kInspectors = std::to_array<std::string_view>({"gdb", "lldb", "strace", "ltrace", "qemu"});
// A command follows each of these words.
constexpr auto kKeywords =
    std::to_array<std::string_view>({"!", "coproc", "do", "elif", "else", "if", "then", "until", "while"});

// A command that takes its own options and operands, and then another command.
struct Wrapper {
  std::string_view name;
  std::string_view value_letters{};  // Of the short options that take a value.
  std::string_view value_options{};  // The long ones, each followed by a blank.
  int operand_count = 0;
};

constexpr Wrapper kShellWrapper{"sh", "oO"};
constexpr auto kWrappers = std::to_array<Wrapper>(
    {{"builtin"},
     {"busybox"},
     {"chrt", "DPT", "--sched-deadline --sched-period --sched-runtime ", 1},
     {"command", "vV"},
     {"env", "aCSu", "--argv0 --chdir --split-string --unset "},
     {"exec"},  // After -a NAME, the launcher would get that name instead of the program.
     {"flock", "cEw", "--command --conflict-exit-code --timeout --wait ", 1},
     {"for", "", "", 1},
     {"ionice", "cn", "--class --classdata "},
     {"nice", "n", "--adjustment "},
     {"nohup"},
     {"setsid"},
     {"stdbuf", "eio", "--error --input --output "},
     {"taskset", "", "", 1},
     {"time", "fo", "--format --output "},
     {"timeout", "ks", "--kill-after --signal ", 1},
     {"xargs", "adEIJLnPs", "--arg-file --delimiter --max-args --max-chars --max-procs "}});

// Whether the word after `option` is its value, as getopt_long() reads it.
bool takes_next_word(const Wrapper& wrapper, std::string_view option) {
  if (!option.starts_with("--")) return option.find_first_of(wrapper.value_letters) == option.size() - 1;
  return wrapper.value_options.contains(std::format("{} ", option));
}

// "/usr/bin/mpiexec.hydra" gives "mpiexec", and "qemu-aarch64" gives "qemu".
std::string get_tool_name(const std::string& path) {
  const std::string file_name = os::get_base_name(path);
  return file_name.substr(0, file_name.find_first_of(".-"));
}

bool is_inspector(const std::string& path) {
  return std::ranges::contains(kInspectors, get_tool_name(path)) && !path.contains("qemu-img") &&
         !path.contains("qemu-system");
}

bool is_shell(const std::string& word) { return std::ranges::contains(kShells, os::get_base_name(word)); }

bool is_command_text_flag(std::string_view word) {
  return word.starts_with('-') && !word.starts_with("--") && word.contains('c');
}

struct ShellPosition {
  std::size_t offset = 0;  // In the shell text.
  std::string quote{};     // The quote that is open there, if any.
};

struct ShellWord {
  std::string text{};                      // Without its quotes.
  std::size_t offset = 0;                  // In the shell text.
  std::vector<ShellPosition> positions{};  // One for each character of `text`.
  bool is_shell_text = false;              // The operands of eval, trap or a nested shell's -c.
  bool has_own_parameters = false;         // $1 differs from that of the enclosing text.
};

// Finds every command in shell text. It recognizes only quotes, comments, operators, substitutions, case
// patterns, arrays, [[ and here-documents.
class ShellScanner {
 public:
  explicit ShellScanner(std::string_view text) : text_(text), rest_(text) {}

  // Returns the name of each command, and each nested text.
  std::vector<ShellWord> find_commands() {
    while (!rest_.empty()) scan_token();
    end_word();
    while (!here_bodies_.empty()) {
      rest_ = here_bodies_.back();
      here_bodies_.pop_back();
      scope_ = {.quote = kHereDocumentQuote};
      while (!rest_.empty()) scan_token();
    }
    return commands_;
  }

 private:
  // The body of a here-document is read like double-quoted text, in which quotes are ordinary characters.
  static constexpr char kHereDocumentQuote = '\x01';

  // The state of one simple command.
  struct Command {
    bool has_name = false;
    const Wrapper* wrapper = nullptr;  // The last one before the name.
    int missing_operand_count = 0;     // Of `wrapper`.
    bool is_at_option_value = false;
    bool is_at_redirection_target = false;
    bool is_find = false;
    bool is_eval = false;        // The operands of eval or trap form one word, as eval joins them.
    bool has_text_flag = false;  // A nested shell has got -c.
  };

  // The state of the top level, or of one subshell or substitution.
  struct Scope {
    char terminator = '\0';
    bool is_substitution = false;
    char quote = '\0';
    ShellWord word{};
    Command command{};
    // The token that ends the current case pattern, array or [[ test, none of which contains commands.
    std::string_view data_terminator{};
  };

  void scan_token() {
    token_offset_ = static_cast<std::size_t>(rest_.data() - text_.data());
    if (scope_.word.text.empty() && scope_.quote == '\0') scope_.word.offset = token_offset_;
    const char c = rest_.front();
    rest_.remove_prefix(1);
    if (c == scope_.quote || (scope_.quote == '\0' && (c == '\'' || c == '"'))) {
      scope_.quote = c == scope_.quote ? '\0' : c;
    } else if (scope_.quote != '\'' && c == '\\') {
      if (!take_prefix(rest_, "\n")) take_escaped_character();
    } else if (scope_.quote == '\0' && c == scope_.terminator && !outer_scopes_.empty() &&
               (c == '`' || scope_.data_terminator.empty() || is_data_terminator(scope_.word.text))) {
      end_word();
      const bool is_substitution = scope_.is_substitution;
      scope_ = std::move(outer_scopes_.back());
      outer_scopes_.pop_back();
      if (is_substitution) append_character('?');
    } else if (take_substitution_opening(c)) {
      outer_scopes_.push_back(
          std::exchange(scope_, {.terminator = c == '`' ? c : ')', .is_substitution = true}));
    } else if (scope_.quote != '\0') {
      append_character(c);
    } else {
      scan_unquoted(c);
    }
  }

  bool take_substitution_opening(char c) {
    if (scope_.quote == '\'') return false;
    const bool is_process_substitution = scope_.quote == '\0' && (c == '<' || c == '>');
    return c == '`' || ((c == '$' || is_process_substitution) && take_prefix(rest_, "("));
  }

  void scan_unquoted(char c) {
    if (c == '#' && scope_.word.text.empty()) {
      rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    } else if (c == ' ' || c == '\t') {
      scope_.command.is_eval ? append_character(c) : end_word();
    } else if (c == '<' && rest_.starts_with('<') && !rest_.starts_with("<<") && is_outside_arithmetic()) {
      begin_here_document();
    } else if (c == '<' || c == '>' || (c == '&' && rest_.starts_with('>'))) {
      begin_redirection();
    } else if (c == '(' || c == ')') {
      scan_parenthesis(c);
    } else if (std::string_view(";&|\n").contains(c)) {
      begin_command();
      if (c == '\n') skip_here_documents();
      if (c == ';' && (rest_.starts_with(';') || rest_.starts_with('&'))) scope_.data_terminator = ")";
    } else {
      append_character(c);
    }
  }

  void append_character(char c) {
    scope_.word.text += c;
    scope_.word.positions.push_back(
        {.offset = token_offset_, .quote = std::string(scope_.quote == '\0' ? 0 : 1, scope_.quote)});
  }

  // In $((1 << 2)), the operator is a shift.
  [[nodiscard]] bool is_outside_arithmetic() const {
    const std::string_view before = text_.substr(0, token_offset_);
    const std::size_t opening = before.rfind("((");
    return opening == std::string_view::npos || before.substr(opening).contains("))");
  }

  void begin_here_document() {
    begin_redirection();
    take_prefix(rest_, "<");
    take_prefix(rest_, "-");
    const std::string_view operand = trim(rest_);
    here_delimiters_.emplace_back(operand.substr(0, operand.find_first_of(" \t\n;&|<>)")));
  }

  void skip_here_documents() {
    for (auto& delimiter : std::exchange(here_delimiters_, {})) {
      const bool is_quoted =
          std::erase_if(delimiter, [](char c) { return std::string_view(R"('"\)").contains(c); }) > 0;
      const std::string_view start = rest_;
      while (!rest_.empty() && trim(take_line(rest_)) != delimiter) {
      }
      if (!is_quoted) here_bodies_.push_back(start.substr(0, start.size() - rest_.size()));
    }
  }

  void begin_redirection() {
    if (to_integer<unsigned>(scope_.word.text) && !scope_.command.is_at_redirection_target) scope_.word = {};
    end_word();
    if (!take_prefix(rest_, "&") && !take_prefix(rest_, "<<")) take_prefix(rest_, "|");
    scope_.command.is_at_redirection_target = true;
  }

  void scan_parenthesis(char c) {
    const bool follows_word = !scope_.word.text.empty() && scope_.word.text != "{" &&
                              !std::ranges::contains(kKeywords, scope_.word.text);
    begin_command();
    if (c == ')') {
      if (scope_.data_terminator == ")") scope_.data_terminator = {};
    } else if (scope_.data_terminator.empty() && follows_word) {
      scope_.data_terminator = ")";
    } else if (scope_.data_terminator.empty()) {
      outer_scopes_.push_back(std::exchange(scope_, {.terminator = ')'}));
    }
  }

  [[nodiscard]] bool is_data_terminator(std::string_view word) const {
    return word == (scope_.data_terminator == ")" ? "esac" : "]]");
  }

  void take_escaped_character() {
    if (rest_.empty()) return;
    // In double quotes, a backslash before most characters stays, and a nested shell reads it.
    if (scope_.quote == '"' && !std::string_view(R"($`"\)").contains(rest_.front())) append_character('\\');
    append_character(rest_.front());
    rest_.remove_prefix(1);
  }

  void begin_command() {
    end_word();
    scope_.command = {};
  }

  void end_word() {
    ShellWord word = std::exchange(scope_.word, {});
    Command& command = scope_.command;
    if (word.text.empty() || std::exchange(command.is_at_redirection_target, false)) return;
    if (!scope_.data_terminator.empty()) {
      if (is_data_terminator(word.text)) scope_.data_terminator = {};
    } else if (command.is_eval) {
      word.is_shell_text = true;
      commands_.push_back(std::move(word));
    } else if (word.text == "{") {
      command = {};
    } else if (command.is_find && (word.text == "-exec" || word.text == "-execdir")) {
      command = {.is_find = true};
    } else if (!command.has_name && !take_wrapper_argument(word.text)) {
      add_command_word(std::move(word));
    }
  }

  bool take_wrapper_argument(std::string_view word) {
    Command& command = scope_.command;
    if (command.wrapper == nullptr) return false;
    if (std::exchange(command.is_at_option_value, false)) return true;
    if (word.starts_with('-')) {
      command.is_at_option_value = word != "--" && takes_next_word(*command.wrapper, word);
      command.has_text_flag |= command.wrapper == &kShellWrapper && is_command_text_flag(word);
      return true;
    }
    return command.missing_operand_count-- > 0;
  }

  void add_command_word(ShellWord word) {
    Command& command = scope_.command;
    const std::string name = os::get_base_name(word.text);
    const auto wrapper = std::ranges::find(kWrappers, name, &Wrapper::name);
    if (command.wrapper == &kShellWrapper) {
      command.has_name = word.is_shell_text = word.has_own_parameters = true;
      if (command.has_text_flag) commands_.push_back(std::move(word));
    } else if (wrapper != kWrappers.end() || is_shell(name)) {
      command.wrapper = is_shell(name) ? &kShellWrapper : &*wrapper;
      command.missing_operand_count = command.wrapper->operand_count;
    } else if (!word.text.contains('=') && word.text != "--" &&
               !std::ranges::contains(kKeywords, word.text)) {
      if (word.text == "case") scope_.data_terminator = ")";
      if (word.text == "[[") scope_.data_terminator = "]]";
      command.has_name = true;
      command.is_find |= name == "find";
      command.is_eval = word.text == "eval" || word.text == "trap";
      commands_.push_back(std::move(word));
    }
  }

  std::string_view text_;
  std::string_view rest_;
  std::size_t token_offset_ = 0;
  std::vector<std::string> here_delimiters_;   // Of the here-documents that start after the current line.
  std::vector<std::string_view> here_bodies_;  // Those that the shell expands, and that are not scanned yet.
  Scope scope_;
  std::vector<Scope> outer_scopes_;
  std::vector<ShellWord> commands_;
};

// The argument of -c, followed by $0, $1 and so on, also for a shell behind another command such as env.
Words find_shell_operands(Words command) {
  const auto flag =
      std::ranges::find_if(std::ranges::find_if(command, is_shell), command.end(), is_command_text_flag);
  if (flag == command.end()) return {};
  const Words operands(std::next(flag), command.end());
  return !operands.empty() && operands.front() == "--" ? operands.subspan(1) : operands;
}

// The name of the program under test whose path the shell's `word` expands to, or null. `parameters` starts
// at $0.
const std::string* find_program_by_path(std::string_view word, Words parameters,
                                        const TestedPrograms& tested) {
  std::string_view variable;
  if (word.starts_with('$'))
    variable =
        word.starts_with("${") && word.ends_with('}') ? word.substr(2, word.size() - 3) : word.substr(1);
  variable = variable.substr(0, std::min(variable.find(":?"), variable.find(":-")));
  const std::size_t index =
      variable == "@" || variable == "*" ? 1 : to_integer<std::size_t>(variable).value_or(parameters.size());
  if (index < parameters.size()) word = parameters[index];
  for (const auto& [name, program] : tested.by_name) {
    if (word == program.path || variable == get_program_variable(name)) return &name;
  }
  return nullptr;
}

struct Insertion {
  std::size_t offset;
  std::string text;
};

// The launchers to insert into `text`, in descending order of offset. `depth` counts the enclosing texts.
std::vector<Insertion> find_insertions(std::string_view text, int depth, Words parameters,
                                       const TestedPrograms& tested,
                                       const PrefixLauncherFactory& create_launcher) {
  constexpr int kMaxDepth = 8;
  std::vector<Insertion> insertions;
  for (const auto& word : ShellScanner(text).find_commands()) {
    if (word.is_shell_text && depth < kMaxDepth) {
      for (const auto& [index, inner_text] :
           find_insertions(word.text, depth + 1, word.has_own_parameters ? Words() : parameters, tested,
                           create_launcher)) {
        const auto& [offset, quote] = word.positions[index];
        insertions.push_back(
            {.offset = offset, .text = std::format("{0}{1}{0}", quote, quote_for_shell(inner_text))});
      }
    } else if (const std::string* name = find_program_by_path(word.text, parameters, tested)) {
      insertions.push_back({.offset = word.offset, .text = quote_for_shell(create_launcher(*name)) + ' '});
    }
  }
  std::ranges::sort(insertions, std::greater(), &Insertion::offset);
  return insertions;
}

// An option of strace or ltrace that a file's name follows.
bool is_file_option(std::string_view word) {
  return word == "--output" || word == "-P" ||
         (word.starts_with('-') && word.ends_with('o') && !word.contains('='));
}

// The first argument that names a program under test, unless the tool gets another target before it. Null if
// there is none.
const std::string* find_inspected_name(Words command, const TestedPrograms& tested) {
  const bool is_tracer = get_tool_name(command.front()).ends_with("trace");
  const bool is_valgrind = get_tool_name(command.front()) == "valgrind";
  if (tested.find_name(command.front()) != nullptr || !(is_valgrind || is_inspector(command.front())))
    return nullptr;
  for (std::size_t index = 1; index < command.size(); ++index) {
    const std::string& argument = command[index];
    // A tool that follows children reaches the program behind any launcher.
    if (is_tracer ? argument.starts_with("-f") || argument == "--follow-forks"
                  : argument == "--trace-children=yes")
      return nullptr;
    if (is_tracer && is_file_option(command[index - 1])) continue;
    if (tested.by_name.contains(argument)) return &argument;
    if (argument.starts_with('$') || find_program_by_path(argument, {}, tested) != nullptr ||
        (is_valgrind && !argument.starts_with('-')))
      return nullptr;
  }
  return nullptr;
}

[[noreturn]] void reject_inspected_name(const std::string& tool, const std::string& name) {
  throw_script_error("{} would not get the program {} itself by that name; write ${} instead",
                     os::get_base_name(tool), name, get_program_variable(name));
}

}  // namespace

void validate_indirect_launch(Words command, const TestedPrograms& tested,
                              const std::string& current_directory) {
  // A launcher detects valgrind by itself, which may have options in its environment.
  const std::string* name = is_inspector(command.front()) ? find_inspected_name(command, tested) : nullptr;
  if (name != nullptr &&
      os::get_file_info(os::join_path(current_directory, *name)).kind != os::FileKind::regular)
    reject_inspected_name(command.front(), *name);
}

void analyze_indirect_launch(Words command, const TestedPrograms& tested) {
  if (const std::string* name = find_inspected_name(command, tested))
    reject_inspected_name(command.front(), *name);
}

std::vector<std::string> insert_prefix_launchers(Words command, const TestedPrograms& tested,
                                                 const PrefixLauncherFactory& create_launcher) {
  std::vector<std::string> result(command.begin(), command.end());
  const Words operands = find_shell_operands(command);
  if (operands.empty() || tested.find_name(command.front()) != nullptr) return result;
  std::string& text = result[command.size() - operands.size()];
  for (const auto& insertion :
       find_insertions(operands.front(), 0, operands.subspan(1), tested, create_launcher))
    text.insert(insertion.offset, insertion.text);
  return result;
}

bool needs_launcher_per_rank(Words wrapper) {
  const auto mpi_launcher = std::ranges::find_if(wrapper, [](const std::string& word) {
    return std::ranges::contains(kMpiLaunchers, get_tool_name(word));
  });
  return mpi_launcher != wrapper.end() &&
         std::ranges::none_of(mpi_launcher, wrapper.end(), [](const std::string& word) {
           return is_inspector(word) || get_tool_name(word) == "valgrind";
         });
}

}  // namespace cliscript::process
