#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace cliscript::terminal {

// Splits a program's output, which arrives in chunks, into whole control sequences and runs of text.
class OutputTokenizer {
 public:
  // A token is a sequence if it starts with kEscape, and otherwise valid UTF-8 without C1 controls. An
  // incomplete character or sequence is buffered for the next call.
  void tokenize(std::string_view output, const std::function<void(std::string_view)>& handle_token);

 private:
  std::string incomplete_tail_;
};

}  // namespace cliscript::terminal
