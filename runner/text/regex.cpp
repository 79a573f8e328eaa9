// Three tiers, each of which falls back to the next when it exceeds its limit:
//  1. The JIT, on one chunk of the text at a time. PCRE2's match limit counts from one start offset and
//     misses long scans; the chunk size bounds both.
//  2. Backtracking over the whole text, with a work budget.
//  3. PCRE2's DFA matcher, in linear time. It reports only whether there is a match.

#include "text/regex.h"

#include <algorithm>
#include <chrono>
#include <format>
#include <limits>
#include <utility>

#include "base/quoting.h"
#include "base/strings.h"
#include "text/excerpt.h"
#include "text/utf8.h"

namespace cliscript::text {
namespace {

using Result = Pcre::Result;
using Clock = std::chrono::steady_clock;

constexpr std::size_t kMega = std::size_t{1} << 20U;
constexpr std::size_t kChunkBytes = 4096;
constexpr std::size_t kMaxStepsPerChunk = 5000;
constexpr std::size_t kUnlimited = std::numeric_limits<std::size_t>::max();
// Below this size, JIT compilation costs more than it saves.
constexpr std::size_t kMinJitBytes = 2048;

}  // namespace

class Regex::Search {
 public:
  // With `has_fallback`, backtracking gets only about the time that the DFA matcher would need.
  Search(Regex& regex, const Subject& subject, bool has_fallback, const CancellationCheck& check_cancellation)
      : regex_(regex),
        text_(subject.get_text()),
        edges_(subject.edges),
        check_cancellation_(check_cancellation),
        has_fallback_(has_fallback),
        budget_(has_fallback ? (kMega / 8) + (3 * text_.size()) : (64 * kMega) + (256 * text_.size())) {}

  // Finds the first match that starts at or after `from`.
  Result find_next(std::size_t from) {
    start_ = from;
    if (text_.size() < kMinJitBytes) return match_with_budget(Pcre::Mode::interpreted);
    const Result result = regex_.syntax_.is_go_compatible ? scan_chunks() : Result::limit_exceeded;
    return result == Result::limit_exceeded ? match_with_budget(Pcre::Mode::jit) : result;
  }

  bool find_or_throw(std::size_t from) { return check_result(find_next(from)); }

  // Resumes from the offset at which find_next() exceeded its limit.
  Result run_dfa() {
    matcher_ = &get_compiled(Pcre::Mode::dfa);
    return matcher_->match(text_, start_, false, {.steps = kUnlimited, .bytes = get_memory_limit()},
                           [this](std::size_t) {
                             check_cancellation_();
                             return true;
                           });
  }

  // After find_next() fails, returns the first start offset whose attempt reached the end of the text.
  std::size_t find_partial_match_start() {
    Pcre& matcher = get_compiled(Pcre::Mode::interpreted);
    const Result result = matcher.match(text_, start_, true, {.steps = budget_, .bytes = get_memory_limit()},
                                        [this](std::size_t) {
                                          if (++callout_count_ % 4096 == 0) check_cancellation_();
                                          return true;
                                        });
    if (result == Result::no_match) return text_.size();
    return result == Result::partial ? matcher.get_span(0).begin : start_;
  }

  [[nodiscard]] bool check_result(Result result) const {
    if (result != Result::limit_exceeded) return result == Result::match;
    throw ResourceLimitError(
        std::format("the pattern {} reached its limit of backtracking on {} bytes; simplify its quantifiers",
                    quote(clip_line(regex_.pattern_, 120)), text_.size()));
  }

  [[nodiscard]] const Pcre& get_matcher() const { return *matcher_; }

 private:
  Pcre& get_compiled(Pcre::Mode mode) {
    Pcre& matcher = regex_.get_compiled(mode);
    matcher.set_line_edges(edges_);
    return matcher;
  }

  [[nodiscard]] std::size_t get_memory_limit() const { return (8 * kMega) + (text_.size() / 8); }

  Result scan_chunks() {
    using namespace std::chrono_literals;
    matcher_ = &get_compiled(Pcre::Mode::partial_jit);
    const auto start_time = has_fallback_ ? Clock::now() : Clock::time_point();
    while (true) {
      // Chunks end at fixed offsets, so that counting does not check for cancellation at every match.
      const std::size_t end =
          std::min(find_character_start(text_, ((start_ / kChunkBytes) + 2) * kChunkBytes), text_.size());
      if (std::exchange(checked_offset_, end) != end) check_cancellation_();
      const bool is_partial = end < text_.size();
      const Result result = matcher_->match(text_.substr(0, end), start_, is_partial,
                                            {.steps = kMaxStepsPerChunk, .bytes = get_memory_limit()});
      if (!is_partial || result == Result::limit_exceeded) return result;
      if (result == Result::match && matcher_->get_span(0).end < end) return result;
      const std::size_t resume = result == Result::no_match ? end : matcher_->get_span(0).begin;
      if (std::exchange(start_, resume) == resume) return Result::limit_exceeded;
      if (has_fallback_ && Clock::now() - start_time > 50ms + 100ns * start_) return Result::limit_exceeded;
    }
  }

  Result match_with_budget(Pcre::Mode mode) {
    matcher_ = &get_compiled(mode);
    position_ = start_;
    return matcher_->match(text_, start_, false, {.steps = budget_, .bytes = get_memory_limit()},
                           [this](std::size_t position) {
                             work_ += 1 + position - std::min(position, position_);
                             position_ = position;
                             if (++callout_count_ % 4096 == 0 || work_ - checked_work_ > kMega) {
                               checked_work_ = work_;
                               check_cancellation_();
                             }
                             return work_ < budget_;
                           });
  }

  Regex& regex_;
  std::string_view text_;
  LineEdges edges_;
  const CancellationCheck& check_cancellation_;
  bool has_fallback_;
  std::size_t budget_;
  Pcre* matcher_ = nullptr;
  std::size_t start_ = 0;  // No match starts before this offset.
  std::size_t checked_offset_ = 0;
  // Work is the items tried plus the bytes passed over.
  std::size_t work_ = 0;
  std::size_t checked_work_ = 0;
  std::size_t callout_count_ = 0;
  std::size_t position_ = 0;
};

Subject::Subject(std::string_view bytes, Encoding encoding) : bytes_(bytes) {
  if (encoding == Encoding::utf8 && get_valid_prefix_length(bytes) < bytes.size())
    repaired_ = replace_invalid_utf8(bytes);
}

std::string_view Subject::find_original(std::string_view part) const {
  if (repaired_.empty()) return part;
  // Each character of the text is one character or one invalid byte of the original.
  const auto skip_characters = [](std::string_view original, std::string_view text) {
    for (; !text.empty(); text.remove_prefix(get_character_length(text)))
      original.remove_prefix(std::max<std::size_t>(get_character_length(original), 1));
    return original;
  };
  const std::string_view rest = skip_characters(bytes_, {repaired_.data(), std::to_address(part.begin())});
  return rest.substr(0, rest.size() - skip_characters(rest, part).size());
}

Regex::Regex(std::string pattern, Encoding encoding)
    : pattern_(std::move(pattern)), encoding_(encoding), syntax_(analyze_pattern(pattern_, encoding)) {
  get_compiled(Pcre::Mode::interpreted);
}

Pcre& Regex::get_compiled(Pcre::Mode mode) {
  auto& slot = compiled_.at(static_cast<std::size_t>(mode));
  if (slot) return *slot;
  if (mode == Pcre::Mode::dfa) {
    // The first branch never matches: it invokes the callout after every 256 characters.
    slot = std::make_unique<Pcre>(
        R"((?:\p{Any}{256}(?C))*(?!)|\p{Any}*?(?:)" + syntax_.linear.value_or("") + ")", mode, false,
        encoding_);
  } else {
    // With start optimizations, the JIT misses matches of a pattern that has a quantifier and another choice
    // point, such as (b|)a*b (PCRE2 issue 336).
    const bool is_simple =
        syntax_.quantifier_count == 0 || (syntax_.quantifier_count == 1 && !syntax_.has_alternatives);
    const bool optimizes_start = mode == Pcre::Mode::interpreted || (syntax_.is_go_compatible && is_simple);
    slot = std::make_unique<Pcre>(syntax_.portable, mode, optimizes_start, encoding_);
  }
  return *slot;
}

std::optional<std::size_t> Regex::locate_match(const Subject& subject,
                                               const CancellationCheck& check_cancellation) {
  // Look-around can make the DFA matcher slow too, so there it is only the last resort.
  Search search(*this, subject, syntax_.is_go_compatible, check_cancellation);
  const Result result = search.find_next(0);
  if (result == Result::limit_exceeded && syntax_.linear) {
    if (!search.check_result(search.run_dfa())) return std::nullopt;
    return std::max<std::size_t>(search.get_matcher().get_span(0).end, 1) - 1;
  }
  return search.check_result(result) ? std::optional(search.get_matcher().get_span(0).begin) : std::nullopt;
}

std::size_t Regex::count_matches(const Subject& subject, const CancellationCheck& check_cancellation) {
  const std::string_view text = subject.get_text();
  Search search(*this, subject, false, check_cancellation);
  std::size_t matches = 0;
  std::size_t last_end = kUnlimited;
  for (std::size_t from = 0; from <= text.size() && search.find_or_throw(from);) {
    const auto [begin, end] = search.get_matcher().get_span(0);
    // Go does not count an empty match that directly follows another match.
    if (begin < end || begin != last_end) ++matches;
    last_end = end;
    const bool is_one_byte = encoding_ == Encoding::bytes || end == text.size();
    from = begin < end ? end : end + (is_one_byte ? 1 : get_character_length(text.substr(end)));
  }
  return matches;
}

std::optional<std::string_view> Regex::capture(const Subject& subject,
                                               const CancellationCheck& check_cancellation) {
  Search search(*this, subject, false, check_cancellation);
  if (!search.find_or_throw(0)) return std::nullopt;
  const auto [begin, end] = search.get_matcher().get_span(search.get_matcher().has_groups() ? 1 : 0);
  return subject.get_text().substr(begin, end - begin);
}

std::optional<Match> Regex::find(const Subject& subject, std::size_t& from,
                                 const CancellationCheck& check_cancellation) {
  Search search(*this, subject, false, check_cancellation);
  if (!search.find_or_throw(from)) {
    from = search.find_partial_match_start();
    return std::nullopt;
  }
  Match match{.begin = search.get_matcher().get_span(0).begin, .end = search.get_matcher().get_span(0).end};
  for (auto& [name, span] : search.get_matcher().get_named_spans())
    match.named_groups.emplace_back(std::move(name),
                                    subject.get_text().substr(span.begin, span.end - span.begin));
  return match;
}

bool Regex::matches_every_text(const CancellationCheck& check_cancellation) {
  if (!syntax_.is_go_compatible || !locate_match(Subject(""), check_cancellation)) return false;
  // An empty match at one end of a text depends only on the kind of character beside it.
  const auto matches_beside_any = [&](const std::string& before, const std::string& after) {
    Regex at_the_end(before + "(?:" + pattern_ + "\\E)" + after, encoding_);
    constexpr auto kKinds = std::to_array<std::string_view>({"a", " ", "\n"});
    return std::ranges::all_of(kKinds, [&](auto text) {
      return at_the_end.locate_match(Subject(text), check_cancellation).has_value();
    });
  };
  // Every text also has a whole first line, and is a whole text.
  Regex any_line(R"(\A(?:\(\?[ms]+\))?\^\(?\.\*\??\)?\$\z|\A\(\?m?sm?\)(?:\^|\\A)\.\*\??(?:\$|\\z)\z)");
  return matches_beside_any("\\A", "\\A") || matches_beside_any("\\z", "") ||
         any_line.locate_match(Subject(pattern_), check_cancellation);
}

}  // namespace cliscript::text
