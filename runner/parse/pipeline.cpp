#include "parse/pipeline.h"

#include <algorithm>
#include <array>
#include <format>

#include "base/errors.h"
#include "parse/reference.h"

namespace cliscript::parse {
namespace {

struct RedirectionOperator {
  std::string_view text;
  int descriptor;
  bool appends;
};

constexpr std::string_view kErrorToOutput = "2>&1";
// Each operator precedes those that are a prefix of it.
constexpr auto kRedirections = std::to_array<RedirectionOperator>({{kErrorToOutput, 2, false},
                                                                   {"2>>", 2, true},
                                                                   {"2>", 2, false},
                                                                   {">>", 1, true},
                                                                   {">", 1, false},
                                                                   {"<", 0, false}});
constexpr auto kStreamNames = std::to_array<std::string_view>({"input", "output", "error"});

struct UnsupportedOperator {
  std::string_view prefix;
  std::string_view advice;
};

constexpr auto kUnsupportedWords = std::to_array<UnsupportedOperator>({
    {"&&", "put each command on a line of its own; a script stops at the first that fails"},
    {"||", "put ? before a command that may fail, or use cond"},
    {";", "put each command on a line of its own"},
    {"|&", "write 2>&1 |"},
    {"<>", "write < FILE for the input, or > FILE for the output"},
});
constexpr auto kUnsupportedPrefixes = std::to_array<UnsupportedOperator>({
    {"<<", "put the text in a section, and write < NAME"},
    {"&>", "write > FILE 2>&1"},
    {">&", "only 2>&1 joins two streams"},
    {"1>", "write > FILE"},
    {"2>&", "only 2>&1 joins two streams"},
    {"0<", "write < FILE"},
    {"<&", "write < FILE, or < $devnull for no input"},
    {">|", "write > FILE"},
    {"2>|", "write 2> FILE"},
});

const RedirectionOperator* find_redirection(const Word& word) {
  const auto found = std::ranges::find_if(
      kRedirections, [&word](const RedirectionOperator& candidate) { return word.is(candidate.text); });
  return found == kRedirections.end() ? nullptr : &*found;
}

// Whether `text` starts with a descriptor, as "3" or bash's "{name}", and a redirection.
bool starts_with_descriptor(std::string_view text) {
  const std::size_t name_length = text.starts_with('{') ? get_name_length(text.substr(1)) : 0;
  const std::size_t length = name_length > 0 && text.substr(1 + name_length).starts_with('}')
                                 ? name_length + 2
                                 : std::min(text.find_first_not_of("0123456789"), text.size());
  const std::string_view rest = text.substr(length);
  return length > 0 && (rest.starts_with('<') || rest.starts_with('>')) && !rest.substr(1).starts_with('=');
}

// A > inside a word is text, as in a->b and div>p, unless only a redirection would have such a target.
bool ends_with_redirection(const Word& word) {
  const Fragment& last = word.fragments.back();
  return last.quoting == Quoting::none &&
         std::ranges::any_of(std::array{">/dev/null", ">$devnull", ">&1", ">&2"},
                             [&last](std::string_view suffix) { return last.text.ends_with(suffix); });
}

std::optional<std::string> find_prefix_advice(const Word& word) {
  const std::string_view prefix = word.get_unquoted_prefix();
  // Key names, markup and version bounds are not redirections.
  const bool is_text = prefix.starts_with(">=") || prefix.starts_with("<=") ||
                       (prefix.starts_with('<') && word.source.contains('>') && !word.is("<>"));
  if (is_text || word.fragments.front().quoting != Quoting::none || is_operator(word)) return std::nullopt;
  for (const auto& [text, advice] : kUnsupportedWords) {
    if (word.is(text)) return std::string(advice);
  }
  for (const auto& [text, advice] : kUnsupportedPrefixes) {
    if (prefix.starts_with(text)) return std::string(advice);
  }
  for (const auto& redirection : kRedirections) {
    if (!prefix.starts_with(redirection.text)) continue;
    const std::string_view file = word.source.substr(redirection.text.size());
    return std::format("write {} {}, with a space", redirection.text,
                       file == "/dev/null" ? "$devnull" : file);
  }
  if (starts_with_descriptor(prefix))
    return "only <, >, >>, 2>, 2>> and 2>&1 redirect; for others, write exec sh -c '...'";
  return std::nullopt;
}

std::optional<std::string> find_advice(const Word& word) {
  auto advice = find_prefix_advice(word);
  if (advice || is_operator(word) || !ends_with_redirection(word)) return advice;
  return "write > $devnull, 2> $devnull or 2>&1 as separate words";
}

void validate_stages(const std::vector<PipelineCommand>& stages) {
  for (const auto& stage : stages) {
    if (stage.words.empty()) throw InputError("a stage of the pipeline is empty: each needs a program");
    for (const auto& redirection : stage.redirections) {
      const int descriptor = redirection.descriptor;
      const std::string_view stream = kStreamNames.at(static_cast<std::size_t>(descriptor));
      if (std::ranges::count(stage.redirections, descriptor, &Redirection::descriptor) > 1)
        throw InputError(std::format("standard {} is redirected twice", stream));
      // With `2>&1 > FILE |`, the pipe still receives standard error.
      const bool pipes_stderr = stage.redirections.front().file == nullptr;
      if ((descriptor == 0 && &stage != &stages.front()) ||
          (descriptor == 1 && &stage != &stages.back() && !pipes_stderr))
        throw InputError(
            std::format("standard {} is redirected twice: by the pipe, and to or from a file", stream));
    }
  }
}

}  // namespace

bool is_operator(const Word& word) { return word.is("|") || find_redirection(word) != nullptr; }

std::optional<std::string> describe_unsupported_operator(const Word& word) {
  const auto advice = find_advice(word);
  if (!advice) return std::nullopt;
  return std::format("{} is a shell's syntax: {}. As plain text, it needs single quotes", word.source,
                     *advice);
}

std::vector<PipelineCommand> read_pipeline(std::span<const Word> words) {
  std::vector<PipelineCommand> stages(1);
  for (std::size_t index = 0; index < words.size(); ++index) {
    const Word& word = words[index];
    if (const auto message = describe_unsupported_operator(word)) throw InputError(*message);
    const RedirectionOperator* redirection = find_redirection(word);
    if (word.is("|")) {
      stages.emplace_back();
    } else if (redirection == nullptr) {
      stages.back().words.push_back(word);
    } else if (redirection->text == kErrorToOutput) {
      stages.back().redirections.push_back({.descriptor = 2});
    } else if (index + 1 == words.size() || is_operator(words[index + 1])) {
      throw InputError(std::format("{} needs a file after it", redirection->text));
    } else {
      const Word& file = words[++index];
      if (const auto message = describe_unsupported_operator(file)) throw InputError(*message);
      stages.back().redirections.push_back({redirection->descriptor, &file, redirection->appends});
    }
  }
  if (stages.size() > 1 || !stages.front().redirections.empty()) validate_stages(stages);
  return stages;
}

}  // namespace cliscript::parse
