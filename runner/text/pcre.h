#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "text/pattern_syntax.h"

namespace cliscript::text {

// Whether ^ matches at the start of a subject, and $ at its end. \A and \z always do.
struct LineEdges {
  bool starts_line = true;
  bool ends_line = true;
};

// A compiled PCRE2 pattern with Go's options. With Encoding::utf8, subjects must be valid UTF-8.
class Pcre {
 public:
  enum class Mode {
    partial_jit,  // JIT with partial matching, for a subject that is passed in chunks.
    interpreted,  // Invokes the callout before each item.
    jit,
    dfa  // Invokes the callout at each (?C).
  };
  enum class Result { match, no_match, partial, limit_exceeded };
  struct Limits {
    std::size_t steps;  // Backtracking limit for one start offset.
    std::size_t bytes;
  };
  struct Span {
    std::size_t begin;
    std::size_t end;
  };
  // Receives the current offset in the subject, and returns false to abort the match. It may throw.
  using Callout = std::function<bool(std::size_t)>;

  // `optimizes_start` enables PCRE2's start-of-match optimizations. Throws InputError.
  Pcre(std::string_view pattern, Mode mode, bool optimizes_start, Encoding encoding = Encoding::utf8);
  ~Pcre();
  Pcre(const Pcre&) = delete;
  Pcre& operator=(const Pcre&) = delete;

  // With `is_partial`, an attempt that reaches the end of `subject` gives Result::partial, and get_span(0)
  // begins where that attempt did.
  Result match(std::string_view subject, std::size_t from, bool is_partial, const Limits& limits,
               const Callout& callout = {});
  // Applies to the following calls of match().
  void set_line_edges(LineEdges edges) { edges_ = edges; }
  // The span of `group` in the last match; empty if the group did not participate.
  [[nodiscard]] Span get_span(std::size_t group) const;
  [[nodiscard]] bool has_groups() const;
  // The named groups that took part in the last match.
  [[nodiscard]] std::vector<std::pair<std::string, Span>> get_named_spans() const;

 private:
  struct Handles;
  std::unique_ptr<Handles> handles_;
  Mode mode_;
  LineEdges edges_;
};

}  // namespace cliscript::text
