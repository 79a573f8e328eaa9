#include "text/pattern_syntax.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "base/numbers.h"
#include "base/strings.h"
#include "text/escapes.h"
#include "text/utf8.h"

namespace cliscript::text {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kOctalDigits = "01234567";
constexpr std::size_t kNone = std::string_view::npos;

// The length of `text` up to and including `terminator`, looking from `from`.
std::size_t get_length_through(std::string_view text, std::string_view terminator, std::size_t from) {
  const std::size_t offset = text.find(terminator, from);
  return offset == kNone ? text.size() : offset + terminator.size();
}

// Returns the offset after at most `max_count` characters of `members`, starting at `from`.
std::size_t skip_run(std::string_view text, std::size_t from, std::size_t max_count,
                     std::string_view members) {
  return std::min({text.find_first_not_of(members, from), from + max_count, text.size()});
}

std::size_t get_escape_length(std::string_view text) {
  const char letter = text.size() > 1 ? text[1] : '\\';
  if (letter == 'Q') return get_length_through(text, "\\E", 2);
  if (std::string_view("xopPgk").contains(letter) && text.substr(2).starts_with('{'))
    return get_length_through(text, "}", 2);
  if (letter == 'x') return skip_run(text, 2, 2, "0123456789abcdefABCDEF");
  if (kOctalDigits.contains(letter)) return skip_run(text, 2, 2, kOctalDigits);
  if (std::string_view("pPc").contains(letter)) return 3;
  return 1 + get_character_length(text.substr(1));
}

bool is_high_byte_escape(std::string_view escape) {
  if (escape.size() != 4) return false;
  const auto value = escape[1] == 'x' ? to_integer<unsigned char>(escape.substr(2), 16)
                                      : to_integer<unsigned char>(escape.substr(1), 8);
  return value.value_or(0) >= 0x80;
}

// Whether `escape` stands for the character after its backslash.
bool is_literal_escape(std::string_view escape) {
  return escape.size() < 2 || std::isalnum(static_cast<unsigned char>(escape[1])) == 0;
}

// The length of the "[:alpha:]" that `text` starts with, or 0.
std::size_t get_named_class_length(std::string_view text) {
  const std::size_t name_end =
      text.starts_with("[:") ? text.find_first_not_of("^abcdefghilmnoprstuwx", 2) : kNone;
  return name_end != kNone && text.substr(name_end).starts_with(":]") ? name_end + 2 : 0;
}

std::size_t get_quantifier_length(std::string_view text) {
  if (text.starts_with('*') || text.starts_with('+') || text.starts_with('?')) return 1;
  if (!text.starts_with('{')) return 0;
  std::size_t offset = skip_run(text, 1, text.size(), kDigits);
  if (offset == 1) return 0;
  if (text.substr(offset).starts_with(',')) offset = skip_run(text, offset + 1, text.size(), kDigits);
  return text.substr(offset).starts_with('}') ? offset + 1 : 0;
}

// A list of letters, such as [aeiou] or [Yy], is usually in alphabetical order.
bool is_word(std::string_view text) {
  const std::string lowercase = to_lowercase(text);
  return lowercase.find_first_not_of("abcdefghijklmnopqrstuvwxyz") == kNone &&
         !std::ranges::is_sorted(lowercase);
}

// The DFA matcher counts the repeats of a single item in its states, which then multiply with the length of
// the text. It does not for a group, nor under * and ?. So `a+` becomes `(?:a)+`.
class Reader {
 public:
  Reader(std::string_view pattern, Encoding encoding) : rest_(pattern), encoding_(encoding) {}

  PatternSyntax read() {
    while (!rest_.empty()) read_item();
    if (linear_possible_) syntax_.linear = std::move(out_);
    return std::move(syntax_);
  }

 private:
  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    syntax_.portable += taken;
    return taken;
  }

  [[nodiscard]] std::size_t get_unit_length(std::string_view text) const {
    return encoding_ == Encoding::bytes ? 1 : std::max<std::size_t>(get_character_length(text), 1);
  }

  std::string_view take_escape() {
    const std::string_view escape =
        take(is_literal_escape(rest_) ? 1 + get_unit_length(rest_.substr(1)) : get_escape_length(rest_));
    syntax_.has_high_byte_escape |= is_high_byte_escape(escape);
    return escape;
  }

  // Returns the character that the member lists, or an empty view for a member such as \w or [:alpha:].
  std::string_view take_class_member() {
    if (const std::size_t length = get_named_class_length(rest_)) return take(length).substr(0, 0);
    if (!rest_.starts_with('\\')) return take(std::max<std::size_t>(get_character_length(rest_), 1));
    const std::string_view escape = take_escape();
    // A backslash that is escaped twice is a habit from string literals, and not a sign of literal text.
    return is_literal_escape(escape) && escape != R"(\\)" ? escape.substr(1) : "";
  }

  void read_class() {
    const std::string_view start = rest_;
    take(rest_.starts_with("[^") ? 2 : 1);
    std::set<std::string_view> listed;
    std::string_view repeated;
    for (bool is_first = true; !rest_.empty() && (is_first || !rest_.starts_with(']')); is_first = false) {
      const std::string_view character = take_class_member();
      if (rest_.size() > 1 && rest_.starts_with('-') && !rest_.starts_with("-]")) {
        take(1);
        take_class_member();
      } else if (!character.empty() && !listed.insert(character).second && repeated.empty()) {
        repeated = character;
      }
    }
    take(1);
    const std::string_view source = start.substr(0, start.size() - rest_.size());
    add_atom(source);
    class_end_ = syntax_.portable.size();
    const std::string_view members = source.ends_with(']') ? source.substr(1, source.size() - 2) : "";
    const bool has_word = is_word(members) && get_quantifier_length(rest_) == 0;
    if (has_word && syntax_.word_class.empty()) syntax_.word_class = source;
    if (has_word || (members.size() == 1 && std::isalnum(static_cast<unsigned char>(members.front())) != 0)) {
      syntax_.redundant_delimiters.push_back(syntax_.portable.size() - source.size());
      syntax_.redundant_delimiters.push_back(syntax_.portable.size() - 1);
    }
    if (repeated.empty() || !syntax_.redundant_class.empty()) return;
    syntax_.redundant_class = source;
    syntax_.repeated_character = repeated;
  }

  void add_atom(std::string_view atom) {
    atom_start_ = out_.size();
    out_ += atom;
  }

  void add_structure(std::string_view structure) {
    atom_start_ = kNone;
    out_ += structure;
  }

  void add_literal(std::string_view character) {
    add_atom(quote_for_pattern(character));
    syntax_.literal += character;
  }

  void require_backtracking() { syntax_.is_go_compatible = linear_possible_ = false; }

  void read_item() {
    if (const std::size_t length = get_quantifier_length(rest_)) return read_quantifier(length);
    if (rest_.starts_with('{') &&
        rest_.substr(skip_run(rest_, 1, rest_.size(), "0123456789, \t")).starts_with('}'))
      syntax_.portable += '\\';
    switch (rest_.front()) {
      case '\\':
        return read_escape(take_escape());
      case '(':
        return read_group_opening();
      case '[':
        return read_class();
      case '.':
        return add_atom(take(1));
      case '^':
      case '$':
        syntax_.has_anchors = true;
        [[fallthrough]];
      case ')':
        return add_structure(take(1));
      case '|':
        syntax_.has_alternatives = true;
        return add_structure(take(1));
      default:
        return add_literal(take(get_unit_length(rest_)));
    }
  }

  void read_quantifier(std::size_t length) {
    ++syntax_.quantifier_count;
    if (atom_start_ != kNone && !rest_.starts_with('*') && !rest_.starts_with('?'))
      out_.insert(atom_start_, "(?:") += ')';
    add_structure(take(length));
    if (rest_.starts_with('+')) require_backtracking();
    if (rest_.starts_with('?')) add_structure(take(1));
  }

  // A plain | separates columns, so a blank or a wildcard usually follows it. A plain +, ? or { is rarely
  // inside a word, or after a class.
  void record_basic_operator(std::string_view symbol) {
    const std::size_t offset = syntax_.portable.size() - 2;
    const std::string_view before = std::string_view(syntax_.portable).substr(0, offset);
    const bool is_alternation = symbol == "|" && !before.empty() && !rest_.empty() &&
                                !std::string_view("^|").contains(before.back()) &&
                                !std::string_view(" $.").contains(rest_.front()) &&
                                !rest_.starts_with("\\|") && !rest_.starts_with("\\s");
    const auto is_alphanumeric = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; };
    const bool is_inside_word =
        !before.empty() && !rest_.empty() && is_alphanumeric(before.back()) && is_alphanumeric(rest_.front());
    const bool follows_class = offset == class_end_ || before.ends_with("\\)") ||
                               (before.ends_with('.') && !before.ends_with("\\."));
    const bool is_quantifier = std::string_view("+?{").contains(symbol) && (is_inside_word || follows_class);
    const bool is_word_end = symbol == ">" && before.contains("\\<");
    syntax_.basic_escapes.push_back(offset);
    if ((is_alternation || is_quantifier || is_word_end) && syntax_.basic_operator.empty())
      syntax_.basic_operator = symbol;
  }

  void read_escape(std::string_view escape) {
    const std::string_view letter = escape.substr(1, 1);
    if (letter == "Q") {
      std::string_view quoted = escape.substr(2);
      if (quoted.ends_with("\\E")) quoted.remove_suffix(2);
      for (; !quoted.empty(); quoted.remove_prefix(get_unit_length(quoted)))
        add_literal(quoted.substr(0, get_unit_length(quoted)));
    } else if (is_literal_escape(escape)) {
      if (!letter.empty() && std::string_view("|(){}+?<>").contains(letter)) record_basic_operator(letter);
      add_literal(escape.substr(1));
    } else if (letter != "E") {
      if (std::string_view("123456789gkGKCNRXZ").contains(letter)) require_backtracking();
      syntax_.has_anchors |= std::string_view("AzbB").contains(letter);
      add_atom(escape);
    }
  }

  void read_capturing_group_opening() {
    const std::size_t end = rest_.find_first_of("\\+*?()[{^$|", 1);
    if (end != kNone && rest_[end] == ')' && get_quantifier_length(rest_.substr(end + 1)) == 0) {
      syntax_.redundant_delimiters.push_back(syntax_.portable.size());
      syntax_.redundant_delimiters.push_back(syntax_.portable.size() + end);
    }
    add_structure(take(1));
  }

  void read_group_opening() {
    const auto opens = [this](std::string_view opening) { return rest_.starts_with(opening); };
    if (!opens("(?") && !opens("(*")) return read_capturing_group_opening();
    if (opens("(?=") || opens("(?!") || opens("(?<=") || opens("(?<!")) {
      syntax_.is_go_compatible = false;
      return add_structure(take(opens("(?<") ? 4 : 3));
    }
    if (opens("(?P<") || (opens("(?<") && !opens("(?<*"))) {
      syntax_.has_names = true;
      return add_structure(take(get_length_through(rest_, ">", 0)));
    }
    syntax_.has_names |= opens("(?'");
    const std::size_t flags_end = skip_run(rest_, 2, rest_.size(), "imsU-");
    const std::string_view terminator = rest_.substr(flags_end, 1);
    if (opens("(*") || (terminator != ":" && terminator != ")")) require_backtracking();
    add_structure(take(flags_end + 1));
  }

  std::string_view rest_;
  Encoding encoding_;
  std::string out_;
  std::size_t atom_start_ = kNone;
  std::size_t class_end_ = kNone;  // In `syntax_.portable`, of the last class.
  bool linear_possible_ = true;
  PatternSyntax syntax_;
};

}  // namespace

PatternSyntax analyze_pattern(std::string_view pattern, Encoding encoding) {
  return Reader(pattern, encoding).read();
}

}  // namespace cliscript::text
