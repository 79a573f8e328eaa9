#pragma once

#include <functional>

namespace cliscript {

// Callback that long computations invoke periodically. It cancels the computation by throwing.
using CancellationCheck = std::function<void()>;

}  // namespace cliscript
