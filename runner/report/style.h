#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "text/secrets.h"

namespace cliscript::report {

enum class Colour { plain, bold, faint, red, green, yellow, cyan };

// Sanitizes and formats untrusted text from scripts and programs.
class Style {
 public:
  // `secrets` may be null, and must otherwise outlive the style.
  explicit Style(bool coloured, const text::Secrets* secrets = nullptr)
      : coloured_(coloured), secrets_(secrets) {}
  void set_directories(std::string work_directory, std::string home_directory);

  // Replaces each secret by its variable's name.
  [[nodiscard]] std::string redact_secrets(std::string_view text) const;
  // Length of the prefix of a growing stream's `text` that splits no secret.
  [[nodiscard]] std::size_t get_printable_length(std::string_view text) const {
    return secrets_ == nullptr ? text.size() : secrets_->get_complete_length(text);
  }
  // Redacts secrets, abbreviates $WORK and $HOME, and escapes control bytes and ctest's tags.
  [[nodiscard]] std::string sanitize(std::string_view text) const;
  // Sanitized, as one line of at most about `max_bytes`.
  [[nodiscard]] std::string format_line(std::string_view text, std::size_t max_bytes = 600) const;
  // The head and tail of `text`, sanitized and indented, in at most about `max_bytes`.
  [[nodiscard]] std::string format_block(std::string_view text, std::size_t max_bytes) const;
  [[nodiscard]] std::string apply_colour(Colour colour, std::string_view text) const;
  // Colours each line of the sanitized, unified `diff`.
  [[nodiscard]] std::string colour_diff(std::string_view diff) const;

 private:
  bool coloured_;
  const text::Secrets* secrets_;
  std::string work_directory_;
  std::string home_directory_;
};

// A one-line summary of binary data, which would otherwise obscure the cause of a failure.
std::optional<std::string> summarize_if_binary(std::string_view bytes, const Style& style);

// ctest interprets its tags anywhere in a test's output, so one byte of each is escaped.
std::string escape_ctest_tags(std::string_view text);

}  // namespace cliscript::report
