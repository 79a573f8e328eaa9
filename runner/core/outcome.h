#pragma once

// A command's result. All higher layers use core/, so it has no namespace of its own.

#include <exception>
#include <format>
#include <functional>
#include <string>
#include <type_traits>
#include <utility>

#include "core/events.h"
#include "parse/statement.h"

namespace cliscript {

// Only `failed` is negated, and only `failed` and `unavailable` are retried, so no prefix hides a crash.
struct Outcome {
  enum class Kind {
    passed,
    failed,
    unavailable,   // Something that the check needs, such as a file, is missing.
    fatal,         // A program crashed or could not start, or a limit was reached.
    script_error,  // The line is invalid whatever the program does.
    stop,
    skip
  };
  // Extends the diagnostic lazily: a diff can be expensive, and is rarely needed under `!` or `await`.
  using Explanation = std::function<void(Diagnostic&)>;

  Kind kind = Kind::passed;
  Diagnostic diagnostic{};  // After a pass, its reason is the failure message for `!`.
  Explanation explanation{};

  static Outcome pass(std::string reason = {}) { return create(Kind::passed, std::move(reason)); }
  static Outcome fail(std::string reason) { return create(Kind::failed, std::move(reason)); }
  static Outcome fatal(std::string reason) { return create(Kind::fatal, std::move(reason)); }
  static Outcome create(Kind kind, std::string reason) {
    return {.kind = kind, .diagnostic = {.reason = std::move(reason)}};
  }
  static Outcome from_check(bool has_passed, std::string reason, Explanation explanation = {}) {
    return {.kind = has_passed ? Kind::passed : Kind::failed,
            .diagnostic = {.reason = std::move(reason)},
            .explanation = std::move(explanation)};
  }

  [[nodiscard]] bool has_passed() const { return kind == Kind::passed; }
  [[nodiscard]] bool is_retryable() const { return kind == Kind::failed || kind == Kind::unavailable; }
  [[nodiscard]] bool is_failure() const {
    return is_retryable() || kind == Kind::fatal || kind == Kind::script_error;
  }
  // Runs the explanation, once.
  Diagnostic& explain();
};

Outcome apply_prefix(Outcome outcome, parse::Prefix prefix);

// Ends a command from any depth.
class Abort : public std::exception {
 public:
  explicit Abort(Outcome outcome) : outcome_(std::move(outcome)) {}
  [[nodiscard]] const char* what() const noexcept override { return outcome_.diagnostic.reason.c_str(); }
  [[nodiscard]] const Outcome& get_outcome() const { return outcome_; }

 private:
  Outcome outcome_;
};

[[noreturn]] void throw_script_error(std::string reason);
[[noreturn]] void throw_fatal(std::string reason);
[[noreturn]] void throw_unavailable(std::string reason);

// Overloads that format `reason` as std::format does.
template <typename First, typename... Rest>
[[noreturn]] void throw_script_error(std::format_string<const First&, const Rest&...> reason,
                                     const First& first, const Rest&... rest) {
  throw_script_error(std::format(reason, first, rest...));
}
template <typename First, typename... Rest>
[[noreturn]] void throw_fatal(std::format_string<const First&, const Rest&...> reason, const First& first,
                              const Rest&... rest) {
  throw_fatal(std::format(reason, first, rest...));
}

// Must be called from a catch block.
Outcome convert_current_exception();

// Runs `action`, and converts any exception to an Outcome. An action that returns no Outcome passes unless it
// throws.
template <typename Action>
Outcome try_run(const Action& action) {
  try {
    if constexpr (std::is_same_v<decltype(action()), Outcome>) {
      return action();
    } else {
      action();
      return Outcome::pass();
    }
  } catch (const std::exception&) {
    return convert_current_exception();
  }
}

}  // namespace cliscript
