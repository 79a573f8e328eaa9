// From the words of a line to the text that a command gets: variables first, and then globs.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/variables.h"
#include "parse/value_list.h"
#include "parse/words.h"

namespace cliscript::engine {

// A word with its variables expanded. Only a transcript's word can give several fields, or none.
struct Field {
  std::string text;
  const parse::Word* word = nullptr;
  std::string glob{};     // The text with wildcards, if it has any.
  bool is_shell = false;  // It is from a transcript, where a glob works in every command.
};

class Expander {
 public:
  // Leaves variables and globs unexpanded, for static analysis.
  Expander() = default;
  // Both must outlive it.
  Expander(const Variables& variables, const std::string& directory)
      : variables_(&variables), directory_(&directory) {}

  [[nodiscard]] bool is_static() const { return variables_ == nullptr; }
  // The word as one text, with no glob.
  [[nodiscard]] std::string expand_word(const parse::Word& word, bool for_pattern = false) const;
  [[nodiscard]] std::vector<Field> expand_fields(std::span<const parse::Word> words) const;
  // The matches of a field's glob, or else its text. A glob with no match is a failure, unless
  // `allows_no_match`.
  [[nodiscard]] std::vector<std::string> expand_paths(const Field& field, bool allows_no_match = false) const;
  // The words of a ${NAME@W}. For static analysis, its own text.
  [[nodiscard]] std::vector<std::string> expand_word_list(const parse::Word& word) const {
    return is_static() ? std::vector{word.get_text()} : variables_->expand_word_list(word);
  }
  // The glob of `each=` or `foreach`, in which a quoted * is a wildcard too. Field::glob is always set.
  [[nodiscard]] Field expand_list_glob(std::span<const parse::Fragment> fragments) const;
  // Throws if there is no value. For static analysis, the result is empty if it depends on the run.
  [[nodiscard]] std::vector<std::string> expand_values(const parse::ValueList& list) const;

 private:
  void add_fields(const parse::Word& word, std::vector<Field>& fields) const;

  const Variables* variables_ = nullptr;
  const std::string* directory_ = nullptr;
};

}  // namespace cliscript::engine
