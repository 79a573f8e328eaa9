// Compares golden/ with naive reference implementations on seeded random input.

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <span>

#include "base/strings.h"
#include "golden/byte_difference.h"
#include "golden/compare.h"
#include "golden/line_index.h"
#include "golden/matching.h"
#include "golden/pairing.h"
#include "golden/reorder.h"
#include "os/file_trees.h"
#include "random_text.h"
#include "scratch_directory.h"
#include "text/line_pool.h"

namespace cliscript::golden::reference {
namespace {

const CancellationCheck never_cancel = [] {};
constexpr unsigned kFlagCombinationCount = 1U << 9U;

// Control bytes that represent syntax in a decoded golden. No generated text contains them.
constexpr std::string_view kAnyMarker = "\x01";
constexpr std::string_view kLetterMarker = "\x02";
constexpr std::string_view kGapMarker = "\x03";
constexpr std::string_view kContinuationMarker = "\x04";

Options make_options(unsigned flags) {
  const auto has_bit = [flags](unsigned bit) { return ((flags >> bit) & 1U) != 0; };
  return {.syntax = {.variables = has_bit(0),
                     .escaped = has_bit(1),
                     .pattern = has_bit(2),
                     .transcript = has_bit(3),
                     .forward_slashes = has_bit(4)},
          .ignores_crlf = has_bit(5),
          .ignores_order = has_bit(6),
          .expands_actual = has_bit(7),
          .tolerance = has_bit(8) ? std::optional(text::Tolerance{.relative = 0.1}) : std::nullopt};
}

Variables make_variables() {
  Variables variables;
  variables.set("EMPTY", "");
  variables.set("LINES", "a\nb");
  variables.set("ACTUAL", "b");
  variables.set("WORK", "é\n");
  return variables;
}

std::string generate_golden(RandomText& random) {
  return random.text({"a", "b", "é", "\xFF", " 10 ", "\n", "\n", "\r\n", "...\n", "${EMPTY}", "${LINES}",
                      "\\x61", "\\\n", "{{.*}}", "{{a|b}}", "[..]", "[EXE]", "[ROOT]"},
                     5) +
         random.pick({"\n", "\n", ""});
}

// Decodes the tokens of generate_golden() by plain substitution.
std::string decode_naively(std::string source, const Syntax& syntax) {
  if (syntax.escaped) source = replace_all(source, "\\\n", kContinuationMarker);
  std::string decoded;
  for (const auto line : split_lines(source))
    decoded += syntax.has_wildcards() && strip_newline(line) == "..." ? "\x03\n" : line;
  const auto substitute = [&decoded](bool is_enabled, std::string_view token, std::string_view value) {
    if (is_enabled) decoded = replace_all(decoded, token, value);
  };
  substitute(syntax.escaped, kContinuationMarker, "");
  substitute(syntax.escaped, "\\x61", "a");
  substitute(syntax.variables, "${EMPTY}", "");
  substitute(syntax.variables, "${LINES}", "a\nb");
  substitute(syntax.pattern, "{{.*}}", kAnyMarker);
  substitute(syntax.pattern, "{{a|b}}", kLetterMarker);
  substitute(syntax.transcript, "[..]", kAnyMarker);
  substitute(syntax.transcript, "[EXE]", "");
  substitute(syntax.transcript, "[ROOT]", "é\n");
  substitute(syntax.forward_slashes, "\\", "/");
  return decoded;
}

// Generates output that matches `decoded`, except for random mutations.
std::string generate_actual(RandomText& random, std::string_view decoded) {
  std::string actual = replace_all(decoded, kAnyMarker, random.pick({"", "é", "ab"}));
  actual = replace_all(actual, kLetterMarker, random.pick({"a", "b"}));
  actual = replace_all(actual, "\x03\n", random.pick({"", "c\n"}));
  const auto mutate = [&](std::string_view old_text, std::string_view new_text) {
    if (random.below(10) == 0) actual = replace_all(actual, old_text, new_text);
  };
  mutate(" 10 ", random.pick({" 10.1 ", " 20 "}));
  mutate("b", random.pick({"${ACTUAL}", "a"}));
  mutate("\xFF", "\xFE");
  mutate("/", "\\");
  mutate("\n", random.pick({"\r\n", ""}));
  if (random.below(4) == 0) actual = std::string(strip_newline(actual)) + random.pick({"", "\n\n", "\nc\n"});
  if (random.below(4) != 0 || !actual.ends_with('\n')) return actual;
  const std::string first_line(get_first_line(actual));
  return actual.substr(first_line.size()) + first_line;
}

bool match_line_naively(std::string_view expected, std::string_view actual) {
  if (expected.empty()) return actual.empty();
  if (expected.starts_with(kAnyMarker)) {
    return match_line_naively(expected.substr(1), actual) ||
           (!actual.empty() && actual[0] != '\n' && match_line_naively(expected, actual.substr(1)));
  }
  const std::string_view accepted = expected.starts_with(kLetterMarker) ? "ab" : expected.substr(0, 1);
  return !actual.empty() && accepted.contains(actual[0]) &&
         match_line_naively(expected.substr(1), actual.substr(1));
}

bool match_lines_naively(std::span<const std::string_view> expected,
                         std::span<const std::string_view> actual) {
  if (expected.empty()) return actual.empty();
  if (expected[0].starts_with(kGapMarker)) {
    return match_lines_naively(expected.subspan(1), actual) ||
           (!actual.empty() && match_lines_naively(expected, actual.subspan(1)));
  }
  return !actual.empty() && match_line_naively(expected[0], actual[0]) &&
         match_lines_naively(expected.subspan(1), actual.subspan(1));
}

// Every permutation of the lines of `text`. A missing final newline stays missing.
std::vector<std::string> permute_lines(std::string_view text) {
  std::vector<std::string> lines = split(text, '\n');
  std::ranges::sort(lines);
  std::vector<std::string> permutations;
  do {
    if (text.ends_with('\n') || lines.empty() || !lines.back().empty())
      permutations.push_back(join(lines, "\n") + (text.ends_with('\n') ? "\n" : ""));
  } while (std::ranges::next_permutation(lines).found);
  return permutations;
}

bool compare_naively(std::string_view decoded, std::string actual, const Options& options) {
  if (options.expands_actual) actual = replace_all(actual, "${ACTUAL}", "b");
  if (options.ignores_crlf) actual = replace_all(actual, "\r\n", "\n");
  if (options.tolerance) actual = replace_all(actual, " 10.1 ", " 10 ");
  Lines expected = split_lines(decoded);
  std::vector<std::string> suffixes{""};  // A transcript may omit any number of trailing blank lines.
  if (options.syntax.transcript) {
    if (options.syntax.forward_slashes) actual = replace_all(actual, "\\", "/");
    std::vector<std::string> lines = split(actual, '\n');
    for (; !lines.empty() && trim(lines.back()).empty(); lines.pop_back()) {
      for (auto& suffix : suffixes) suffix.insert(0, lines.back() + "\n");
      suffixes.emplace_back();
    }
    actual = lines.empty() ? "" : join(lines, "\n") + "\n";
    while (!expected.empty() && trim(strip_newline(expected.back())).empty()) expected.pop_back();
  }
  for (const auto& ordered : options.ignores_order ? permute_lines(actual) : std::vector{actual}) {
    for (const auto& suffix : suffixes) {
      if (match_lines_naively(expected, split_lines(ordered + suffix))) return true;
    }
  }
  return false;
}

os::Content make_content(std::string_view bytes) { return os::Content::from_bytes(os::share_bytes(bytes)); }

TEST(GoldenReference, ComparisonAgreesUnderEveryFlagCombination) {
  RandomText random(1);
  const Variables variables = make_variables();
  const text::Secrets secrets;
  std::size_t match_count = 0;
  std::size_t mismatch_count = 0;
  for (unsigned round = 0; round < 24 * kFlagCombinationCount; ++round) {
    const Options options = make_options(round % kFlagCombinationCount);
    const std::string source = generate_golden(random);
    const std::string decoded =
        decode_naively(options.ignores_crlf ? replace_all(source, "\r\n", "\n") : source, options.syntax);
    const std::string actual = generate_actual(random, decoded);
    // The reference cannot expand these, and its permutations grow factorially.
    if (options.expands_actual && (actual.contains("${EMPTY}") || actual.contains("${LINES}"))) continue;
    if (options.ignores_order && split_lines(actual).size() > 5) continue;
    // No script can sort a transcript, so reordering does not account for its trailing blank lines.
    if (options.ignores_order && options.syntax.transcript &&
        (decoded.ends_with("\n\n") || decoded.ends_with("\r\n")))
      continue;
    const Comparison comparison(
        {.name = "actual", .content = make_content(actual)},
        {.name = "expected", .content = make_content(source), .options = options},
        {.variables = variables, .secrets = secrets, .check_cancellation = never_cancel});
    ASSERT_EQ(comparison.is_match(), compare_naively(decoded, actual, options))
        << "flags " << round % kFlagCombinationCount << ": " << testing::PrintToString(source) << " on "
        << testing::PrintToString(actual);
    ++(comparison.is_match() ? match_count : mismatch_count);
  }
  EXPECT_GT(match_count, 2000U);
  EXPECT_GT(mismatch_count, 2000U);
}

TEST(GoldenReference, BuilderProducesTheDecodedLines) {
  RandomText random(2);
  const Variables variables = make_variables();
  for (unsigned round = 0; round < 4000; ++round) {
    const Syntax syntax = make_options(round).syntax;
    const std::string source = generate_golden(random);
    const Golden golden(source, syntax, variables, never_cancel);
    std::string literals;
    for (std::size_t index = 0; index < golden.size(); ++index) {
      const GoldenLine& line = golden.get_lines()[index];
      literals += line.is_gap ? "\x03\n" : golden.get_literal_text(index) + (line.has_newline ? "\n" : "");
    }
    ASSERT_EQ(literals,
              replace_all(replace_all(decode_naively(source, syntax), kAnyMarker, ""), kLetterMarker, ""))
        << source;
  }
}

TEST(GoldenReference, ReorderingDistinguishesLinesOfMultilineValues) {
  const Variables variables = make_variables();
  Golden golden("${LINES} {{.}} x\n${LINES} {{.}} y\n", {.variables = true, .pattern = true}, variables,
                never_cancel);
  EXPECT_EQ(reorder_lines(golden, "c\nd\nb 2 y\nb 1 x\na\na\n"), "a\nb 1 x\na\nb 2 y\nc\nd\n");
}

TEST(GoldenReference, ReorderingPutsNoBlankLineLastWithoutAFinalNewline) {
  for (const char* source : {"{{a?}}\nb\n{{a?}}", "b\n...\n"}) {
    Golden golden(source, {.pattern = true}, Variables(), never_cancel);
    EXPECT_TRUE(match_golden(golden, split_lines(reorder_lines(golden, "a\n\nb")))) << source;
  }
}

TEST(GoldenReference, NamesAgreeWithTryingEveryBinding) {
  RandomText random(3);
  for (int round = 0; round < 600; ++round) {
    const std::string source = random.text({"{{(?<X>.)}}\n", "{{(?<Y>.)}}\n", "a\n", "...\n"}, 5);
    const std::string actual = random.text({"a\n", "b\n"}, 4);
    bool is_match = false;
    bool is_sorted_match = false;
    for (const std::string_view values : {"aa", "ab", "ba", "bb"}) {
      const std::string bound =
          decode_naively(replace_all(replace_all(source, "{{(?<X>.)}}", values.substr(0, 1)), "{{(?<Y>.)}}",
                                     values.substr(1)),
                         {.pattern = true});
      is_match |= compare_naively(bound, actual, {});
      is_sorted_match |= compare_naively(bound, actual, {.ignores_order = true});
    }
    Golden golden(source, {.pattern = true}, Variables(), never_cancel);
    ASSERT_EQ(match_golden(golden, split_lines(reorder_lines(golden, actual))), is_sorted_match)
        << source << "on\n"
        << actual;
    ASSERT_EQ(match_golden(golden, split_lines(actual)), is_match) << source << "on\n" << actual;
  }
}

TEST(GoldenReference, LineIndexOmitsNoMatchingLine) {
  RandomText random(4);
  for (unsigned round = 0; round < 600; ++round) {
    const std::string source = random.text({"a", " ", "10", "-", "é", "{{.*}}", "\n"}, 12);
    const std::string actual = random.text({"a", " ", "10", "10.1", "-", "é", "\n", "\n"}, 60);
    const Lines lines = split_lines(actual);
    Golden golden(source, {.pattern = true}, Variables(), never_cancel, make_options(round << 8U).tolerance);
    const LineIndex line_index(golden, lines);
    for (std::size_t index = 0; index < golden.size(); ++index) {
      for (std::size_t line = 0; line < lines.size(); ++line) {
        ASSERT_TRUE(!golden.matches_ignoring_newline(index, lines[line]) ||
                    std::ranges::count(line_index.find_candidates(index), line) > 0)
            << golden.get_lines()[index].source << " on " << lines[line];
      }
    }
  }
}

TEST(GoldenReference, LinePoolAgreesWithAMultimap) {
  RandomText random(7);
  for (int round = 0; round < 300; ++round) {
    const std::string actual = random.text({"a", "b", "\n", "\n"}, 40);
    const Lines lines = split_lines(actual);
    text::LinePool pool(lines);
    std::multimap<std::string_view, std::size_t> reference;
    for (std::size_t index = lines.size(); index-- > 0;)
      reference.emplace(strip_newline(lines[index]), index);
    for (int query = 0; query < 20; ++query) {
      const std::string content = random.text({"a", "b"}, 2);
      const auto [first, end] = reference.equal_range(content);
      ASSERT_EQ(pool.take(content), first == end ? std::nullopt : std::optional(first->second)) << actual;
      if (first != end) reference.erase(first);
    }
  }
}

TEST(GoldenReference, PairingCoversEachLineOnceAndInOrder) {
  RandomText random(5);
  for (int round = 0; round < 1000; ++round) {
    // One round in ten has enough segments to use a LineIndex.
    const std::size_t max_lines = round % 10 == 0 ? 200 : 8;
    const std::string source =
        random.text({"one\n", "two\n", "{{.*}}\n", "t{{.*}}\n", "...\n", "...\n"}, max_lines);
    const std::string actual = random.text({"one\n", "two\n", "two!\n", "six\n"}, max_lines);
    const Lines lines = split_lines(actual);
    Golden golden(source, {.pattern = true}, Variables(), never_cancel);
    std::size_t golden_index = 0;
    std::size_t actual_index = 0;
    for (const Pair& pair : pair_lines(golden, lines).pairs) {
      using enum Pair::Kind;
      ASSERT_EQ(std::pair(pair.golden, pair.actual), std::pair(golden_index, actual_index));
      ASSERT_TRUE(pair.kind != match || golden.matches(pair.golden, lines.at(pair.actual))) << source;
      if (pair.kind != extra && pair.kind != skipped) {
        ASSERT_EQ(golden.get_lines().at(golden_index++).is_gap, pair.kind == gap) << source;
      }
      if (pair.kind != missing && pair.kind != gap) ++actual_index;
    }
    ASSERT_EQ(std::pair(golden_index, actual_index), std::pair(golden.size(), lines.size())) << source;
  }
}

TEST(GoldenReference, FirstDifferenceIsFoundAcrossChunkBoundaries) {
  RandomText random(6);
  const ScratchDirectory scratch;
  const std::string expected((2 * os::kChunkSize) + 2, 'x');
  os::write_file(scratch / "expected", expected);
  const os::Content file = os::Content::from_file(scratch / "expected");
  EXPECT_EQ(find_first_difference(file, make_content(expected), never_cancel), std::nullopt);
  for (int round = 0; round < 60; ++round) {
    const std::size_t offset = ((1 + random.below(4)) * (os::kChunkSize / 2)) + random.below(3) - 1;
    const std::string actual = expected.substr(0, offset) + random.pick({"", "y", "yx"});
    ASSERT_EQ(find_first_difference(file, make_content(actual), never_cancel), offset);
    ASSERT_EQ(find_first_difference(make_content(actual), file, never_cancel), offset);
  }
}

}  // namespace
}  // namespace cliscript::golden::reference
