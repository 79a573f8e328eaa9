#include "engine/expansion.h"

#include <algorithm>

#include <format>
#include <utility>
#include "core/outcome.h"
#include "engine/globs.h"
#include "engine/shell_globs.h"
#include "os/files.h"
#include "os/paths.h"
#include "parse/reference.h"

namespace cliscript::engine {
namespace {

using parse::Quoting;

bool is_from_shell(const parse::Fragment& fragment) {
  return fragment.quoting == Quoting::shell_text || fragment.quoting == Quoting::shell_variable;
}

// A shell's ? and [a-z] are never expanded, but must be detected. A class is approximated by any character.
std::string make_glob(std::string_view unquoted, bool is_shell) {
  std::string glob;
  for (std::size_t offset = 0; offset < unquoted.size(); ++offset) {
    const char c = unquoted[offset];
    const std::size_t close = is_shell && c == '[' ? unquoted.find(']', offset + 2) : std::string_view::npos;
    if (close != std::string_view::npos) offset = close;
    const bool matches_one_character = close != std::string_view::npos || (is_shell && c == '?');
    const char single = matches_one_character ? kAnyCharacter : c;
    glob += c == '*' ? kAnyText : single;
  }
  return glob;
}

// Gathers the fields of one word.
class FieldWriter {
 public:
  FieldWriter(const parse::Word& word, std::vector<Field>& fields) : word_(word), fields_(fields) {}

  void add(std::string_view text, std::string_view glob) {
    if (!std::exchange(is_open_, true)) {
      fields_.push_back(
          {.text = {}, .word = &word_, .is_shell = std::ranges::any_of(word_.fragments, is_from_shell)});
    }
    Field& field = fields_.back();
    if (field.glob.empty() && text != glob) field.glob = field.text;
    if (!field.glob.empty() || text != glob) field.glob += glob;
    field.text += text;
  }

  // Blanks in a shell's unquoted variable end one field and start the next.
  void add_split(std::string_view value) {
    for (const char& c : value) {
      const std::string_view one(&c, 1);
      if (std::string_view(" \t\n").contains(one)) {
        is_open_ = false;
      } else {
        add(one, one);
      }
    }
  }

 private:
  const parse::Word& word_;
  std::vector<Field>& fields_;
  bool is_open_ = false;
};

void reject_shell_glob(const Field& field, const Variables& variables, const std::string& directory) {
  const auto match = find_shell_match(*field.word, variables, directory);
  if (!match || os::get_link_info(os::make_absolute(directory, field.text)).kind != os::FileKind::missing)
    return;
  throw_script_error(
      "a shell would expand {} to {}, but only * is a wildcard here; write * or each name, or "
      "single quotes for the plain text",
      field.word->source, *match);
}

}  // namespace

std::string Expander::expand_word(const parse::Word& word, bool for_pattern) const {
  return is_static() ? word.get_text() : variables_->expand(word, for_pattern);
}

void Expander::add_fields(const parse::Word& word, std::vector<Field>& fields) const {
  FieldWriter writer(word, fields);
  for (const auto& [text, quoting] : word.fragments) {
    if (quoting == Quoting::literal) writer.add(text, text);
    if (quoting == Quoting::shell_text) writer.add(text, make_glob(text, true));
    if (quoting == Quoting::shell_variable) writer.add_split(is_static() ? text : variables_->expand(text));
    for (std::string_view rest = text; quoting == Quoting::none && !rest.empty();) {
      const auto [source, reference] = parse::take_token(rest);
      const std::string value = reference && !is_static() ? variables_->expand(source) : std::string(source);
      writer.add(value, reference ? value : make_glob(source, false));
    }
  }
}

std::vector<Field> Expander::expand_fields(std::span<const parse::Word> words) const {
  std::vector<Field> fields;
  fields.reserve(words.size());
  for (const auto& word : words) add_fields(word, fields);
  return fields;
}

Field Expander::expand_list_glob(std::span<const parse::Fragment> fragments) const {
  Field field;
  for (const auto& [text, quoting] : fragments) {
    for (std::string_view rest = text; !rest.empty();) {
      const auto [source, reference] = parse::take_token(rest);
      const bool is_variable = reference && quoting != Quoting::literal;
      const std::string value = is_variable ? variables_->expand(source) : std::string(source);
      field.text += value;
      field.glob += is_variable ? value : make_glob(source, false);
    }
  }
  if (field.text.empty()) throw_script_error("the glob is empty");
  return field;
}

std::vector<std::string> Expander::expand_values(const parse::ValueList& list) const {
  if (is_static() && (!list.glob.empty() || std::ranges::any_of(list.items, &parse::Word::has_variables)))
    return {};
  if (list.glob.empty())
    return parse::expand_items(list, [this](const parse::Word& item) { return expand_word(item); });
  const Field field = expand_list_glob(list.glob);
  std::vector<std::string> paths = expand_glob(field.glob, *directory_);
  if (paths.empty()) throw_unavailable(std::format("no file matches {}", field.text));
  return paths;
}

std::vector<std::string> Expander::expand_paths(const Field& field, bool allows_no_match) const {
  if (is_static()) return {field.text};
  std::vector<std::string> paths =
      field.glob.empty() ? std::vector<std::string>() : expand_glob(field.glob, *directory_);
  if (allows_no_match && paths.empty()) reject_shell_glob(field, *variables_, *directory_);
  if (field.glob.empty()) return {field.text};
  if (field.is_shell && field.glob.contains(kAnyCharacter)) {
    if (paths.empty()) return {field.text};
    throw_script_error("a shell may take {} for a glob, and a transcript has only *; quote it, or use *",
                       field.text);
  }
  if (!paths.empty()) return paths;
  if (allows_no_match) return {field.text};
  Outcome outcome =
      Outcome::create(Outcome::Kind::unavailable, std::format("no file matches {}", field.text));
  outcome.diagnostic.notes = {std::string("hint: for a plain *, put it in single quotes") +
                              (field.is_shell ? "" : "; cliscript --migrate does so in scripts for 0.1")};
  throw Abort(std::move(outcome));
}

}  // namespace cliscript::engine
