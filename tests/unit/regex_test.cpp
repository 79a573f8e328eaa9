#include "text/regex.h"

#include <gtest/gtest.h>

#include "base/strings.h"
#include "os/file_trees.h"
#include "random_text.h"
#include "text/json.h"
#include "text/literal_search.h"

namespace cliscript::text {
namespace {

const CancellationCheck no_deadline = [] {};

bool matches(const std::string& pattern, std::string_view text) {
  return Regex(pattern).locate_match(Subject(text), no_deadline).has_value();
}

std::size_t count(const std::string& pattern, std::string_view text) {
  return Regex(pattern).count_matches(Subject(text), no_deadline);
}

std::string repeat_to_size(std::string_view part, std::size_t size) {
  std::string text;
  while (text.size() < size) text += part;
  return text;
}

// The counts are those of Go 1.26's regexp in multi-line mode.
struct Case {
  std::string pattern;
  std::string subject;
  std::size_t count;
  bool verdict_only;
};

std::vector<Case> read_cases() {
  const os::Bytes file = os::read_file(REGEX_CASES);
  std::vector<Case> cases;
  for (const auto line : split_lines(file.view())) {
    const Json json = Json::parse(line);
    const auto field = [&json](const char* pointer) {
      return json.find(pointer).value_or(json).format_text();
    };
    const std::string hex = field("/subject_hex");
    std::string subject;
    for (std::size_t at = 0; at < hex.size(); at += 2)
      subject += static_cast<char>(std::stoi(hex.substr(at, 2), nullptr, 16));
    cases.push_back(
        {field("/pattern"), subject, std::stoul(field("/count")), json.find("/verdict_only").has_value()});
  }
  return cases;
}

void expect_agreement(const Case& c, const Subject& subject) {
  Regex regex(c.pattern);
  EXPECT_EQ(regex.locate_match(subject, no_deadline).has_value(), c.count > 0) << c.pattern;
  EXPECT_TRUE(c.verdict_only || regex.count_matches(subject, no_deadline) == c.count) << c.pattern;
}

TEST(Regex, AgreesWithGo) {
  const auto cases = read_cases();
  ASSERT_EQ(cases.size(), 244U);
  for (const auto& c : cases) expect_agreement(c, Subject(c.subject));
}

TEST(Regex, AgreesWithGoBehindPadding) {
  const std::string line = std::string(63, '~') + "\n";
  const std::string padding = repeat_to_size(line, std::size_t{2} << 20U);
  std::size_t tried = 0;
  for (const auto& c : read_cases()) {
    // Where two lines of padding change the answer, so would more.
    if (c.verdict_only ? c.pattern.contains(".") : count(c.pattern, line + line + c.subject) != c.count)
      continue;
    expect_agreement(c, Subject(padding + c.subject));
    ++tried;
  }
  EXPECT_GT(tried, 140U);
}

std::string generate_pattern(RandomText& random, int depth) {
  std::string pattern;
  for (std::size_t items = 1 + random.below(3); items > 0; --items) {
    if (random.below(6) == 0) {
      pattern += random.pick({"^", "$", "\\b", "\\B", "\\z", "\\A"});
      continue;
    }
    pattern += depth > 0 && random.below(3) == 0
                   ? random.pick({"(", "(?:", "(?i:", "(?s:"}) + generate_pattern(random, depth - 1) +
                         random.pick({"", "|", "|a", "|bc"}) + ")"
                   : random.pick({"a", "b", "c", "ab", ".", "[ab]", "[^a~]", "\\w", "\\n", "\xC3\xA9",
                                  "\\Qa.\\E", "\\x61"});
    pattern += random.pick({"", "", "", "*", "+", "?", "*?", "{2}", "{1,}"});
  }
  return pattern;
}

// The interpreter is the reference for the chunked JIT and for the DFA matcher.
TEST(Regex, AllMatchersAgree) {
  RandomText random(7);
  constexpr Pcre::Limits kLimits{.steps = 1000000, .bytes = 1U << 24U};
  const std::string padding = repeat_to_size("~~~~~~~\n", 8192);
  for (int round = 0; round < 1500; ++round) {
    const std::string pattern = generate_pattern(random, 2);
    // The subject straddles the end of the first chunk.
    const std::string tail = random.text({"a", "b", "c", "A", " ", "\n", "\xC3\xA9", "."}, 12);
    const std::string text = padding.substr(random.below(10)) + tail;
    Pcre reference(pattern, Pcre::Mode::interpreted, false);
    const Pcre::Result expected = reference.match(text, 0, false, kLimits);
    if (expected != Pcre::Result::limit_exceeded && !pattern.contains("(?s:")) {
      const auto position = Regex(pattern).locate_match(Subject(text), no_deadline);
      ASSERT_EQ(position,
                expected == Pcre::Result::match ? std::optional(reference.get_span(0).begin) : std::nullopt)
          << pattern << " on " << tail;
    }
    Regex regex(pattern);
    ASSERT_TRUE(regex.get_syntax().linear) << pattern;
    ASSERT_EQ(regex.get_dfa_matcher().match(tail, 0, false, kLimits),
              reference.match(tail, 0, false, kLimits))
        << pattern << " on " << tail;
  }
}

TEST(Regex, TheDfaMatcherContinuesAfterCallouts) {
  constexpr Pcre::Limits kLimits{.steps = 1000000, .bytes = 1U << 24U};
  Regex regex("a+b");
  for (const std::size_t padding : {255U, 256U, 257U, 2000U}) {
    const std::string text = std::string(padding, '~') + "aab";
    std::size_t calls = 0;
    const auto callout = [&calls](std::size_t) { return ++calls > 0; };
    EXPECT_EQ(regex.get_dfa_matcher().match(text, 0, false, kLimits, callout), Pcre::Result::match)
        << padding;
    EXPECT_GE(calls, padding / 256);
    EXPECT_EQ(regex.get_dfa_matcher().match(text.substr(0, padding + 2), 0, false, kLimits),
              Pcre::Result::no_match);
  }
}

TEST(Regex, ASearchOfGrowingTextFindsWhatOneOfTheWholeWould) {
  RandomText random(8);
  for (int round = 0; round < 2000; ++round) {
    Regex regex(generate_pattern(random, 1));
    std::string text;
    std::size_t resume = 0;
    for (bool is_found = false; !is_found && text.size() < 12;) {
      text += random.pick({"a", "b", "c", " ", "\n", "\xC3\xA9"});
      std::size_t start = 0;
      const auto whole = regex.find(Subject(text), start, no_deadline);
      const auto resumed = regex.find(Subject(text), resume, no_deadline);
      ASSERT_EQ(resumed.has_value(), whole.has_value())
          << regex.get_syntax().linear.value_or("") << " on " << text;
      ASSERT_EQ(resumed.value_or(Match()).end, whole.value_or(Match()).end) << text;
      is_found = whole.has_value();
    }
  }
}

TEST(Regex, DetectsPatternsThatMatchEveryText) {
  for (const char* pattern : {"", ".*", "x?", "| a | b |", "^", "$", "^.*$", "(?s).*", "a|", "\\s*"})
    EXPECT_TRUE(Regex(pattern).matches_every_text(no_deadline)) << pattern;
  for (const char* pattern : {".", "^$", "\\A\\z", "^x?$", "\\b", "^\\s*$", "\\A.*\\z", "(?!a)\\A"})
    EXPECT_FALSE(Regex(pattern).matches_every_text(no_deadline)) << pattern;
}

TEST(Regex, BracesThatGoDoesNotRepeatAreLiteral) {
  for (const std::string text : {"a{,3}", "a{ 1, 2 }", "a{1 }", "a{1,\t2}", "a{,}", "a{}"}) {
    EXPECT_TRUE(matches("^" + text + "$", text)) << text;
    EXPECT_FALSE(matches("^" + text + "$", "a")) << text;
  }
  EXPECT_TRUE(matches(R"(^a{2}\x{62}{1,}\Q{,3}\E[{,3}](c)\g{1}$)", "aab{,3},cc"));
}

TEST(Regex, MatchesBytes) {
  const std::string text = repeat_to_size("\xC3\xA9\xFF", 30000);
  const Subject subject(text, Encoding::bytes);
  EXPECT_EQ(Regex("\\xa9\\xff", Encoding::bytes).count_matches(subject, no_deadline), 10000U);
  EXPECT_EQ(Regex("x*", Encoding::bytes).count_matches(subject, no_deadline), 30001U);
  Regex regex("\xC3\xA9+\xFF", Encoding::bytes);
  EXPECT_EQ(regex.get_dfa_matcher().match("\xC3\xA9\xA9\xFF", 0, false, {.steps = 1000, .bytes = 1U << 20U}),
            Pcre::Result::match);
}

TEST(Regex, FindsAClassThatListsACharacterTwice) {
  for (const char* pattern : {R"(["a","b"])", "[^aba]", "[a.\\.]", "[]]x[]a]b[\xC3\xA9\xC3\xA9]", "[-a-]"})
    EXPECT_NE(Regex(pattern).get_syntax().redundant_class, "") << pattern;
  for (const char* pattern : {"[a-ca]", "[\\w\\w]", "[[:alpha:][:alnum:]]", "\\[aa]", "[a][a]", "\\Q[aa]",
                              "[\xC3\xA9\xC3\xA8]", "[\\x00\\x01]", "[\\177\\100]", "[\\p{Lu}\\p{Ll}]"})
    EXPECT_EQ(Regex(pattern).get_syntax().redundant_class, "") << pattern;
}

TEST(LiteralSearch, AgreesWithFind) {
  RandomText random(9);
  for (int round = 0; round < 3000; ++round) {
    const std::string text = random.text({"a", "a", "b", "\xFF"}, 20);
    const std::string literal = random.text({"a", "b", "\xFF"}, 2) + random.pick({"a", "b"});
    const std::size_t from = random.below(text.size() + 1);
    LiteralSearch search(literal, text, no_deadline);
    ASSERT_EQ(search.find_next(from).value_or(std::string::npos), text.find(literal, from))
        << literal << " in " << text;
    ASSERT_EQ(search.count_matches(), (text.size() - replace_all(text, literal, "").size()) / literal.size());
  }
}

TEST(Regex, CountsAcrossChunks) {
  EXPECT_EQ(count("^ab$", repeat_to_size("ab\n", 300000)), 100000U);
  EXPECT_EQ(count("\\b", repeat_to_size("abcdef ", 70000)), 20000U);
  EXPECT_EQ(count("(?s)<.*?>", repeat_to_size("<" + std::string(19998, '\n') + ">", 200000)), 10U);
}

TEST(Regex, BacktrackingDoesNotDecideTheVerdict) {
  const std::string log = repeat_to_size("INFO started, WARN slow\n", 1U << 20U);
  EXPECT_FALSE(matches("(?s)INFO.*WARN.*[QZ]", log));
  EXPECT_FALSE(matches("(?s)INFO.*[QZ]", log));
  EXPECT_TRUE(matches("(?s)INFO.*WARN.*[QZ]|end", log + "end"));
  EXPECT_TRUE(matches("\\AINFO(.|\n)*slow\n\\z", log));
}

TEST(Regex, EveryQuantifierStaysLinear) {
  // Were the states to multiply with the text, these would not end.
  const std::string run(100000, 'a');
  for (const char* repeat :
       {"a*", "a+", "a*?", "a{2,}", ".*", ".+", "[ab]*", "[ab]{1,}", "\\w*", "\\pL*", "[^b]*", "(?i)A*"}) {
    EXPECT_FALSE(matches(std::string(repeat) + repeat + "[QZ]", run)) << repeat;
  }
}

TEST(Regex, ALimitIsNeverTakenForNoMatch) {
  const std::string text = std::string(40, 'a') + "!";
  EXPECT_THROW(count("(a+)+$", text), ResourceLimitError);
  EXPECT_THROW(matches("(a+)+\\1$", text), ResourceLimitError);
}

TEST(Regex, EachMatcherCanBeCancelled) {
  const std::string text = repeat_to_size("INFO started\n", 1U << 20U);
  for (const char* pattern : {"absent", "(?s)INFO.*[QZ]", "(?s)(I).*+\\1"}) {
    int check_count = 0;
    const CancellationCheck deadline = [&check_count] {
      if (++check_count == 20) throw std::domain_error("time");
    };
    EXPECT_THROW(Regex(pattern).locate_match(Subject(text), deadline), std::domain_error) << pattern;
  }
}

TEST(Regex, CapturesGroupsAndRejectsInvalidPatterns) {
  EXPECT_EQ(Regex("job (\\w+) (x)").capture(Subject("a job 7b x"), no_deadline), "7b");
  EXPECT_EQ(Regex("\\d+").capture(Subject("a 12"), no_deadline), "12");
  EXPECT_EQ(Regex("(x)?a").capture(Subject("a"), no_deadline), "");
  EXPECT_TRUE(matches(std::string(20000, 'a'), std::string(20001, 'a')));
  EXPECT_THROW(Regex("("), InputError);
}

}  // namespace
}  // namespace cliscript::text
