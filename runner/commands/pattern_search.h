#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "commands/rows.h"
#include "text/regex.h"

namespace cliscript::commands {

// The pattern of a check, as its flags -fixed and -bytes define it.
class Pattern {
 public:
  // Throws a script error if `source` is empty or invalid.
  Pattern(std::string_view source, const Call& call);

  [[nodiscard]] const std::string& get_source() const { return source_; }
  [[nodiscard]] text::Encoding get_encoding() const { return encoding_; }
  // Null under -fixed.
  text::Regex* find_regex() { return regex_ ? &*regex_ : nullptr; }
  // Returns an offset within the first match.
  std::optional<std::size_t> locate_match(const text::Subject& subject,
                                          const CancellationCheck& check_cancellation);
  std::size_t count_matches(const text::Subject& subject, const CancellationCheck& check_cancellation);

 private:
  std::string source_;
  text::Encoding encoding_;
  std::optional<text::Regex> regex_;
};

// A pattern and the text that it is tried on, with the diagnostics for each result.
class PatternSearch {
 public:
  // `source` names `bytes` in messages.
  PatternSearch(State& state, Pattern pattern, std::string source, os::SharedBytes bytes);

  // In the output of a running job, $ then needs a newline.
  void require_complete_lines();
  std::optional<std::size_t> locate_match();
  std::size_t count_matches();
  // Not for a pattern under -fixed.
  std::optional<std::string_view> capture_match();
  [[nodiscard]] const os::SharedBytes& get_bytes() const { return bytes_; }

  // After a match in a positive check. Throws a script error if other text would likely match too.
  void validate_match();
  // After no match in a negative check. Throws a script error if the pattern's likely intent does match.
  void validate_absence();

  // Returns "AMOUNT for 'PATTERN' in SOURCE".
  [[nodiscard]] std::string describe_result(std::string_view amount) const;
  void explain_match(std::size_t offset, Diagnostic& diagnostic) const;
  void explain_absence(Diagnostic& diagnostic);

 private:
  [[nodiscard]] bool is_output() const;
  bool matches_text(std::string_view text);
  bool matches_only_as_bytes();
  void reject_literal_text(std::string_view literal, bool starts_line, bool ends_line);
  void reject_literal_delimiters();
  void reject_basic_syntax();
  void reject_unexpanded_variable();
  // Whether `pattern`, a rewritten form of the check's own, matches the subject.
  bool matches_variant(const std::string& pattern);
  void reject_calls_without_arguments();
  std::string find_likely_mistake();

  State& state_;
  Pattern pattern_;
  std::string source_;
  os::SharedBytes bytes_;
  text::Subject subject_;
};

}  // namespace cliscript::commands
