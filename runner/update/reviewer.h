#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "text/secrets.h"
#include "update/transaction.h"

namespace cliscript::update {

// Lets the user approve changes before they are written.
class Reviewer {
 public:
  Reviewer() = default;
  Reviewer(const Reviewer&) = delete;
  Reviewer& operator=(const Reviewer&) = delete;
  virtual ~Reviewer() = default;

  // Asks about each of `paths`, which are keys of `changes`, until one is declined, and returns that one's
  // name for a message. The caller must then write none of them. `author` names the test, and may be empty.
  virtual std::optional<std::string> find_declined_file(std::string_view author, const FileChanges& changes,
                                                        std::span<const std::string> paths,
                                                        const text::Secrets& secrets) = 0;
  // Whether every later change will be declined without a question.
  [[nodiscard]] virtual bool has_quit() const = 0;
};

}  // namespace cliscript::update
