#include <gtest/gtest.h>

#include <algorithm>
#include <span>

#include "golden/byte_difference.h"
#include "golden/matching.h"
#include "golden/pairing.h"
#include "golden/reorder.h"
#include "random_text.h"
#include "update/captured_values.h"

namespace cliscript::golden {
namespace {

const CancellationCheck no_deadline = [] {};
const Variables no_variables;  // NOLINT(bugprone-throwing-static-initialization)

Golden pattern(std::string_view text) { return {text, {.pattern = true}, no_variables, no_deadline}; }

bool matches_text(std::string_view golden_text, std::string_view actual) {
  Golden golden = pattern(golden_text);
  return match_golden(golden, split_lines(actual));
}

bool match_exhaustively(Golden& golden, std::size_t index, std::span<const std::string_view> actual) {
  if (index == golden.size()) return actual.empty();
  if (golden.get_lines()[index].is_gap) {
    return match_exhaustively(golden, index + 1, actual) ||
           (!actual.empty() && match_exhaustively(golden, index, actual.subspan(1)));
  }
  return !actual.empty() && golden.matches(index, actual[0]) &&
         match_exhaustively(golden, index + 1, actual.subspan(1));
}

TEST(Golden, Placeholders) {
  EXPECT_TRUE(matches_text("a.{{\\d{2}}} {{\\{\\{}} {{x|y}}!\n", "a.12 {{ y!\n"));
  EXPECT_FALSE(matches_text("a.{{\\d}}\n", "ax1\n"));
  EXPECT_FALSE(matches_text("{{x|y}}!\n", "x\n"));
  EXPECT_FALSE(matches_text("{{(?s).*}}\n", "a\nb\n"));
  EXPECT_FALSE(matches_text("{{.*}}\n", "no newline"));
  for (const char* invalid : {"{{a\n}}\n", "{{}}\n", "{{(}}\n", "{{a)|(b}}\n"})
    EXPECT_THROW(pattern(invalid), InputError) << invalid;
}

TEST(Golden, GapsAgreeWithExhaustiveSearch) {
  RandomText random(8);
  for (int round = 0; round < 5000; ++round) {
    const std::string source = random.text({"a\n", "b\n", "...\n", "{{a|c}}\n"}, 6);
    const std::string actual = random.text({"a\n", "b\n", "c\n"}, 7);
    Golden golden = pattern(source);
    const Lines lines = split_lines(actual);
    const bool expected = match_exhaustively(golden, 0, lines);
    ASSERT_EQ(match_golden(golden, lines), expected) << source << "on\n" << actual;
    // A failure always has a diff to show.
    ASSERT_EQ(resolve_placeholders(golden, lines, pair_lines(golden, lines)) == actual, expected)
        << source << "on\n"
        << actual;
  }
}

TEST(Golden, ReorderingAgreesWithTryingEveryOrder) {
  RandomText random(9);
  for (int round = 0; round < 1500; ++round) {
    const std::string source =
        random.text({"a\n", "{{a|b}}\n", "{{b|c}}\n", "{{.}}\n", "{{a}}\n", "...\n"}, 4);
    const std::string actual = random.text({"a\n", "b\n", "c\n"}, 4);
    Golden golden = pattern(source);
    Lines lines = split_lines(actual);
    std::ranges::sort(lines);
    bool expected = match_golden(golden, lines);
    while (std::ranges::next_permutation(lines).found) expected = expected || match_golden(golden, lines);
    const std::string ordered = reorder_lines(golden, actual);
    ASSERT_EQ(match_golden(golden, split_lines(ordered)), expected) << source << "on\n" << actual;
  }
}

TEST(Golden, ReorderingLosesNoBlankLine) {
  Golden golden = pattern("a\n");
  EXPECT_EQ(reorder_lines(golden, "\na"), "\na");
}

TEST(Golden, ManyGapsTakeFewSteps) {
  std::string source;
  for (int gap = 0; gap < 200; ++gap) source += "...\nx\n";
  source += "...\nnever\n...\n";
  std::size_t check_count = 0;
  const CancellationCheck count_checks = [&check_count] { ++check_count; };
  Golden golden(source, {.pattern = true}, no_variables, count_checks);
  EXPECT_FALSE(match_golden(golden, Lines(100000, "x\n")));
  EXPECT_LT(check_count, 200U);  // one for each 1024 lines compared
}

TEST(Golden, AValueIsNeverReadAsSyntax) {
  Variables variables;
  variables.set("V", R"({{.}}\e$V)");
  Golden golden("$V\\e\n", {.variables = true, .escaped = true, .pattern = true}, variables, no_deadline);
  EXPECT_TRUE(golden.matches(0, "{{.}}\\e$V\x1B\n"));
}

TEST(Golden, ALineAgreesWithOneRegexForAllOfIt) {
  RandomText random(13);
  for (int round = 0; round < 1500; ++round) {
    std::string source;
    std::string whole = "\\A";
    for (std::size_t count = random.below(5); count > 0; --count) {
      const std::string literal = random.text({"a", "b", " ", "\xC3\xA9"}, 2);
      const std::string inner =
          random.pick({".*", ".*?", ".", "a+", "a|ab", "\\w*", "\\bb", "a(?=b)", "(?i)A"});
      source.append(literal).append("{{").append(inner).append("}}");
      whole.append(literal).append("(?:").append(inner).append(")");
    }
    const std::string tail = random.text({"a", "b"}, 2);
    source += tail + "\n";
    Golden golden = pattern(source);
    text::Regex regex(whole + tail + "\\z");
    // One golden in ten is used often enough to be JIT-compiled.
    for (int use = 0; use < (round % 10 == 0 ? 150 : 4); ++use) {
      const std::string line = random.text({"a", "a", "b", " ", "\xC3\xA9"}, 7);
      ASSERT_EQ(golden.matches(0, line + "\n"),
                regex.locate_match(text::Subject(line), no_deadline).has_value())
          << source << line;
    }
  }
}

TEST(Golden, ALongLineNeedsNoLargeRegex) {
  const std::string word(40000, 'w');
  for (const char* placeholder : {"{{\\d}}", "{{\\b\\d}}", "{{(?<N>\\d)}}"}) {
    const std::string source = (word + " ").append(placeholder).append(" ").append(word);
    EXPECT_TRUE(matches_text(source, (word + " 1 ").append(word))) << placeholder;
    EXPECT_FALSE(matches_text(source, (word + " x ").append(word))) << placeholder;
  }
}

TEST(Golden, ManyWildcardsOnOneLineGiveAVerdict) {
  std::string source;
  for (int count = 0; count < 50; ++count) source += "{{.*}} {{a+}} ";
  std::string line;
  for (int count = 0; count < 200; ++count) line += " a ";
  EXPECT_TRUE(matches_text(source + "{{.*}}\n", line + "\n"));
  EXPECT_FALSE(matches_text(source + "{{b}}\n", line + "\n"));
}

TEST(Golden, ALineMayHaveAnyNumberOfPlaceholders) {
  std::string source;
  std::string line;
  for (int count = 0; count < 20000; ++count) {
    source += "{{\\d+}},";
    line += "12,";
  }
  EXPECT_TRUE(matches_text(source + "{{a}}\n", line + "a\n"));
  EXPECT_FALSE(matches_text(source + "{{a}}\n", "x" + line + "a\n"));
  EXPECT_FALSE(matches_text(source + "{{a}}\n", line + "b\n"));
}

TEST(Golden, APlaceholderThatIsUsedOftenGivesTheSameVerdicts) {
  RandomText random(11);
  const std::string source = "{{a,b|a|(b,)*é}},{{(a,)?b+}},{{.?}}\n";
  Golden used_often = pattern(source);
  for (int round = 0; round < 3000; ++round) {
    const std::string line = random.text({"a,", "b,", "é,", "b", ","}, 6) + "\n";
    ASSERT_EQ(used_often.matches(0, line), matches_text(source, line)) << line;
  }
}

TEST(Golden, ANameBindsOneValue) {
  const std::string twice = "...\nmade {{(?<ID>\\w+)}}\n...\nusing {{(?<ID>\\w+)}}\n";
  Golden golden = pattern(twice);
  ASSERT_TRUE(match_golden(golden, split_lines("made a\nmade b\nusing b\n")));
  EXPECT_EQ(golden.get_bindings().get_list(), (Bindings::List{{"ID", "b"}}));
  EXPECT_FALSE(matches_text(twice, "made a\nmade b\nusing c\n"));
  EXPECT_TRUE(matches_text("{{(?<A>.+)}}-{{(?<A>.+)}}\n", "a-b-a-b\n"));
  EXPECT_FALSE(matches_text("{{(?<A>.+)}}-{{(?<A>.+)}}\n", "a-b-a-c\n"));
  EXPECT_FALSE(matches_text("{{\\b(?<A>.)}}-{{(?<A>.)}}\n", "a-b\n"));

  Golden lazy = pattern("{{(?<K>.*?)}}={{(?<V>.*)}}={{.*}}\n");
  ASSERT_TRUE(match_golden(lazy, {"a=b=c=d\n"}));
  EXPECT_EQ(lazy.get_bindings().get_list(), (Bindings::List{{"K", "a"}, {"V", "b=c"}}));
}

TEST(Golden, NamesBindInAnyOrder) {
  Golden golden = pattern("up {{(?<A>.)}}\nup {{(?<B>.)}}\ndown {{(?<A>.)}}\n");
  const auto matches_sorted = [&golden](std::string_view actual) {
    const std::string ordered = reorder_lines(golden, actual);
    return match_golden(golden, split_lines(ordered));
  };
  EXPECT_TRUE(matches_sorted("down 2\nup 1\nup 2\n"));
  EXPECT_FALSE(matches_sorted("down 3\nup 1\nup 2\n"));
}

TEST(Golden, AToleranceAppliesBesidePlaceholders) {
  for (const char* source : {"{{\\w+}} took 1.0 s\n", "{{^\\w+}} took 1.0 s\n"}) {
    Golden golden(source, {.pattern = true}, no_variables, no_deadline, text::Tolerance{.relative = 0.1});
    EXPECT_TRUE(golden.matches(0, "it took 1.05 s\n")) << source;
    EXPECT_FALSE(golden.matches(0, "it took 1.2 s\n")) << source;
    EXPECT_FALSE(golden.matches(0, "it took 1.0 h\n")) << source;
  }
}

// An anchor selects the whole-line regex, so each golden is tried with and without one.
void expect_verdict(const std::string& source, const std::string& line, bool is_match,
                    const std::optional<text::Tolerance>& tolerance = {}) {
  for (const std::string& variant : {source + "\n", "{{^}}" + source + "\n"}) {
    Golden golden(variant, {.pattern = true}, no_variables, no_deadline, tolerance);
    EXPECT_EQ(golden.matches(0, line + "\n"), is_match) << variant << line;
    EXPECT_EQ(match_golden(golden, split_lines(reorder_lines(golden, line + "\n"))), is_match)
        << variant << line;
  }
}

TEST(Golden, DigitsBesideAPlaceholderAreANumberOrText) {
  constexpr text::Tolerance kTolerance{.relative = 0.1};
  expect_verdict("1{{\\d}}", "15", true, kTolerance);
  expect_verdict("1{{\\d+}}", "155", true, kTolerance);
  expect_verdict("1{{\\d}}", "25", false, kTolerance);
  expect_verdict("{{\\d}}5", "15", true, kTolerance);
  expect_verdict("1.0{{\\d}} 2.0{{ms}}", "1.05 2.1ms", true, kTolerance);
  expect_verdict("{{.*}}1.5", "t=1.51", true, kTolerance);
  expect_verdict("4.10.{{\\d}}", "4.10.1", true, kTolerance);
  expect_verdict("4.10.{{\\d}}", "4.1.1", false, kTolerance);
}

TEST(Golden, InvalidBytesAreDistinct) {
  expect_verdict("{{a}}\xFF{{b}}",
                 "a\xFF"
                 "b",
                 true);
  expect_verdict("{{a}}\xFF{{b}}",
                 "a\xFE"
                 "b",
                 false);
  expect_verdict("{{a}}\xEF\xBF\xBD{{b}}",
                 "a\xFE"
                 "b",
                 false);
  expect_verdict("{{(?<X>.)}} {{(?<X>.)}}", "\xFF \xFF", true);
  expect_verdict("{{(?<X>.)}} {{(?<X>.)}}", "\xFF \xFE", false);
}

TEST(Golden, TheWorkOnAFailureGrowsLinearly) {
  const auto count_comparisons = [](int lines) {
    std::string source;
    std::string actual;
    for (int line = 0; line < lines; ++line) {
      source += "{{\\d+}}ms step" + std::to_string(line) + " OK\n";
      actual += "1ms step" + std::to_string(line) + " ok\n";
    }
    Golden golden = pattern(source);
    EXPECT_EQ(reorder_lines(golden, actual), actual);
    EXPECT_EQ(pair_lines(golden, split_lines(actual)).pairs.size(), 2U * lines);
    return golden.get_comparison_count();
  };
  EXPECT_LT(count_comparisons(5000), 20 * count_comparisons(500));
}

// Each text has many copies of each of its lines in turn, with the copy's number in place of a #.
void expect_linear_reordering(const std::vector<std::string>& source, const std::vector<std::string>& output,
                              const std::optional<text::Tolerance>& tolerance = {}) {
  constexpr int kCount = 2000;
  std::string golden_text;
  std::string actual;
  for (std::size_t kind = 0; kind < source.size(); ++kind) {
    for (int copy = 1; copy <= kCount; ++copy) {
      golden_text += replace_all(source[kind], "#", std::to_string(copy)) + "\n";
      actual += replace_all(output[kind], "#", std::to_string(kCount + 1 - copy)) + "\n";
    }
  }
  Golden golden(golden_text, {.pattern = true}, no_variables, no_deadline, tolerance);
  const std::string ordered = reorder_lines(golden, actual);
  EXPECT_LT(golden.get_comparison_count(), 20 * golden.size()) << source.front();
  EXPECT_TRUE(match_golden(golden, split_lines(ordered))) << source.front();
}

TEST(Golden, TheWorkOfReorderingGrowsLinearly) {
  expect_linear_reordering({"{{\\d+}}", "{{[a-z]+}}"}, {"x", "#"});
  expect_linear_reordering({"{{.*}}", "{{\\d+}}"}, {"#", "x"});
  expect_linear_reordering({"[{{(?<PID>\\d+)}}] job # done"}, {"[77] job # done"});
  expect_linear_reordering({"1 #.5"}, {"1.0 #.5000001"}, text::Tolerance{.relative = 1e-6});
}

TEST(Golden, ReorderingUnderAToleranceAgreesWithTryingEveryOrder) {
  RandomText random(10);
  const auto lines = [&random] {
    return random.text({"1 0\n", "1.1 -0.1\n", "1.2 0.1\n", "-1 nan\n", "inf 1e0\n", "x1 1.05\n"}, 5);
  };
  for (int round = 0; round < 1500; ++round) {
    const std::string source = lines();
    const std::string actual = lines();
    Golden golden(source, {}, no_variables, no_deadline, text::Tolerance{.relative = 0.1, .absolute = 0.1});
    Lines order = split_lines(actual);
    std::ranges::sort(order);
    bool expected = match_golden(golden, order);
    while (!expected && std::ranges::next_permutation(order).found) expected = match_golden(golden, order);
    const std::string ordered = reorder_lines(golden, actual);
    ASSERT_EQ(match_golden(golden, split_lines(ordered)), expected) << source << "on\n" << actual;
  }
}

TEST(ValueIndex, FindsTheLongestValueThatIsAccepted) {
  RandomText random(14);
  for (int round = 0; round < 500; ++round) {
    update::ValueIndex index;
    const std::string text = random.text({"a", "b"}, 6);
    const std::size_t rejected_length = random.below(5);
    std::size_t longest = 0;
    for (int count = 0; count < 8; ++count) {
      const std::string value = random.text({"a", "b"}, 4);
      index.add(value, value);
      if (text.starts_with(value) && value.size() != rejected_length)
        longest = std::max(longest, value.size());
    }
    const auto found = index.find_longest_prefix(
        text, [rejected_length](const auto& each) { return each.length != rejected_length; });
    ASSERT_EQ(found.label, text.substr(0, longest));
  }
}

os::Content make_content(std::string_view bytes) { return os::Content::from_bytes(os::share_bytes(bytes)); }

TEST(ByteDifference, ADiffFarIntoALargeTextHasItsLineNumber) {
  std::string before;
  for (int line = 0; line < 30000; ++line) before += "line " + std::to_string(line) + "\n";
  const std::string after(std::size_t{5} << 20U, '\n');
  const os::Content expected = make_content(before + "old\n" + after);
  const os::Content actual = make_content(before + "newer\n" + after);
  ASSERT_EQ(find_first_difference(expected, actual, no_deadline), before.size());
  const ByteDifference difference(expected, actual, before.size(), no_deadline);
  ASSERT_FALSE(difference.is_binary());
  const text::Diff diff = difference.compute_diff(1, 0);
  EXPECT_EQ(diff.first_line, 30001U);
  EXPECT_TRUE(diff.hunks.starts_with("@@ -30000,3 +30000,3 @@\n line 29999\n-old\n+newer\n \n["))
      << diff.hunks;
}

TEST(ByteDifference, AHexWindowShowsNoSecret) {
  const std::string start = std::string(1, '\0') + "hunter2-hunter2";
  const ByteDifference difference(make_content(start + "a"), make_content(start + "b"), start.size(),
                                  no_deadline);
  ASSERT_TRUE(difference.is_binary());
  text::Secrets secrets;
  EXPECT_TRUE(difference.format_hex_window(secrets).contains("68 75 6e"));
  secrets.add("TOKEN", "hunter2-hunter2");
  EXPECT_EQ(difference.format_hex_window(secrets),
            "(the bytes are not shown, since the value of $TOKEN is near)\n");
}

}  // namespace
}  // namespace cliscript::golden
