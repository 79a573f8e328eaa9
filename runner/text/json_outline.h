#pragma once

// Finds the values in a JSON text without building a tree, which would take several times the text's memory
// and most of the time. A value is just its part of the text.

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cliscript::text {

class JsonOutline {
 public:
  // Accepts any `text`, but the queries require valid JSON. Throws ResourceLimitError for nesting over 512
  // deep.
  explicit JsonOutline(std::string_view text);
  JsonOutline(const JsonOutline&) = delete;
  JsonOutline& operator=(const JsonOutline&) = delete;
  ~JsonOutline() = default;

  [[nodiscard]] std::string_view get_root() const;
  // The direct children of `container`. For an object, keys and values alternate.
  [[nodiscard]] std::vector<std::string_view> get_children(std::string_view container) const;

 private:
  [[nodiscard]] std::string_view get_value_at(std::size_t begin) const;

  std::string text_;
  // Start and end offsets of each array and object, sorted by start.
  std::vector<std::pair<std::size_t, std::size_t>> containers_;
};

}  // namespace cliscript::text
