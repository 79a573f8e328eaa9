#include "golden/golden.h"

#include <algorithm>
#include <memory>
#include <unordered_set>
#include <utility>

#include "base/strings.h"

namespace cliscript::golden {

std::vector<std::string_view> find_words(std::string_view text, bool starts_line, bool ends_line) {
  std::vector<std::string_view> words;
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = begin;
    while (end < text.size() && parse::is_name_character(text[end])) ++end;
    if (end > begin && (begin > 0 || starts_line) && (end < text.size() || ends_line))
      words.push_back(text.substr(begin, end - begin));
  }
  return words;
}

// Builds lines from tokens. A literal stays a view of the source unless decoding changes it.
class Golden::Builder {
 public:
  Builder(Golden& golden, std::string_view text, const Syntax& syntax)
      : golden_(golden), lines_(golden.lines_), rest_(text), has_gaps_(syntax.has_wildcards()) {
    lines_.reserve(get_line_number(text, text.size()));
    lines_.emplace_back();
  }

  void add(const Token& token) {
    source_length_ += token.source.size();
    if (token.kind == Token::Kind::placeholder) return add_placeholder(token);
    if (token.kind == Token::Kind::newline) {
      end_line();
      return end_source();
    }
    if (token.value.data() == token.source.data()) return add_source_bytes(token.value);
    for (std::string_view rest = token.value, part; !rest.empty(); rest.remove_prefix(part.size())) {
      part = get_first_line(rest);
      add_copied_bytes(strip_newline(part));
      if (part.ends_with('\n')) end_line();
    }
  }

  void finish() {
    end_source();
    if (lines_.back().head.empty() && lines_.back().part_count == 0) lines_.pop_back();
  }

 private:
  std::string_view& get_current_literal() {
    return lines_.back().part_count == 0 ? lines_.back().head : golden_.parts_.back().literal;
  }

  void add_source_bytes(std::string_view bytes) {
    std::string_view& current = get_current_literal();
    // A token that expands to nothing leaves source bytes between `current` and `bytes`.
    const bool is_contiguous = current.empty() || std::to_address(current.end()) == bytes.data();
    if (copy_ != nullptr || !is_contiguous) return add_copied_bytes(bytes);
    current = {current.empty() ? bytes.data() : current.data(), current.size() + bytes.size()};
  }

  void add_copied_bytes(std::string_view bytes) {
    if (copy_ == nullptr) copy_ = &golden_.decoded_.emplace_back(get_current_literal());
    get_current_literal() = copy_->append(bytes);
  }

  void add_placeholder(const Token& token) {
    Placeholder& placeholder =
        golden_.matcher_.get_placeholder(token.source == "[..]" ? kAnyText : token.value);
    golden_.parts_.push_back({.placeholder = &placeholder});
    ++lines_.back().part_count;
    lines_.back().has_names |= placeholder.has_names;
    lines_.back().introduces_name |= placeholder.has_names && named_.insert(&placeholder).second;
    copy_ = nullptr;
  }

  void end_line() {
    lines_.back().has_newline = true;
    lines_.push_back({.first_part = golden_.parts_.size()});
    copy_ = nullptr;
  }

  void end_source() {
    GoldenLine& line = lines_[std::exchange(source_owner_, lines_.size() - 1)];
    line.source = rest_.substr(0, source_length_);
    line.is_gap = has_gaps_ && strip_newline(line.source) == "...";
    rest_.remove_prefix(std::exchange(source_length_, 0));
  }

  Golden& golden_;
  std::vector<GoldenLine>& lines_;
  std::string_view rest_;
  bool has_gaps_;
  std::unordered_set<const Placeholder*> named_;
  std::size_t source_owner_ = 0;
  std::size_t source_length_ = 0;
  std::string* copy_ = nullptr;  // Storage of the current literal once it differs from the source.
};

Golden::Golden(std::string_view text, const Syntax& syntax, const Variables& variables,
               const CancellationCheck& check_cancellation, const std::optional<text::Tolerance>& tolerance)
    : matcher_(tolerance, check_cancellation),
      check_cancellation_(check_cancellation),
      is_transcript_(syntax.transcript) {
  Builder builder(*this, text, syntax);
  scan_golden(text, syntax, variables, [&builder](const Token& token) { builder.add(token); });
  builder.finish();
}

bool Golden::has_gaps() const {
  return std::ranges::any_of(lines_, [](const GoldenLine& line) { return line.is_gap; });
}

bool Golden::has_names() const {
  return std::ranges::any_of(lines_, [](const GoldenLine& line) { return line.has_names; });
}

std::string Golden::get_literal_text(std::size_t index) const {
  std::string text(lines_[index].head);
  for (const Part& part : get_parts(lines_[index])) text += part.literal;
  return text;
}

std::vector<std::string_view> Golden::get_required_words(std::size_t index) const {
  const auto parts = get_parts(lines_[index]);
  auto words = find_words(lines_[index].head, true, parts.empty());
  for (const Part& part : parts) {
    const auto more = find_words(part.literal, false, &part == &parts.back());
    words.insert(words.end(), more.begin(), more.end());
  }
  // Under a tolerance, a number may be written in another way.
  if (get_tolerance())
    std::erase_if(words, [](std::string_view word) {
      return text::is_integer_literal(word.substr(0, 1)) || text::get_number_length(word, 0) > 0;
    });
  return words;
}

bool Golden::is_wildcard_only(std::size_t index) const {
  const auto parts = get_parts(lines_[index]);
  return !parts.empty() && trim(lines_[index].head).empty() &&
         std::ranges::all_of(parts, [](const Part& part) { return trim(part.literal).empty(); });
}

std::size_t Golden::get_source_line(std::size_t index) const {
  std::size_t number = 1;
  for (const auto& line : std::span(lines_).first(index))
    number += static_cast<std::size_t>(std::ranges::count(line.source, '\n'));
  return number;
}

bool Golden::matches(std::size_t index, std::string_view actual) {
  return lines_[index].has_newline == actual.ends_with('\n') && matches_ignoring_newline(index, actual);
}

bool Golden::matches_ignoring_newline(std::size_t index, std::string_view actual) {
  const std::size_t bound = get_bindings().size();
  const bool is_match = match_and_bind_ignoring_newline(index, actual);
  get_bindings().truncate(bound);
  return is_match;
}

bool Golden::match_and_bind(std::size_t index, std::string_view actual) {
  return lines_[index].has_newline == actual.ends_with('\n') &&
         match_and_bind_ignoring_newline(index, actual);
}

bool Golden::match_and_bind_ignoring_newline(std::size_t index, std::string_view actual) {
  if (++comparison_count_ % 1024 == 0) check_cancellation_();
  const GoldenLine& line = lines_[index];
  // A transcript cannot escape a "[ROOT]" that a program really prints, as in a usage line.
  if (is_transcript_ && line.source == actual) return true;
  return matcher_.matches(line.head, get_parts(line), strip_newline(actual));
}

}  // namespace cliscript::golden
