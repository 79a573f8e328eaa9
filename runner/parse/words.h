#pragma once

// The words of a command. Each keeps its quoting, so that later stages can distinguish an operator or a glob
// from the same characters in quotes.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace cliscript::parse {

enum class Quoting : char {
  none,            // Variables expand, and their values stay in this word.
  literal,         // No expansion.
  shell_text,      // As unquoted text in a shell: it is a glob in every command, and never an operator.
  shell_variable,  // As an unquoted variable in a shell: its value is split at blanks.
};

struct Fragment {
  std::string text;
  Quoting quoting = Quoting::none;
};

struct Word {
  std::vector<Fragment> fragments;  // Never empty.
  std::string_view source;          // The word as it was written.

  // A word that means exactly `text`.
  static Word from_literal(std::string text, std::string_view source = {});
  // The text without its quotes, and with no variable expanded.
  [[nodiscard]] std::string get_text() const;
  // The fragments of get_text().substr(offset).
  [[nodiscard]] std::vector<Fragment> get_fragments_after(std::size_t offset) const;
  // The text at the start of the word that no quote covers.
  [[nodiscard]] std::string_view get_unquoted_prefix() const;
  // Whether the word is exactly `text`, unquoted.
  [[nodiscard]] bool is(std::string_view text) const;
  [[nodiscard]] bool has_variables() const;
  // Whether it starts with an unquoted "NAME=".
  [[nodiscard]] bool is_assignment() const;
  // Whether the word is exactly one ${NAME@W}.
  [[nodiscard]] bool is_word_list() const;
  // Whether it has a `*` outside quotes and variable references.
  [[nodiscard]] bool has_star() const;
};

// Splits at blanks outside single quotes, up to a comment. Throws InputError if a quote is never closed.
std::vector<Word> split_words(std::string_view line);
// The words of a variable's value. Newlines separate them too, and # is a plain character. Throws InputError.
std::vector<std::string> split_value(std::string_view value);
// The word that means exactly `text`, which must contain no newline.
std::string quote_word(std::string_view text);
// The same, in quotes even if it needs none.
std::string force_quote_word(std::string_view text);
// The source of the same word, with all but its variables in quotes.
std::string quote_literal_text(const Word& word);

}  // namespace cliscript::parse
