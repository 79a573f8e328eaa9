#include "parse/shell_command.h"

#include <algorithm>
#include <array>
#include <format>

#include "base/errors.h"
#include "base/strings.h"
#include "parse/pipeline.h"
#include "parse/reference.h"

namespace cliscript::parse {
namespace {

using Words = std::vector<Word>;

constexpr std::string_view kPlainCharacters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%";
constexpr std::string_view kWordDelimiters = " \t\n|&;<>()";

// Each symbol precedes those that are a prefix of it. Supported symbols have an empty description.
struct ShellSymbol {
  std::string_view text;
  std::string_view description{};
};
constexpr auto kShellSymbols = std::to_array<ShellSymbol>({
    {"&&"},
    {"||", "|| (or else)"},
    {"|&", "|& (write 2>&1 |)"},
    {"|"},
    {"&>", "&> (write > FILE 2>&1)"},
    {"&", "& (a background job)"},
    {";", "; (write && or a new $ line)"},
    {"(", "( (a subshell)"},
    {")", ") (a subshell)"},
    {"<<", "<< (a here-document)"},
    {"<(", "<( (process substitution)"},
    {">(", ">( (process substitution)"},
    {"<&", "<&"},
    {"<>", "<>"},
    {">&", ">&"},
    {">|", ">|"},
    {"2>&1"},
    {"2>&", "2>&"},
    {"1>&", "1>&"},
    {"2>>"},
    {"2>"},
    {">>"},
    {">"},
    {"<"},
});
constexpr auto kShellKeywords = std::to_array<std::string_view>(
    {"!",    "{",    "}",        "[[",   "case",   "do",     "done",  "elif",   "else",  "esac",
     "fi",   "for",  "function", "if",   "select", "then",   "until", "while",  ".",     "alias",
     "eval", "exec", "exit",     "read", "set",    "source", "trap",  "ulimit", "umask", "wait"});

[[noreturn]] void reject_syntax(std::string_view construct) {
  throw InputError(std::format(
      "{} is shell syntax that a transcript cannot run; use sh -c '...', or mark the block ignore",
      construct));
}

Word make_unquoted_word(std::string_view text) {
  return {.fragments = {{.text = std::string(text)}}, .source = text};
}

class ShellLexer {
 public:
  explicit ShellLexer(std::string_view command) : rest_(command) {}

  Words read_words() {
    Words words;
    while (skip_blanks(), !rest_.empty()) {
      auto symbol = take_symbol();
      words.push_back(symbol ? *std::move(symbol) : take_word());
    }
    return words;
  }

 private:
  void skip_blanks() {
    while (take_prefix(rest_, " ") || take_prefix(rest_, "\t") || take_prefix(rest_, "\n") ||
           take_prefix(rest_, "\\\n")) {
    }
    if (!rest_.starts_with('#')) return;
    take_line(rest_);
    skip_blanks();
  }

  std::optional<Word> take_symbol() {
    // 1 and 0 are the default descriptors of > and <.
    if ((rest_.starts_with("1>") && !rest_.starts_with("1>&")) || rest_.starts_with("0<"))
      rest_.remove_prefix(1);
    for (const auto& [text, description] : kShellSymbols) {
      if (!take_prefix(rest_, text)) continue;
      if (!description.empty()) reject_syntax(description);
      if (text == "2>&1" && !rest_.empty() && !kWordDelimiters.contains(rest_.front())) reject_syntax("2>&");
      return make_unquoted_word(text);
    }
    const std::size_t digit_count = rest_.find_first_not_of("0123456789");
    if (digit_count != std::string_view::npos && (rest_[digit_count] == '<' || rest_[digit_count] == '>'))
      reject_syntax(std::format("{} (another descriptor)", rest_.substr(0, digit_count + 1)));
    return std::nullopt;
  }

  void add_fragment(std::string_view text, Quoting quoting) {
    const bool can_merge = quoting == Quoting::literal || quoting == Quoting::shell_text;
    if (can_merge && !word_.fragments.empty() && word_.fragments.back().quoting == quoting) {
      word_.fragments.back().text += text;
    } else {
      word_.fragments.push_back({.text = std::string(text), .quoting = quoting});
    }
  }

  void take_character(Quoting quoting) {
    add_fragment(rest_.substr(0, 1), quoting);
    rest_.remove_prefix(1);
  }

  Word take_word() {
    word_ = {.fragments = {}, .source = rest_};
    is_assignment_ = is_assignment(rest_);
    while (!rest_.empty() && !kWordDelimiters.contains(rest_.front())) {
      if (take_prefix(rest_, "\\\n")) continue;
      if (take_prefix(rest_, "\\")) {
        if (rest_.empty()) throw InputError("the command ends in a backslash, and no line follows it");
        take_character(Quoting::literal);
      } else if (take_prefix(rest_, "'")) {
        if (!rest_.contains('\'')) throw InputError("a single quote is never closed");
        add_fragment(take_until(rest_, "'"), Quoting::literal);
      } else if (take_prefix(rest_, "\"")) {
        take_double_quoted();
      } else if (!take_expansion(Quoting::shell_variable) && !take_tilde()) {
        take_character(Quoting::shell_text);
      }
    }
    word_.source.remove_suffix(rest_.size());
    reject_brace_expansion();
    // A shell joins the lines first, and so may parse these two words as one operator.
    if (word_.source.ends_with("\\\n") && (rest_.starts_with('<') || rest_.starts_with('>')) &&
        word_.source.find_first_not_of("0123456789\\\n") == std::string_view::npos)
      reject_syntax("a redirection that spans two lines");
    return std::move(word_);
  }

  void take_double_quoted() {
    add_fragment("", Quoting::literal);
    while (!take_prefix(rest_, "\"")) {
      if (rest_.empty()) throw InputError("a double quote is never closed");
      if (take_prefix(rest_, "\\\n") || take_expansion(Quoting::none)) continue;
      if (rest_.starts_with('\\') && rest_.find_first_of("$`\"\\", 1) == 1) rest_.remove_prefix(1);
      take_character(Quoting::literal);
    }
  }

  bool take_expansion(Quoting quoting) {
    if (rest_.starts_with('`')) reject_syntax("` (command substitution)");
    if (!rest_.starts_with('$')) return false;
    if (rest_.starts_with("$(")) reject_syntax("$( (command substitution)");
    const bool is_quoted = quoting == Quoting::none;
    if (rest_.starts_with("$[") || rest_.starts_with("$\\\n") ||
        (!is_quoted && (rest_.starts_with("$'") || rest_.starts_with("$\""))))
      reject_syntax(trim(rest_.substr(0, 2)));
    const auto reference = read_reference(rest_);
    if (!reference) {
      take_character(Quoting::literal);
      return true;
    }
    const std::string_view operand = reference->fallback.value_or(reference->suffix.value_or(""));
    if (reference->name.empty() || get_name_length(reference->name) < reference->name.size() ||
        reference->for_pattern || reference->splits_words ||
        operand.find_first_not_of(kPlainCharacters) != std::string_view::npos ||
        (reference->suffix && (reference->fallback || operand.starts_with('%'))))
      reject_syntax(reference->source);
    add_fragment(reference->source, quoting);
    rest_.remove_prefix(reference->source.size());
    // A shell joins the lines first, and so would read a longer name.
    if (rest_.starts_with("\\\n") && !reference->source.ends_with('}') && rest_.size() > 2 &&
        is_name_character(rest_[2]))
      reject_syntax("a variable's name that spans two lines");
    return true;
  }

  bool take_tilde() {
    if (!rest_.starts_with('~')) return false;
    const std::string_view before = word_.source.substr(0, word_.source.size() - rest_.size());
    // Shells differ on which assignments get tilde expansion.
    if (is_assignment_ && (before.ends_with('=') || before.ends_with(':')))
      reject_syntax("~ in an assignment (write $HOME)");
    if (!word_.fragments.empty()) return false;
    const std::string_view user =
        rest_.substr(0, std::min(rest_.find_first_of(kWordDelimiters), rest_.find('/')));
    if (user != "~") reject_syntax(std::format("{} (another user's home directory)", user));
    rest_.remove_prefix(1);
    add_fragment("${HOME}", Quoting::none);
    return true;
  }

  void reject_brace_expansion() const {
    std::string unquoted;
    for (const auto& [text, quoting] : word_.fragments)
      unquoted += quoting == Quoting::shell_text ? text : "_";
    const std::size_t opening_offset = unquoted.find('{');
    const std::size_t closing_offset = unquoted.rfind('}');
    if (opening_offset == std::string::npos || closing_offset == std::string::npos) return;
    if (std::min(unquoted.find(',', opening_offset), unquoted.find("..", opening_offset)) < closing_offset)
      reject_syntax(std::format("{} (brace expansion)", word_.source));
  }

  std::string_view rest_;
  Word word_;
  bool is_assignment_ = false;
};

// The word's text, if it has no variables.
std::string get_constant_text(const Word& word) {
  std::string text;
  for (const auto& fragment : word.fragments) text += fragment.text;
  return word.has_variables() ? "" : text;
}

// The value of an assignment is neither split nor expanded as a glob.
Word to_assignment(Word word) {
  auto& fragments = word.fragments;
  const std::string name = fragments.front().text.substr(0, fragments.front().text.find('=') + 1);
  fragments.front().text.erase(0, name.size());
  for (auto& [text, quoting] : fragments) {
    if (quoting == Quoting::shell_text) quoting = Quoting::literal;
    if (quoting == Quoting::shell_variable) quoting = Quoting::none;
  }
  fragments.insert(fragments.begin(), {.text = name});
  return word;
}

// Assignments precede a stage's program, and may be interleaved with redirections.
void mark_assignments(Words& words) {
  bool is_at_start = true;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (is_operator(*word)) {
      is_at_start |= word->is("|");
      if (!word->is("|") && !word->is("2>&1")) ++word;
    } else if (is_at_start && is_assignment(word->get_unquoted_prefix())) {
      *word = to_assignment(std::move(*word));
    } else {
      is_at_start = false;
    }
  }
}

Words translate_to_env(const std::string& name, Words arguments) {
  Words words{make_unquoted_word("env")};
  if (name == "unset") words.push_back(make_unquoted_word("-u"));
  for (auto& word : arguments) {
    if (is_operator(word) || word.source.starts_with('-'))
      reject_syntax(std::format("{} {}", name, word.source));
    if (name == "unset") {
      words.push_back(std::move(word));
    } else if (is_assignment(word.get_unquoted_prefix())) {
      words.push_back(to_assignment(std::move(word)));
    } else if (const std::string text = get_constant_text(word);
               text.empty() || get_name_length(text) < text.size()) {
      // `export NAME` is a no-op, since every variable is already exported.
      throw InputError(
          std::format("export takes NAME=VALUE, with no quote in the name, and not {}", word.source));
    }
  }
  if (arguments.empty()) reject_syntax(std::format("{} without a name", name));
  return words.size() == 1 ? Words() : words;
}

// Whether the built-in `echo` or `cat` behaves as the shell's would for `stage`.
bool can_use_built_in(const std::string& name, const PipelineCommand& stage) {
  const auto arguments = std::span(stage.words).subspan(1);
  const auto is_flag = [](const Word& word) { return get_constant_text(word).starts_with('-'); };
  const auto is_output = [](const Redirection& redirection) { return redirection.descriptor == 1; };
  if (!std::ranges::all_of(stage.redirections, is_output)) return false;
  if (name == "echo") return arguments.empty() || !is_flag(arguments.front());
  return name == "cat" && !arguments.empty() && std::ranges::none_of(arguments, is_flag);
}

Words to_script_words(Words words) {
  if (words.empty()) throw InputError("&& needs a command on each side");
  const std::vector<PipelineCommand> stages = read_pipeline(words);
  for (const auto& stage : stages) {
    const auto program = std::ranges::find_if(
        stage.words, [](const Word& word) { return !is_assignment(word.get_unquoted_prefix()); });
    if (program == stage.words.end())
      reject_syntax(std::format("{} by itself (write export)", stage.words.front().source));
    if (std::ranges::contains(kShellKeywords, program->source)) reject_syntax(program->source);
    if (get_constant_text(*program).starts_with('-'))
      throw InputError(std::format("{} is not a program's name", program->source));
  }
  const std::string name = get_constant_text(words.front());
  if (name == "export" || name == "unset")
    return translate_to_env(name, {std::next(words.begin()), words.end()});
  if (name == "cd") {
    if (words.size() == 1) words.push_back(make_unquoted_word("$HOME"));
    if (words[1].source.starts_with('-')) reject_syntax(std::format("cd {}", words[1].source));
  } else if (!can_use_built_in(name, stages.front())) {
    mark_assignments(words);
    words.insert(words.begin(), make_unquoted_word("exec"));
  }
  return words;
}

}  // namespace

std::vector<Statement> read_shell_command(std::string_view command) {
  if (command.contains('\0')) throw InputError("the command contains a NUL byte");
  Words words = ShellLexer(command).read_words();
  std::vector<Statement> statements;
  for (auto first = words.begin(); !words.empty();) {
    const auto last = std::find_if(first, words.end(), [](const Word& word) { return word.is("&&"); });
    if (Words script_words = to_script_words({first, last}); !script_words.empty())
      statements.push_back({.words = std::move(script_words)});
    if (last == words.end()) break;
    first = std::next(last);
  }
  return statements;
}

LineContinuation detect_continuation(std::string_view command) {
  char quote = 0;
  bool is_in_word = false;
  for (std::size_t index = 0; index < command.size(); ++index) {
    const char c = command[index];
    if (c == '\\' && quote != '\'') {
      if (++index == command.size()) return LineContinuation::backslash;
      is_in_word |= command[index] != '\n';
    } else if (c == '#' && !is_in_word) {
      index = std::min(command.find('\n', index), command.size());
    } else {
      if (c == quote || (quote == 0 && (c == '\'' || c == '"'))) quote = c == quote ? '\0' : c;
      is_in_word = quote != 0 || !kWordDelimiters.contains(c);
    }
  }
  return quote == 0 ? LineContinuation::complete : LineContinuation::open_quote;
}

}  // namespace cliscript::parse
