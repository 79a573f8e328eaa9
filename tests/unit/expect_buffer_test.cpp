#include "process/expect_buffer.h"

#include <gtest/gtest.h>

#include "base/strings.h"
#include "random_text.h"
#include "text/utf8.h"

namespace cliscript::process {
namespace {

constexpr os::InputState kEchoing{.is_open = true, .terminal_echoes = true};
constexpr os::InputState kRaw{.is_open = true, .terminal_is_raw = true};

class BufferFixture {
 public:
  explicit BufferFixture(bool is_terminal = false, bool crlf_as_lf = false)
      : buffer(stream_, is_terminal, crlf_as_lf) {}

  void set_pattern(const std::string& pattern) {
    pattern_.emplace(pattern);
    buffer.begin_search();
  }

  // Appends `bytes` one at a time, and returns the text that the first match consumed.
  std::optional<std::string> feed_bytes(std::string_view bytes, bool closes_stream = false) {
    auto found = search(false);
    for (const char& byte : bytes) {
      stream_->append({&byte, 1});
      if (!found) found = search(false);
    }
    return found || !closes_stream ? found : search(true);
  }

 private:
  std::optional<std::string> search(bool is_closed) {
    const auto found = pattern_ ? buffer.search(*pattern_, is_closed, true, [] {}) : std::nullopt;
    if (!found) return std::nullopt;
    groups = found->named_groups;
    text_with_echo = found->text_with_echo ? found->text_with_echo->view() : "";
    return std::string(found->consumed_text->view());
  }

  std::shared_ptr<os::Bytes> stream_ = std::make_shared<os::Bytes>();
  std::optional<text::Regex> pattern_;

 public:
  ExpectBuffer buffer;
  std::vector<std::pair<std::string, std::string>> groups;
  std::string text_with_echo;
};

TEST(ExpectBuffer, EachMatchConsumesTheTextUpToItsEnd) {
  BufferFixture fixture;
  fixture.set_pattern("id (?<ID>\\d+);");
  EXPECT_EQ(fixture.feed_bytes("hello, id 12; id 345; bye"), "hello, id 12;");
  fixture.set_pattern("id (?<ID>\\d+);");
  EXPECT_EQ(fixture.feed_bytes(""), " id 345;");
  EXPECT_EQ(fixture.groups, (decltype(fixture.groups){{"ID", "345"}}));
  fixture.set_pattern("id");
  EXPECT_FALSE(fixture.feed_bytes("", true));
  EXPECT_EQ(fixture.buffer.get_unmatched_text(), " bye");
}

TEST(ExpectBuffer, ACharacterMaySpanChunks) {
  BufferFixture fixture;
  fixture.set_pattern("a.");
  EXPECT_EQ(fixture.feed_bytes("a日"), "a日");
  fixture.set_pattern(".");
  EXPECT_FALSE(fixture.feed_bytes("\xE6"));
  EXPECT_EQ(fixture.feed_bytes("", true), "\xEF\xBF\xBD");
}

TEST(ExpectBuffer, ACrlfMaySpanChunks) {
  BufferFixture fixture(false, true);
  fixture.set_pattern("a\\s");
  EXPECT_EQ(fixture.feed_bytes("x\rya\r\n"), "x\rya\n");
}

TEST(ExpectBuffer, TheEchoIsNeverTheReply) {
  BufferFixture fixture(true);
  fixture.buffer.record_input("print 42\r", kEchoing);
  fixture.set_pattern("42");
  EXPECT_FALSE(fixture.feed_bytes("print 42\r\n"));
  EXPECT_EQ(fixture.feed_bytes("42\r\n"), "42");
}

TEST(ExpectBuffer, AReplyStartsALineEvenIfThePromptWasNotAwaited) {
  BufferFixture fixture(true);
  fixture.feed_bytes("> ");
  fixture.buffer.record_input("ask\r", kEchoing);
  fixture.set_pattern("^42");
  EXPECT_EQ(fixture.feed_bytes("ask\r\n42"), "> \r\n42");
}

TEST(ExpectBuffer, APromptThatIsMatchedLateLeavesNoEmptyLine) {
  BufferFixture fixture(true);
  for (int round = 0; round < 3; ++round) {
    fixture.set_pattern("never");
    fixture.buffer.record_input("ask\r", kEchoing);
    fixture.feed_bytes("> ask\r\n42\r\n");
    fixture.set_pattern("> ");
    EXPECT_EQ(fixture.feed_bytes(""), "> ");
    fixture.set_pattern("\\n");
    EXPECT_EQ(fixture.feed_bytes(""), "42\r\n");
  }
}

TEST(ExpectBuffer, ALineTypedInSeveralCallsIsOneEcho) {
  for (const auto& state : {kEchoing, kRaw}) {
    BufferFixture fixture(true);
    fixture.buffer.record_input("print ", state);
    fixture.feed_bytes("print ");
    fixture.buffer.record_input("42", state);
    fixture.buffer.record_input("\r", state);
    fixture.set_pattern("42");
    EXPECT_EQ(fixture.feed_bytes("42\r\nit is 42"), "it is 42");
  }
}

TEST(ExpectBuffer, AReplyThatStartsLikeTheSentLineIsSeenOnceTheEchoHasPassed) {
  BufferFixture fixture(true);
  fixture.buffer.record_input("name\r", kEchoing);
  fixture.set_pattern("^na");
  EXPECT_EQ(fixture.feed_bytes("name\r\nna"), "na");
}

TEST(ExpectBuffer, TheEchoIsKeptForNegativeChecks) {
  BufferFixture fixture(true);
  fixture.buffer.record_input("secret\r", kEchoing);
  fixture.set_pattern("Password: ");
  fixture.feed_bytes("Password: secret\r\n");
  EXPECT_EQ(fixture.text_with_echo, "");
  fixture.buffer.record_input("again\r", kEchoing);
  fixture.set_pattern("done");
  EXPECT_EQ(fixture.feed_bytes("Repeat: again\r\ndone"), "Repeat: \r\ndone");
  EXPECT_EQ(fixture.text_with_echo, "secret\r\nRepeat: again\r\ndone");
}

TEST(ExpectBuffer, CaretMatchesAtALineStartOrASendButNotAfterAMatch) {
  BufferFixture fixture;
  fixture.set_pattern("not ");
  fixture.feed_bytes("not ready> ");
  fixture.set_pattern("^ready");
  EXPECT_FALSE(fixture.feed_bytes(""));
  fixture.buffer.record_send_offset();
  fixture.set_pattern(R"(\Alen|(?<! )len[^x])");
  EXPECT_FALSE(fixture.feed_bytes("len "));
  fixture.set_pattern("(?<! )len[^x]");
  EXPECT_FALSE(fixture.feed_bytes(""));
  fixture.set_pattern("^len (?<N>\\d)");
  EXPECT_EQ(fixture.feed_bytes("3!"), "ready> len 3");
  fixture.set_pattern("\\A!");
  EXPECT_EQ(fixture.feed_bytes(""), "!");
}

TEST(ExpectBuffer, DollarAndAFinalWordBoundaryWaitForTheNextCharacter) {
  for (const char* pattern : {"\\d$", "\\d\\b"}) {
    BufferFixture fixture;
    fixture.set_pattern(pattern);
    EXPECT_EQ(fixture.feed_bytes("100\n"), "100");
    fixture.set_pattern(pattern);
    EXPECT_FALSE(fixture.feed_bytes("2"));
    EXPECT_EQ(fixture.feed_bytes("", true), "\n2");
  }
  BufferFixture fixture;
  fixture.set_pattern("> \\z");
  EXPECT_EQ(fixture.feed_bytes("> "), "> ");
}

TEST(ExpectBuffer, ADeferredSearchRunsOnTheFinalAttempt) {
  const auto stream = std::make_shared<os::Bytes>("begin" + std::string(200000, '\n'));
  ExpectBuffer buffer(stream, false, false);
  text::Regex pattern("(?s)begin.*end");
  EXPECT_FALSE(buffer.search(pattern, false, false, [] {}));
  stream->append("end");
  EXPECT_TRUE(buffer.search(pattern, false, true, [] {}));
  EXPECT_EQ(buffer.get_unmatched_text(), "");
}

// Reference: decodes the entire `stream` again. An open stream withholds an incomplete character or CRLF.
std::string decode_whole_stream(std::string_view stream, bool is_closed, bool crlf_as_lf) {
  if (!is_closed && crlf_as_lf && stream.ends_with('\r')) {
    stream.remove_suffix(1);
  } else if (!is_closed) {
    stream = stream.substr(0, text::get_complete_length(stream));
  }
  const std::string valid = text::replace_invalid_utf8(stream);
  return crlf_as_lf ? replace_all(valid, "\r\n", "\n") : valid;
}

text::Regex make_random_pattern(RandomText& random) {
  std::string pattern = random.pick({"", "", "(?s)", "^", "\\b", "\\A", "(?<=a)", "(?<!日)"});
  pattern += random.pick({"a", "é", "日", ".", "\\n"});
  pattern += random.text(
      {"a", "b", "é+", ".*", ".*?", "\\s", "(ab|日)", "[^a]{2}", "\\b", "$", "(?=b)", "(?!a)"}, 3);
  return text::Regex(pattern);
}

TEST(ExpectBuffer, IncrementalSearchEqualsASearchOfTheWholeInput) {
  RandomText random(5);
  int match_count = 0;
  for (int round = 0; round < 1500; ++round) {
    const std::string input =
        random.text({"a", "a", "b", " ", "é", "日", "😀", "\r", "\n", "\r\n", "\xFF", "\xE6\x97"}, 30);
    const bool crlf_as_lf = random.coin();
    const auto stream = std::make_shared<os::Bytes>();
    ExpectBuffer buffer(stream, random.coin(), crlf_as_lf);
    text::Regex pattern = make_random_pattern(random);
    std::size_t consumed_size = 0;
    for (bool is_closed = false; !is_closed;) {
      is_closed = stream->size() == input.size();
      stream->append(input.substr(stream->size(), random.below(6)));
      const std::string decoded = decode_whole_stream(stream->view(), is_closed, crlf_as_lf);
      const std::string unmatched = decoded.substr(consumed_size);
      text::Subject subject(unmatched);
      subject.edges = {.starts_line = consumed_size == 0 || decoded[consumed_size - 1] == '\n',
                       .ends_line = is_closed};
      std::size_t offset = 0;
      auto expected = pattern.find(subject, offset, [] {});
      if (expected && expected->end == unmatched.size() && !is_closed &&
          pattern.get_source().ends_with("\\b"))
        expected.reset();
      const auto actual = buffer.search(pattern, is_closed, true, [] {});
      const std::size_t match_end = expected ? expected->end : 0;
      ASSERT_EQ(actual ? actual->consumed_text->view() : "", unmatched.substr(0, match_end))
          << "round " << round << ": " << testing::PrintToString(unmatched);
      ASSERT_EQ(buffer.get_unmatched_text(), unmatched.substr(match_end)) << "round " << round;
      if (!expected) continue;
      ++match_count;
      consumed_size += match_end;
      buffer.begin_search();
    }
  }
  EXPECT_GT(match_count, 500);
}

}  // namespace
}  // namespace cliscript::process
