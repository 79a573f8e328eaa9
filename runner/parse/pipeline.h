#pragma once

// The operators on a line that runs programs: pipes and redirections.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "parse/words.h"

namespace cliscript::parse {

struct Redirection {
  int descriptor = 0;          // 0, 1 or 2.
  const Word* file = nullptr;  // Null for "2>&1".
  bool appends = false;
};

// One program of a pipeline. It points into the words that were read.
struct PipelineCommand {
  std::vector<Word> words;
  std::vector<Redirection> redirections;  // Their order matters, as in a shell.
};

// Returns at least one stage, and no empty one. Throws InputError.
std::vector<PipelineCommand> read_pipeline(std::span<const Word> words);

bool is_operator(const Word& word);
// The error message for a shell operator that scripts do not support, such as && or >out.
std::optional<std::string> describe_unsupported_operator(const Word& word);

}  // namespace cliscript::parse
