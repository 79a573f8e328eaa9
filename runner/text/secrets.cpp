#include "text/secrets.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <iterator>
#include <ranges>
#include <utility>

#include "base/strings.h"
#include "text/escapes.h"

namespace cliscript::text {
namespace {

constexpr std::size_t kMinSecretLength = 8;
constexpr std::size_t kMinCredentialLength = 4;
// Minimum lengths of a fragment: at a truncation marker, between boundaries, and of a credential anywhere.
constexpr std::size_t kMinClippedLength = 4;
constexpr std::size_t kMinBoundedLength = sizeof(std::uint64_t);
constexpr std::size_t kMinUnboundedLength = 16;
constexpr std::size_t kMaxDecorationLength = 64;
// What a terminal, a program or a diff inserts where it wraps a line.
constexpr std::string_view kWrapSeparators = " \t\r\n+-";
// Borders of boxes and prefixes of comments. The last is U+2502, the vertical line for box drawing.
constexpr auto kBorders = std::to_array<std::string_view>({"|", "#", ">", "*", "//", ";", "\xE2\x94\x82"});

// What a projection omits besides separators. Each level includes the previous one.
enum class Omission : std::uint8_t { none, decorations, borders };
constexpr std::array kOmissions{Omission::none, Omission::decorations, Omission::borders};

bool is_credential_name(std::string_view name) {
  const std::string lowercase = to_lowercase(name);
  return std::ranges::any_of(std::array{"token", "secret", "password", "key"},
                             [&lowercase](const char* word) { return lowercase.contains(word); });
}

// Length of the control sequence, style tag or escaped line break at the start of `text`, or 0. A report may
// have escaped a sequence, and the end of `text` may cut it.
std::size_t get_decoration_length(std::string_view text) {
  if (text.front() != '\x1B' && text.front() != '\\' && text.front() != '<') return 0;
  text = text.substr(0, kMaxDecorationLength);
  std::string_view rest = text;
  if (take_prefix(rest, "<")) {
    const std::size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789#,-/", 1);
    if (end == std::string_view::npos) return text.size() < kMaxDecorationLength ? text.size() : 0;
    return text[end] == '>' ? end + 1 : 0;
  }
  if (std::string_view(R"(\x1b)").starts_with(text)) return text.size();
  if (take_prefix(rest, R"(\r)") || take_prefix(rest, R"(\n)")) return 2;
  if (!take_prefix(rest, "\x1B") && !take_prefix(rest, R"(\x1b)") && !take_prefix(rest, R"(\e)")) return 0;
  const char max_intermediate_byte = take_prefix(rest, "[") ? '?' : '/';
  while (!rest.empty() && rest.front() >= ' ' && rest.front() <= max_intermediate_byte) rest.remove_prefix(1);
  return text.size() - rest.size() + (rest.empty() ? 0 : 1);
}

std::size_t get_omitted_length(std::string_view text, Omission omission) {
  if (omission == Omission::none) return 0;
  if (omission == Omission::borders) {
    for (const std::string_view border : kBorders) {
      if (text.starts_with(border)) return border.size();
    }
  }
  return get_decoration_length(text);
}

// Length of the longest proper prefix of `value` that `line` ends with.
std::size_t get_overlap_length(std::string_view line, std::string_view value) {
  std::size_t length = std::min(line.size(), value.size() - 1);
  while (!line.ends_with(value.substr(0, length))) --length;
  return length;
}

// The longest proper prefix of `value` at the end of `line` or, with `min_quoted_length` bytes or more, at
// the end of a string in it, as in JSON. The result is a view into `line`.
std::string_view find_wrapped_fragment(std::string_view line, std::string_view value,
                                       std::size_t min_quoted_length) {
  std::string_view fragment = line.substr(line.size() - get_overlap_length(line, value));
  for (std::size_t end = 0; (end = line.find_first_of(R"("')", end)) != std::string_view::npos; ++end) {
    const std::size_t length = get_overlap_length(line.substr(0, end), value);
    if (length > fragment.size() && length >= min_quoted_length) fragment = line.substr(end - length, length);
  }
  return fragment;
}

std::uint64_t pack_gram(std::string_view bytes) {
  std::uint64_t gram = 0;
  std::memcpy(&gram, bytes.data(), bytes.size());
  return gram;
}

}  // namespace

// A text without its separators, and optionally its decorations and borders, that maps offsets back to the
// source.
class Secrets::Projection {
 public:
  Projection(std::string_view source, Omission omission) : source_(source) {
    for (std::size_t offset = 0, expected_offset = std::string_view::npos; offset < source.size();) {
      if (const std::size_t length = get_omitted_length(source.substr(offset), omission)) {
        offset += length;
      } else if (kWrapSeparators.contains(source[offset])) {
        ++offset;
      } else {
        if (offset != expected_offset) segments_.push_back({.index = text_.size(), .source_offset = offset});
        text_ += source[offset];
        expected_offset = ++offset;
      }
    }
  }

  [[nodiscard]] std::string_view get_text() const { return text_; }

  [[nodiscard]] std::size_t get_source_offset(std::size_t index) const {
    if (index == text_.size()) return source_.size();
    const Segment& segment = *std::prev(std::ranges::upper_bound(segments_, index, {}, &Segment::index));
    return segment.source_offset + (index - segment.index);
  }

  [[nodiscard]] Match make_match(const Secret& secret, std::size_t begin, std::size_t end,
                                 bool is_certain) const {
    return {.begin = get_source_offset(begin),
            .end = get_source_offset(end - 1) + 1,
            .secret = &secret,
            .is_certain = is_certain};
  }

  // Whether a report's excerpt may start at `index`: after a separator, a quote or a truncation marker.
  [[nodiscard]] bool is_left_boundary(std::size_t index) const {
    return index == 0 || !get_gap_before(index).empty() ||
           std::string_view("'\".").contains(text_[index - 1]);
  }

  // Whether an excerpt may end before `index`: at the end of a line, a quote, a marker or a remark.
  [[nodiscard]] bool is_right_boundary(std::size_t index) const {
    return index == text_.size() || get_gap_before(index).find_first_of("\r\n") != std::string_view::npos ||
           std::string_view("'\"\\(").contains(text_[index]) || get_text().substr(index).starts_with("...");
  }

  // The index at which each line with any text ends, unless it is the last and has no line break.
  [[nodiscard]] std::vector<std::size_t> find_line_ends() const {
    std::vector<std::size_t> ends;
    for (std::size_t next = 1; next <= segments_.size(); ++next) {
      const std::size_t index = next < segments_.size() ? segments_[next].index : text_.size();
      if (get_gap_before(index).contains('\n')) ends.push_back(index);
    }
    return ends;
  }

  // The indices at which `fragment` follows a border and ends at a right boundary.
  [[nodiscard]] std::vector<std::size_t> find_bordered_lines(std::string_view fragment) const {
    std::vector<std::size_t> indices;
    for (std::size_t index = 0; (index = text_.find(fragment, index)) != std::string::npos; ++index) {
      const std::string_view gap =
          index == 0 ? source_.substr(0, get_source_offset(0)) : get_gap_before(index);
      if (is_right_boundary(index + fragment.size()) &&
          std::ranges::any_of(kBorders, [gap](std::string_view border) { return gap.contains(border); }))
        indices.push_back(index);
    }
    return indices;
  }

 private:
  struct Segment {
    std::size_t index;
    std::size_t source_offset;
  };

  [[nodiscard]] std::string_view get_gap_before(std::size_t index) const {
    const std::size_t begin = get_source_offset(index - 1) + 1;
    return source_.substr(begin, get_source_offset(index) - begin);
  }

  std::string_view source_;
  std::string text_;
  std::vector<Segment> segments_;
};

void Secrets::add(const std::string& name, std::string_view value) {
  const bool has_credential_name = is_credential_name(name);
  if (value.size() < (has_credential_name ? kMinCredentialLength : kMinSecretLength)) return;
  names_.push_back(name);
  // The path of a key file shares fragments with other paths.
  Secret secret{.name = name, .is_credential = has_credential_name && !value.starts_with('/')};
  // A program may print one line of the value, or a prefix before each.
  Lines parts = split_lines(value);
  for (auto& part : parts) part = part.substr(0, part.find_last_not_of("\r\n") + 1);
  std::erase_if(
      parts, [](auto part) { return Projection(part, Omission::none).get_text().size() < kMinSecretLength; });
  parts.push_back(value);
  for (const auto part : parts) {
    const std::string json = replace_all(replace_all(part, "\\", "\\\\"), "\"", "\\\"");
    for (const auto& escaped :
         {std::string(part), escape_invisible(part), escape_golden(part), quote_for_pattern(part),
          replace_all(part, "'", "''"), replace_all(part, "\t", "\\t"), json}) {
      std::string form(Projection(escaped, Omission::none).get_text());
      if (!form.empty() && !std::ranges::contains(secret.forms, form))
        secret.forms.push_back(std::move(form));
    }
  }
  if (std::string form(Projection(value, Omission::borders).get_text());
      form.size() >= kMinSecretLength && !std::ranges::contains(secret.forms, form))
    secret.forms.push_back(std::move(form));
  if (secret.forms.empty()) return;
  secret.gram_length = kMinBoundedLength;
  for (const auto& form : secret.forms) secret.gram_length = std::min(secret.gram_length, form.size());
  for (const std::string_view form : secret.forms) {
    for (std::size_t offset = 0; offset + secret.gram_length <= form.size(); ++offset)
      secret.grams.insert(pack_gram(form.substr(offset, secret.gram_length)));
  }
  secrets_.push_back(std::move(secret));
}

// A candidate is a maximal run of overlapping grams of the secret.
void Secrets::add_matches(const Secret& secret, const Projection& projection, std::vector<Match>& matches) {
  const std::string_view text = projection.get_text();
  const std::size_t length = secret.gram_length;
  const auto has_gram_at = [&](std::size_t index) {
    return index + length <= text.size() && secret.grams.contains(pack_gram(text.substr(index, length)));
  };
  const auto has_form = [&secret](const auto& predicate) {
    return std::ranges::any_of(secret.forms, predicate);
  };
  for (std::size_t begin = 0; begin < text.size(); ++begin) {
    if (!has_gram_at(begin)) continue;
    std::size_t end = begin + length;
    for (std::size_t index = begin + 1; index < end; ++index) {
      if (has_gram_at(index)) end = index + length;
    }
    const std::string_view run = text.substr(begin, end - begin);
    const bool is_whole = has_form([run](const std::string& form) { return run.contains(form); });
    const bool is_bounded =
        run.size() >= kMinBoundedLength &&
        (projection.is_left_boundary(begin) ||
         has_form([&](const std::string& form) { return form.starts_with(run.substr(0, length)); })) &&
        (projection.is_right_boundary(end) ||
         has_form([&](const std::string& form) { return form.ends_with(run.substr(run.size() - length)); }));
    if (is_whole || is_bounded || (secret.is_credential && run.size() >= kMinUnboundedLength))
      matches.push_back(projection.make_match(secret, begin, end, is_whole || secret.is_credential));
    begin = end - 1;
  }
}

// A value's first or last few bytes, beside "..." in a line or the line "[... 12 bytes left out ...]".
// A report may also quote the last line of a wrapped credential by itself.
void Secrets::add_clipped_ends(const Secret& secret, const Projection& projection,
                               std::vector<Match>& matches) {
  const std::string_view text = projection.get_text();
  for (std::size_t index = 0; (index = text.find("...", index)) != std::string_view::npos; ++index) {
    const std::size_t begin = index - (text.substr(0, index).ends_with('[') ? 1 : 0);
    const std::size_t end = index + (text.substr(index).starts_with("...]") ? 4 : 3);
    for (const std::string_view form : secret.forms) {
      for (std::size_t length = kMinClippedLength; length < std::min(kMinBoundedLength, form.size());
           ++length) {
        if (text.substr(0, begin).ends_with(form.substr(0, length)))
          matches.push_back(projection.make_match(secret, begin - length, begin, false));
        if (text.substr(end).starts_with(form.substr(form.size() - length)))
          matches.push_back(projection.make_match(secret, end, end + length, false));
      }
    }
  }
  if (!secret.is_credential) return;
  for (const std::string_view form : secret.forms) {
    for (std::size_t length = kMinClippedLength; length < std::min(kMinBoundedLength, form.size());
         ++length) {
      for (const std::size_t begin : projection.find_bordered_lines(form.substr(form.size() - length)))
        matches.push_back(projection.make_match(secret, begin, begin + length, false));
    }
  }
}

// A wrapped value ends one line, and continues on each next one after a prefix, such as a timestamp.
std::size_t Secrets::add_prefixed_lines(const Secret& secret, std::string_view form,
                                        const Projection& projection, std::vector<Match>& matches) {
  struct Candidate {
    std::string_view rest;
    std::vector<Match> fragments{};
  };
  const std::string_view text = projection.get_text();
  // Ordinary lines may have the parts of a short value or of a path.
  const bool is_certain = form.size() >= kMinSecretLength && !form.starts_with('/');
  const auto make_fragment = [&](std::size_t begin, std::size_t length) {
    return projection.make_match(secret, begin, begin + length, is_certain);
  };
  // Adds the fragments if `line`, which starts at `begin`, has the rest. Its prefix may have that text too.
  const auto try_complete = [&](const Candidate& candidate, std::string_view line, std::size_t begin) {
    if (!line.contains(candidate.rest)) return false;
    std::ranges::copy(candidate.fragments, std::back_inserter(matches));
    for (std::size_t index = 0; (index = line.find(candidate.rest, index)) != std::string_view::npos;
         ++index) {
      matches.push_back(make_fragment(begin + index, candidate.rest.size()));
      matches.back().value_begin = candidate.fragments.front().begin;
    }
    return true;
  };
  std::vector<Candidate> candidates;
  std::size_t begin = 0;
  for (const std::size_t end : projection.find_line_ends()) {
    const std::string_view line = text.substr(begin, end - begin);
    std::erase_if(candidates,
                  [&](const Candidate& candidate) { return try_complete(candidate, line, begin); });
    candidates.push_back({.rest = form});
    for (auto& [rest, fragments] : candidates) {
      const std::string_view fragment =
          find_wrapped_fragment(line, rest, fragments.empty() ? 1 : kMinClippedLength);
      const std::size_t length = fragment.size();
      if (length > 0)
        fragments.push_back(make_fragment(static_cast<std::size_t>(fragment.data() - text.data()), length));
      rest.remove_prefix(length > 0 ? length : rest.size());
    }
    std::erase_if(candidates, [](const Candidate& candidate) { return candidate.rest.empty(); });
    begin = end;
  }
  std::erase_if(candidates, [&](const Candidate& candidate) {
    return try_complete(candidate, text.substr(begin), begin);
  });
  return candidates.empty() ? std::string_view::npos : candidates.front().fragments.front().begin;
}

std::vector<Secrets::Match> Secrets::find_matches(std::string_view text) const {
  std::vector<Match> matches;
  if (secrets_.empty()) return matches;
  // Every projection is searched, since a part of a value may look like a decoration or a border.
  for (const Omission omission : kOmissions) {
    const Projection projection(text, omission);
    for (const Secret& secret : secrets_) {
      add_matches(secret, projection, matches);
      add_clipped_ends(secret, projection, matches);
      for (const auto& form : secret.forms) add_prefixed_lines(secret, form, projection, matches);
    }
  }
  std::ranges::stable_sort(matches, [](const Match& left, const Match& right) {
    return std::pair(left.begin, right.end) < std::pair(right.begin, left.end);
  });
  return matches;
}

std::optional<std::string> Secrets::find_in(std::string_view text) const {
  const auto matches = find_matches(text);
  const auto found = std::ranges::find_if(matches, &Match::is_certain);
  return found == matches.end() ? std::nullopt : std::optional(found->secret->name);
}

std::string Secrets::redact(std::string_view text) const {
  std::string redacted;
  std::size_t offset = 0;
  for (const Match& match : find_matches(text)) {
    if (match.begin >= offset)
      redacted.append(text.substr(offset, match.begin - offset)).append("$").append(match.secret->name);
    offset = std::max(offset, match.end);
  }
  return redacted.append(text.substr(offset));
}

std::size_t Secrets::get_complete_length(std::string_view text) const {
  std::size_t max_form_length = 0;
  for (const Secret& secret : secrets_) {
    for (const auto& form : secret.forms) max_form_length = std::max(max_form_length, form.size());
  }
  const std::size_t skipped = text.size() - std::min(text.size(), max_form_length * kMaxDecorationLength);
  text.remove_prefix(skipped);
  std::size_t length = text.size();
  for (const Omission omission : kOmissions) {
    const Projection projection(text, omission);
    const std::string_view tail = projection.get_text();
    const auto is_incomplete = [&](const Secret& secret, std::size_t index) {
      return std::ranges::any_of(secret.forms, [rest = tail.substr(index)](const std::string& form) {
        return form.size() > rest.size() && form.starts_with(rest);
      });
    };
    for (std::size_t index = tail.size() - std::min(tail.size(), max_form_length); index < tail.size();
         ++index) {
      if (std::ranges::any_of(secrets_, [&](const Secret& secret) { return is_incomplete(secret, index); }))
        length = std::min(length, projection.get_source_offset(index));
    }
    for (std::vector<Match> ignored; const Secret& secret : secrets_) {
      for (const auto& form : secret.forms)
        length = std::min(length, add_prefixed_lines(secret, form, projection, ignored));
    }
  }
  // A complete value may end with the start of another, and must not be split.
  for (const Match& match : find_matches(text) | std::views::reverse) {
    if (match.value_begin < length && length < match.end) length = match.value_begin;
  }
  return skipped + length;
}

}  // namespace cliscript::text
