#pragma once

// golden/ compares output with expected text. It neither runs scripts nor changes goldens; update/ does that.
// Reading order:
//
// - compare: the one comparison for a file, each file of a directory, and a transcript, and its diagnostic.
// - byte_difference: the streamed comparison of exact bytes.
// - syntax, golden: tokenize expected text with variables, escapes or placeholders, and build its lines.
// - line_matcher, matching: match one line, and all lines. For -sorted, reorder runs first.
// - line_index: finds the candidate lines for a golden line where order does not determine them.
// - pairing: after a mismatch, pairs golden lines with actual lines, for the diff and for an update.

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/events.h"
#include "golden/golden.h"
#include "os/content.h"
#include "text/diff.h"
#include "text/json.h"
#include "text/secrets.h"

namespace cliscript::golden {

struct Options {
  Syntax syntax{};
  bool ignores_crlf = false;
  bool ignores_order = false;
  bool expands_actual = false;  // Variables are expanded on the actual side too.
  std::optional<text::Tolerance> tolerance{};
  // If set, parses both sides, which are then compared as JSON. Throws for invalid JSON.
  std::function<text::Json(const std::string& name, const os::SharedBytes& text)> read_json{};
};

struct Actual {
  std::string name;
  os::Content content;
};

struct Expected {
  std::string name;
  os::Content content;
  Options options{};
  std::size_t first_line = 0;  // A transcript starts on this line of the file that `name` names.
};

// State of the running script. The referenced objects must outlive the comparison.
struct ComparisonContext {
  const Variables& variables;
  const text::Secrets& secrets;
  const CancellationCheck& check_cancellation;
};

class Comparison {
 public:
  // Reads only what the verdict needs. Throws if a side cannot be read, or is malformed.
  Comparison(Actual actual, Expected expected, const ComparisonContext& context);

  [[nodiscard]] bool is_match() const { return is_match_; }
  // After a match, the values of the named placeholders.
  [[nodiscard]] Bindings::List get_captures() const {
    return golden_ ? golden_->get_bindings().get_list() : Bindings::List();
  }
  // Set if the expected side is invalid JSON. The comparison fails, but an update can replace the golden.
  [[nodiscard]] const std::exception_ptr& get_parse_error() const { return parse_error_; }
  // After a mismatch, appends its location to the diagnostic's reason, and sets the diff.
  void explain(Diagnostic& diagnostic);

  // Accessors for update/.
  [[nodiscard]] const Actual& get_actual() const { return actual_; }
  [[nodiscard]] const Expected& get_expected() const { return expected_; }
  [[nodiscard]] const ComparisonContext& get_context() const { return context_; }
  // The actual text after normalization: expansion, CRLF conversion and reordering.
  std::string_view get_actual_text();
  Golden& get_golden();
  // Formats the file, line number and text of golden line `index`.
  std::string describe_line(std::size_t index);

 private:
  [[nodiscard]] bool compares_lines() const;
  const os::SharedBytes& get_expected_text();
  os::SharedBytes decode_expected();
  bool compare_lines();
  bool compare_json();
  bool compare_bytes();
  void explain_lines(Diagnostic& diagnostic);
  void explain_bytes(Diagnostic& diagnostic);
  void add_diff(Diagnostic& diagnostic, const text::Diff& diff, std::size_t line) const;

  Actual actual_;
  Expected expected_;
  ComparisonContext context_;
  os::SharedBytes actual_text_;       // Loaded on first use.
  os::SharedBytes expected_text_;     // Loaded on first use.
  std::string trailing_blank_lines_;  // Blank lines removed from the end of a transcript's output.
  std::string padding_;  // Blank lines that variables put at the end of a transcript, appended to the output.
  std::unique_ptr<Golden> golden_;

  bool is_match_ = false;
  std::exception_ptr parse_error_;
  std::vector<std::string> json_differences_;
  os::Content exact_actual_;  // Operands of the byte comparison, which differ at `offset_`.
  os::Content exact_expected_;
  std::uint64_t offset_ = 0;
};

// The result is shared, so that an outcome can keep it for a later explanation.
inline std::shared_ptr<Comparison> compare(Actual actual, Expected expected,
                                           const ComparisonContext& context) {
  return std::make_shared<Comparison>(std::move(actual), std::move(expected), context);
}

}  // namespace cliscript::golden
