#pragma once

// Values that came from outside the script, such as tokens, and that must be shown by name alone.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace cliscript::text {

// Searches ignore line breaks, line prefixes, blanks, a diff's signs and colours within a value. They take
// linear time.
class Secrets {
 public:
  // Ignores a value of under 8 bytes, which occurs in ordinary text, or of under 4 if `name` is a
  // credential's.
  void add(const std::string& name, std::string_view value);
  [[nodiscard]] const std::vector<std::string>& get_names() const { return names_; }

  // The name of a secret whose value, or a line of it, occurs in `text`. A credential's fragment counts too.
  [[nodiscard]] std::optional<std::string> find_in(std::string_view text) const;
  // Replaces each value with $NAME, also where a report has escaped it or shows only a fragment.
  [[nodiscard]] std::string redact(std::string_view text) const;
  // Length of the prefix of a growing stream's `text` that can be redacted now. The rest may be the start of
  // a secret.
  [[nodiscard]] std::size_t get_complete_length(std::string_view text) const;

 private:
  struct Secret {
    std::string name;
    bool is_credential = false;
    std::vector<std::string> forms{};  // The value, its lines and their escaped forms, without separators.
    std::size_t gram_length = 0;
    std::unordered_set<std::uint64_t> grams{};  // Each substring of `gram_length` bytes of a form.
  };
  struct Match {
    std::size_t begin;
    std::size_t end;
    const Secret* secret;
    bool is_certain;                  // If not, it is a fragment that ordinary text may share with the value.
    std::size_t value_begin = begin;  // Less than `begin` if earlier lines have the value's start.
  };
  class Projection;

  static void add_matches(const Secret& secret, const Projection& projection, std::vector<Match>& matches);
  static void add_clipped_ends(const Secret& secret, const Projection& projection,
                               std::vector<Match>& matches);
  // Returns the source offset of the first value that further lines may complete, or else npos.
  static std::size_t add_prefixed_lines(const Secret& secret, std::string_view form,
                                        const Projection& projection, std::vector<Match>& matches);
  // Ordered by `begin`, and then the longest first. They may overlap.
  [[nodiscard]] std::vector<Match> find_matches(std::string_view text) const;

  std::vector<std::string> names_;
  std::vector<Secret> secrets_;
};

}  // namespace cliscript::text
