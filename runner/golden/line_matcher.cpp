#include "golden/line_matcher.h"

#include <algorithm>
#include <format>

#include "base/numbers.h"
#include "base/strings.h"
#include "golden/syntax.h"
#include "text/escapes.h"
#include "text/utf8.h"

namespace cliscript::golden {
namespace {

constexpr std::size_t kNoOffset = std::string_view::npos;
// A compiled pattern retains 20 KB of working memory once it has run.
constexpr std::size_t kMaxCompiledPatterns = 256;
// JIT compilation is faster only for a frequently used pattern.
constexpr std::size_t kJitUseThreshold = 64;
constexpr std::size_t kMaxJitSubjectBytes = 256;
constexpr text::Pcre::Limits kQuickLimits{.steps = 5000, .bytes = 1U << 20U};
// Limit on the literal prefix and suffix in a whole-line regex, since PCRE2 limits pattern size.
constexpr std::size_t kContextBytes = 1024;
// Name prefix of the groups that capture deferred literals. The literal's index follows.
constexpr std::string_view kLiteralGroup = "cliscript_literal_";

std::string wrap_in_group(std::string_view pattern) { return std::format("(?:{}\\E)", pattern); }

// Converts literals to patterns. A pattern cannot apply a tolerance or distinguish invalid bytes, so those
// parts become groups, whose text is compared after the match.
class LiteralPatterns {
 public:
  explicit LiteralPatterns(const std::optional<text::Tolerance>& tolerance) : tolerance_(tolerance) {}

  std::string make_pattern(std::string_view literal) {
    std::string pattern;
    std::size_t copied = 0;
    for (std::size_t offset = 0; tolerance_ && offset < literal.size();
         offset = std::max(offset + 1, copied)) {
      const std::string_view number = literal.substr(offset, text::get_number_length(literal, offset));
      if (number.empty()) continue;
      pattern += make_exact_pattern(literal.substr(copied, offset - copied));
      // The look-ahead keeps the branches from matching the same text, which would be exponential.
      pattern += std::format(R"((?:{0}|(?!{0}(?!\.?\d|[eE][-+]?\d|(?i:inity))){1}))",
                             text::quote_for_pattern(number), defer(number, text::kNumberPattern));
      copied = offset + number.size();
    }
    return pattern + make_exact_pattern(literal.substr(copied));
  }

  // Whether `value` matches the literal that was deferred to the group `name`.
  [[nodiscard]] bool matches_group(std::string_view name, std::string_view value) const {
    const auto index = to_integer<std::size_t>(name.substr(kLiteralGroup.size()));
    if (!index || *index >= deferred_.size()) return false;
    return tolerance_ ? tolerance_->allows_literal(deferred_[*index], value) : deferred_[*index] == value;
  }

 private:
  std::string defer(std::string_view literal, std::string_view pattern) {
    deferred_.push_back(literal);
    return std::format("(?<{}{}>{})", kLiteralGroup, deferred_.size() - 1, pattern);
  }

  std::string make_exact_pattern(std::string_view literal) {
    const std::string pattern = text::quote_for_pattern(text::replace_invalid_utf8(literal));
    return pattern.contains("\xEF\xBF\xBD") ? defer(literal, pattern) : pattern;
  }

  std::optional<text::Tolerance> tolerance_;
  std::vector<std::string_view> deferred_;
};

bool is_inside_character(std::string_view line, std::size_t offset) {
  if (offset == line.size() || static_cast<unsigned char>(line[offset]) < 0x80) return false;
  const std::size_t start = text::find_character_start(line, offset);
  return start < offset && start + text::get_character_length(line.substr(start)) > offset;
}

// Returns false only if no text with the prefix `start` matches `placeholder`.
bool may_start_match(const Placeholder& placeholder, std::string_view start) {
  if (!placeholder.jit_regex || start.empty() || start.size() > kMaxJitSubjectBytes) return true;
  const text::Subject subject(start);
  return placeholder.jit_regex->match(subject.get_text(), 0, true, kQuickLimits) !=
         text::Pcre::Result::no_match;
}

}  // namespace

bool Bindings::bind(const std::string& name, std::string_view value) {
  const auto [entry, is_new] = index_by_name_.try_emplace(name, list_.size());
  if (is_new) list_.emplace_back(name, value);
  return list_[entry->second].second == value;
}

void Bindings::truncate(std::size_t count) {
  for (; list_.size() > count; list_.pop_back()) index_by_name_.erase(list_.back().first);
}

// Backtracking search over each placeholder's end offset, with a budget proportional to the line length.
class LineMatcher::Search {
 public:
  Search(LineMatcher& matcher, std::span<const Part> parts, std::string_view line, bool has_names)
      : matcher_(matcher),
        parts_(parts),
        line_(line),
        has_names_(has_names),
        budget_(65536 + (256 * line.size())) {}

  // Whether the line from one of the offsets in `starts` matches the parts.
  bool match_from(LiteralEnds starts) {
    const std::size_t bound = matcher_.bindings_.size();
    std::vector<Choice> choices{{.start = starts.first, .other_start = starts.second, .bound_before = bound}};
    while (!choices.empty() && !is_budget_exhausted()) {
      const std::size_t index = choices.size() - 1;
      Choice& choice = choices.back();
      matcher_.bindings_.truncate(choice.bound_before);
      choice.end = find_next_end(index, choice);
      if (choice.end == kNoOffset) {
        record_failed_start(index, choice.start);
        choice = {.start = choice.other_start, .bound_before = choice.bound_before};
        if (choice.start == kNoOffset) choices.pop_back();
      } else if (const auto next = match_part(index, choice)) {
        if (choices.size() < parts_.size()) {
          choices.push_back(
              {.start = next->first, .other_start = next->second, .bound_before = matcher_.bindings_.size()});
        } else if (next->first == line_.size()) {
          return true;
        }
      }
    }
    matcher_.bindings_.truncate(bound);
    return false;
  }

  [[nodiscard]] bool is_budget_exhausted() const { return work_ > budget_; }

 private:
  // The text that one placeholder is tried on.
  struct Choice {
    std::size_t start = 0;
    std::size_t other_start = kNoOffset;  // Tried once every end from `start` has failed.
    std::size_t end = kNoOffset;          // kNoOffset before the first attempt.
    std::size_t bound_before = 0;
    bool may_grow = true;  // A longer text could still match the placeholder.
  };

  // Returns the placeholder's next candidate end offset, or kNoOffset.
  [[nodiscard]] std::size_t find_next_end(std::size_t index, const Choice& choice) const {
    const auto& [placeholder, literal] = parts_[index];
    const bool is_first = choice.end == kNoOffset;
    if (index + 1 == parts_.size() && !matcher_.tolerance_)
      return is_first && line_.size() - choice.start >= literal.size() ? line_.size() - literal.size()
                                                                       : kNoOffset;
    const std::size_t limit = failure_offsets_.empty() ? kNoOffset : failure_offsets_[index];
    if (choice.start >= limit) return kNoOffset;
    // The split matters only to named groups, which must capture what a regex would.
    const bool is_greedy =
        has_names_ && !placeholder->pattern.contains("*?") && !placeholder->pattern.contains("+?");
    if (is_greedy ? choice.end == 0 : !choice.may_grow) return kNoOffset;
    const std::string_view needle = matcher_.tolerance_ ? "" : literal;
    const std::size_t end = is_greedy ? line_.rfind(needle, is_first ? kNoOffset : choice.end - 1)
                                      : line_.find(needle, is_first ? choice.start : choice.end + 1);
    return end >= choice.start && end < limit ? end : kNoOffset;
  }

  // Returns the ends of the part's literal, if the placeholder and the literal both match.
  std::optional<LiteralEnds> match_part(std::size_t index, Choice& choice) {
    const auto& [placeholder, literal] = parts_[index];
    work_ += 1;
    const auto next = matcher_.match_literal(literal, line_, choice.end);
    if (!next || is_inside_character(line_, choice.end)) return std::nullopt;
    const std::string_view text = line_.substr(choice.start, choice.end - choice.start);
    work_ += placeholder->matches_any_text ? 0 : text.size();
    if (matcher_.match_placeholder(*placeholder, text)) return next;
    choice.may_grow = index + 1 == parts_.size() || may_start_match(*placeholder, text);
    return std::nullopt;
  }

  // A wildcard that fails from one start fails from each later one. This keeps a line of many linear.
  void record_failed_start(std::size_t index, std::size_t start) {
    if (!parts_[index].placeholder->matches_any_text || has_names_) return;
    failure_offsets_.resize(parts_.size(), kNoOffset);
    failure_offsets_[index] = std::min(failure_offsets_[index], start);
  }

  LineMatcher& matcher_;
  std::span<const Part> parts_;
  std::string_view line_;
  bool has_names_;
  std::size_t budget_;
  std::size_t work_ = 0;
  std::vector<std::size_t>
      failure_offsets_;  // For each wildcard, the offset from which every end has failed.
};

Placeholder& LineMatcher::get_placeholder(std::string_view pattern) {
  if (const auto known = placeholders_.find(pattern); known != placeholders_.end()) return known->second;
  Placeholder placeholder{.pattern = pattern, .matches_any_text = pattern == kAnyText || pattern == ".*"};
  if (!placeholder.matches_any_text) {
    const text::Regex regex{std::string(pattern)};
    placeholder.needs_context = regex.get_syntax().has_anchors || !regex.get_syntax().is_go_compatible;
    placeholder.has_names = regex.get_syntax().has_names;
  }
  return placeholders_.emplace(pattern, std::move(placeholder)).first->second;
}

void LineMatcher::evict_compiled_patterns() {
  if (compiled_.size() + whole_lines_.size() < kMaxCompiledPatterns) return;
  whole_lines_.clear();
  for (Placeholder* placeholder : std::exchange(compiled_, {})) {
    placeholder->regex.reset();
    placeholder->jit_regex.reset();
    placeholder->use_count = 0;
  }
}

std::optional<LineMatcher::LiteralEnds> LineMatcher::match_literal(std::string_view literal,
                                                                   std::string_view line,
                                                                   std::size_t from) const {
  const std::size_t exact_offset = tolerance_ ? text::find_trailing_number(literal) : 0;
  const auto exact_start =
      tolerance_ ? tolerance_->match_prefix(literal.substr(0, exact_offset), line, from) : from;
  if (!exact_start) return std::nullopt;
  const std::string_view exact = literal.substr(exact_offset);
  const std::size_t exact_end =
      line.substr(*exact_start).starts_with(exact) ? *exact_start + exact.size() : kNoOffset;
  const std::size_t end = tolerance_ && !exact.empty()
                              ? tolerance_->match_prefix(literal, line, from).value_or(exact_end)
                              : exact_end;
  if (end == kNoOffset) return std::nullopt;
  return LiteralEnds{.first = end, .second = exact_end == end ? kNoOffset : exact_end};
}

bool LineMatcher::match_placeholder(Placeholder& placeholder, std::string_view text) {
  using Pcre = text::Pcre;
  if (placeholder.matches_any_text) return true;
  if (!placeholder.regex) {
    evict_compiled_patterns();
    placeholder.regex = std::make_unique<text::Regex>("\\A" + wrap_in_group(placeholder.pattern) + "\\z");
    compiled_.push_back(&placeholder);
  }
  const text::Subject subject(text);
  if (placeholder.has_names) {
    std::size_t from = 0;
    const auto match = placeholder.regex->find(subject, from, check_cancellation_);
    return match && std::ranges::all_of(match->named_groups, [&](const auto& group) {
             return bindings_.bind(group.first, subject.find_original(group.second));
           });
  }
  if (++placeholder.use_count == kJitUseThreshold)
    placeholder.jit_regex =
        std::make_unique<Pcre>(placeholder.regex->get_syntax().portable, Pcre::Mode::partial_jit, false);
  if (placeholder.jit_regex && text.size() <= kMaxJitSubjectBytes) {
    const auto result = placeholder.jit_regex->match(subject.get_text(), 0, false, kQuickLimits);
    if (result != Pcre::Result::limit_exceeded) return result == Pcre::Result::match;
  }
  return placeholder.regex->locate_match(subject, check_cancellation_).has_value();
}

// Without a tolerance, the caller has compared the literal text at both ends.
bool LineMatcher::matches_as_one_regex(std::string_view head, std::span<const Part> parts,
                                       std::string_view line) {
  std::string_view tail = parts.back().literal;
  if (!tolerance_) {
    const std::size_t before =
        text::find_character_start(head, head.size() - std::min(head.size(), kContextBytes));
    const std::size_t kept =
        tail.size() <= kContextBytes ? tail.size() : text::find_character_start(tail, kContextBytes);
    line = line.substr(before, line.size() - before - (tail.size() - kept));
    head.remove_prefix(before);
    tail = tail.substr(0, kept);
  }
  LiteralPatterns literals(tolerance_);
  std::string pattern = "\\A" + literals.make_pattern(head);
  for (const Part& part : parts)
    pattern += wrap_in_group(part.placeholder->pattern) +
               literals.make_pattern(&part == &parts.back() ? tail : part.literal);
  pattern += "\\z";
  evict_compiled_patterns();
  text::Regex& regex = whole_lines_.try_emplace(pattern, pattern).first->second;

  const text::Subject subject(line);
  if (!regex.get_syntax().has_names) return regex.locate_match(subject, check_cancellation_).has_value();
  std::size_t from = 0;
  const auto match = regex.find(subject, from, check_cancellation_);
  return match && std::ranges::all_of(match->named_groups, [&](const auto& group) {
           const std::string& name = group.first;
           const std::string_view value = subject.find_original(group.second);
           return name.starts_with(kLiteralGroup) ? literals.matches_group(name, value)
                                                  : bindings_.bind(name, value);
         });
}

bool LineMatcher::matches(std::string_view head, std::span<const Part> parts, std::string_view line) {
  if (parts.empty()) return tolerance_ ? tolerance_->allows_line(head, line) : head == line;
  const auto start = match_literal(head, line, 0);
  if (!start) return false;
  if (!tolerance_ && !line.substr(start->first).ends_with(parts.back().literal)) return false;
  bool needs_context = false;
  bool has_names = false;
  for (const Part& part : parts) {
    needs_context |= part.placeholder->needs_context;
    has_names |= part.placeholder->has_names;
  }
  if (!needs_context) {
    Search search(*this, parts, line, has_names);
    if (search.match_from(*start)) return true;
    if (!search.is_budget_exhausted()) return false;
  }
  const std::size_t bound = bindings_.size();
  if (matches_as_one_regex(head, parts, line)) return true;
  bindings_.truncate(bound);
  return false;
}

}  // namespace cliscript::golden
