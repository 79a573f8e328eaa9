#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "parse/reference.h"
#include "parse/words.h"

namespace cliscript {

// The script's environment, and the expansion of words from it.
class Variables {
 public:
  explicit Variables(bool unset_is_empty = false) : unset_is_empty_(unset_is_empty) {}

  // Throws a script error for a name or value that is invalid in an environment.
  void set(const std::string& name, std::string value);
  void unset(std::string_view name);
  // Gives `name` the value that it has in `saved`, or unsets it.
  void restore(const std::string& name, const Variables& saved);
  // Puts `item` at the front of a list such as PATH, unless it is there already.
  void prepend(const std::string& name, const std::string& item, char separator);
  [[nodiscard]] std::optional<std::string> get(std::string_view name) const;
  // Each is NAME=VALUE.
  [[nodiscard]] std::vector<std::string> get_entries() const;

  // Sets a command file's $1, $2..., and returns the previous arguments.
  std::vector<std::string> swap_arguments(std::vector<std::string> arguments) {
    return std::exchange(arguments_, std::move(arguments));
  }
  [[nodiscard]] const std::vector<std::string>& get_arguments() const { return arguments_; }

  // nullopt if `reference` is unset and has no fallback. `for_pattern` quotes it as ${NAME@R} does.
  [[nodiscard]] std::optional<std::string> resolve(const parse::Reference& reference,
                                                   bool for_pattern = false) const;
  // Both throw a script error for an unset variable, unless the dialect reads that as empty.
  [[nodiscard]] std::string expand(std::string_view text, bool for_pattern = false) const;
  [[nodiscard]] std::string expand(const parse::Word& word, bool for_pattern = false) const;

  // The words of a word for which is_word_list() is true.
  [[nodiscard]] std::vector<std::string> expand_word_list(const parse::Word& word) const;
  // Throws a script error for a reference that is invalid inside a word, whatever its value.
  static void validate_reference(const parse::Reference& reference);

 private:
  [[nodiscard]] std::string expand_reference(const parse::Reference& reference, bool for_pattern) const;
  [[nodiscard]] std::optional<std::string> find_value(std::string_view name) const;
  [[noreturn]] void throw_unset_error(const parse::Reference& reference) const;

  // Maps the case-normalized name to the original name and the value.
  std::map<std::string, std::pair<std::string, std::string>> values_;
  std::vector<std::string> arguments_;
  bool unset_is_empty_;
};

}  // namespace cliscript
