#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <functional>
#include <string_view>

#include "base/errors.h"

// Whether `action` throws an InputError whose message contains `reason`, at `line` unless that is 0.
inline testing::AssertionResult throws_input_error(const std::function<void()>& action,
                                                   std::string_view reason, std::size_t line = 0) {
  try {
    action();
  } catch (const cliscript::InputError& error) {
    const bool has_reason = std::string_view(error.what()).contains(reason);
    if (has_reason && (line == 0 || line == error.line)) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the error, for line " << error.line << ", is: " << error.what();
  }
  return testing::AssertionFailure() << "there is no error";
}
