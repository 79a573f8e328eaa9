#pragma once

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "text/numbers.h"

namespace cliscript::text {

struct JsonSyntaxError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct JsonDuplicateKeyError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A JSON value. Copies, and the values found in it, share one document. Parsers disagree on an object with a
// duplicate key, so a method that has to read one throws JsonDuplicateKeyError.
class Json {
 public:
  // Throws JsonSyntaxError, or ResourceLimitError for nesting over 512 deep.
  static Json parse(std::string_view text);
  // As JSON if it is JSON, else as a string. Throws InputError if it is not UTF-8.
  static Json parse_or_string(std::string_view text);
  // Throws InputError unless `pointer` is an RFC 6901 pointer.
  static void validate_pointer(std::string_view pointer);

  [[nodiscard]] std::optional<Json> find(std::string_view pointer) const;
  // Whether `pointer` indexes an array with a token such as "-1", "*", "01" or a key of its items.
  [[nodiscard]] bool has_invalid_index(std::string_view pointer) const;
  // For an unresolved `pointer`, describes the value at its longest existing prefix.
  [[nodiscard]] std::string explain_absence(std::string_view pointer) const;
  // The first differences, each as "POINTER: expected A, found B". Empty if the values are equal.
  [[nodiscard]] std::vector<std::string> find_differences(
      const Json& expected, std::string_view pointer = "",
      const std::optional<Tolerance>& tolerance = {}) const;
  [[nodiscard]] bool is_string() const { return source_.starts_with('"'); }
  // A string without its quotes; anything else as compact JSON.
  [[nodiscard]] std::string format_text() const;

 private:
  class Document;
  Json(std::shared_ptr<Document> document, std::string_view source)
      : document_(std::move(document)), source_(source) {}

  std::shared_ptr<Document> document_;
  std::string_view source_;  // The value's substring of the document.
};

}  // namespace cliscript::text
