#pragma once

// Matches one output line against one golden line with placeholders.

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/cancellation.h"
#include "text/numbers.h"
#include "text/regex.h"

namespace cliscript::golden {

// The texts that named placeholders have matched, oldest first.
class Bindings {
 public:
  using List = std::vector<std::pair<std::string, std::string>>;

  // Returns false if the name is bound to another text.
  bool bind(const std::string& name, std::string_view value);
  // Keeps only the first `count`.
  void truncate(std::size_t count);
  [[nodiscard]] const List& get_list() const { return list_; }
  [[nodiscard]] std::size_t size() const { return list_.size(); }

 private:
  List list_;
  std::unordered_map<std::string, std::size_t> index_by_name_;
};

// The lines that use one pattern share one of these, so it is compiled once.
struct Placeholder {
  std::string_view pattern;
  bool matches_any_text = false;
  bool needs_context = false;  // Anchors or look-around make it depend on the rest of the line.
  bool has_names = false;
  std::size_t use_count = 0;
  // Compiled on first use, and anchored at both ends.
  std::unique_ptr<text::Regex> regex{};
  std::unique_ptr<text::Pcre> jit_regex{};
};

// A placeholder, and the literal text from there to the next one.
struct Part {
  Placeholder* placeholder;
  std::string_view literal{};
};

// Searches for the literals, and matches each placeholder against the text between them. A whole-line regex
// needs compiling for every line, so it is only the fallback.
class LineMatcher {
 public:
  LineMatcher(const std::optional<text::Tolerance>& tolerance, const CancellationCheck& check_cancellation)
      : tolerance_(tolerance), check_cancellation_(check_cancellation) {}

  // `pattern` must outlive this object. Throws InputError.
  Placeholder& get_placeholder(std::string_view pattern);
  // The golden's line is `head` and then `parts`. Neither line has its newline. A match binds the line's
  // names, and must agree with those bound before. Throws ResourceLimitError.
  bool matches(std::string_view head, std::span<const Part> parts, std::string_view line);
  Bindings& get_bindings() { return bindings_; }
  [[nodiscard]] const std::optional<text::Tolerance>& get_tolerance() const { return tolerance_; }

 private:
  class Search;
  // Under a tolerance, a literal that ends in digits can end at two offsets: in "1{{\d}}" on "15", the 1 is
  // either a whole number or exact text that the placeholder continues.
  struct LiteralEnds {
    std::size_t first;
    std::size_t second;  // npos if there is only one.
  };
  [[nodiscard]] std::optional<LiteralEnds> match_literal(std::string_view literal, std::string_view line,
                                                         std::size_t from) const;
  bool match_placeholder(Placeholder& placeholder, std::string_view text);
  bool matches_as_one_regex(std::string_view head, std::span<const Part> parts, std::string_view line);
  void evict_compiled_patterns();

  std::optional<text::Tolerance> tolerance_;
  const CancellationCheck& check_cancellation_;
  Bindings bindings_;
  std::unordered_map<std::string_view, Placeholder> placeholders_;
  std::vector<Placeholder*> compiled_;
  std::unordered_map<std::string, text::Regex> whole_lines_;
};

}  // namespace cliscript::golden
