#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/cancellation.h"
#include "base/errors.h"
#include "text/pattern_syntax.h"
#include "text/pcre.h"

namespace cliscript::text {

// Text as patterns see it: valid UTF-8, with U+FFFD for each bad byte. Valid text is not copied.
class Subject {
 public:
  // With Encoding::bytes, the text is `bytes` unchanged.
  explicit Subject(std::string_view bytes, Encoding encoding = Encoding::utf8);
  // Skips the validation, for text that is known to be valid.
  static Subject from_valid(std::string_view text) { return Subject(text, Encoding::bytes); }
  [[nodiscard]] std::string_view get_text() const { return repaired_.empty() ? bytes_ : repaired_; }
  // The bytes that `part`, a view of get_text(), stands for.
  [[nodiscard]] std::string_view find_original(std::string_view part) const;

  LineEdges edges;

 private:
  std::string_view bytes_;
  std::string repaired_;
};

// Its views are of the subject's text.
struct Match {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::vector<std::pair<std::string, std::string_view>> named_groups{};
};

// A pattern that gives Go's verdict and count in bounded time, or throws ResourceLimitError.
class Regex {
 public:
  // Each Subject must have the same `encoding`. Throws InputError.
  explicit Regex(std::string pattern, Encoding encoding = Encoding::utf8);

  // Returns an offset within the first match, not always its start.
  std::optional<std::size_t> locate_match(const Subject& subject,
                                          const CancellationCheck& check_cancellation);
  std::size_t count_matches(const Subject& subject, const CancellationCheck& check_cancellation);
  // Group 1 of the first match, or the whole match if the pattern has no groups.
  std::optional<std::string_view> capture(const Subject& subject,
                                          const CancellationCheck& check_cancellation);

  // The first match that starts at or after `from`. If there is none, `from` advances to the first offset at
  // which one could start if the text grew, so that a polling caller does not rescan.
  std::optional<Match> find(const Subject& subject, std::size_t& from,
                            const CancellationCheck& check_cancellation);
  // Whether it is certain that no text lacks a match, so that a check with it could never fail.
  bool matches_every_text(const CancellationCheck& check_cancellation);

  [[nodiscard]] const std::string& get_source() const { return pattern_; }
  [[nodiscard]] const PatternSyntax& get_syntax() const { return syntax_; }
  // The fallback of locate_match(). Requires PatternSyntax::linear.
  Pcre& get_dfa_matcher() { return get_compiled(Pcre::Mode::dfa); }

 private:
  class Search;
  Pcre& get_compiled(Pcre::Mode mode);

  std::string pattern_;
  Encoding encoding_;
  PatternSyntax syntax_;
  std::array<std::unique_ptr<Pcre>, 4> compiled_;  // Each mode is compiled on first use.
};

}  // namespace cliscript::text
