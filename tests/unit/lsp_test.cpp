#include <gtest/gtest.h>

#include <stdexcept>

#include "base/strings.h"
#include "lsp/positions.h"
#include "lsp/uri.h"
#include "lsp_session.h"
#include "os/paths.h"
#include "os/system.h"
#include "random_text.h"

namespace cliscript::lsp {
namespace {

constexpr const char* kScriptUri = "file:///project/a.txtar";

std::string format_range(const Json& range) {
  const auto format_position = [&range](const char* key) {
    return std::format("{}:{}", range.at(key).at("line").dump(), range.at(key).at("character").dump());
  };
  return std::format("{}-{}", format_position("start"), format_position("end"));
}

std::string get_diagnostic_range(const std::string& uri, const std::string& text,
                                 const std::vector<std::string>& encodings = {}) {
  ClientSession session;
  session.send_request("initialize", {{"capabilities", {{"general", {{"positionEncodings", encodings}}}}}});
  session.open_document(uri, text);
  return format_range(session.run_session().at(1).at("params").at("diagnostics").at(0).at("range"));
}

TEST(LspPositions, CountInTheNegotiatedEncoding) {
  // U+00E9 and U+1F600 precede the invalid pattern.
  const std::string text = "capture X \xC3\xA9\xF0\x9F\x98\x80 (\n";
  EXPECT_EQ(get_diagnostic_range(kScriptUri, text), "0:14-0:15");
  EXPECT_EQ(get_diagnostic_range(kScriptUri, text, {"utf-7", "utf-8", "utf-16"}), "0:17-0:18");
  EXPECT_EQ(get_diagnostic_range(kScriptUri, text, {"utf-32"}), "0:13-0:14");
}

TEST(LspPositions, AccountForLineEndingsAndByteOrderMark) {
  EXPECT_EQ(get_diagnostic_range(kScriptUri, "\xEF\xBB\xBFstdout (\r\n"), "0:8-0:9");
  EXPECT_EQ(get_diagnostic_range(kScriptUri, "\xEF\xBB\xBF# a\r\n\r\nstdout ("), "2:7-2:8");
  EXPECT_EQ(get_diagnostic_range(kScriptUri, "# a\r# b\n\r\nstdout (\r\n"), "3:7-3:8");
  EXPECT_EQ(get_diagnostic_range("file:///a.test.md", "> - ```cliscript\r\n>   stdout (\r\n>   ```\r\n"),
            "1:11-1:12");
}

// The reference tracks the position while it generates the text, a character at a time.
TEST(LspPositions, AgreeWithGeneratedCharacters) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    RandomText random(seed);
    const auto encoding = static_cast<PositionEncoding>(random.below(3));
    std::string text;
    std::vector<std::pair<std::size_t, Position>> boundaries{{0, Position()}};
    for (int count = 0; count < 20; ++count) {
      const std::string part =
          random.pick({"a", "\xC3\xA9", "\xE2\x82\xAC", "\xF0\x9F\x98\x80", "\n", "\r\n", "\r"});
      if (part == "\n" && text.ends_with('\r')) continue;
      Position position = boundaries.back().second;
      const std::size_t wide_unit_count = encoding == PositionEncoding::utf16 && part.size() == 4 ? 2 : 1;
      position.character += encoding == PositionEncoding::utf8 ? part.size() : wide_unit_count;
      if (part.find_first_of("\r\n") == 0) position = {.line = position.line + 1};
      boundaries.emplace_back((text += part).size(), position);
    }
    PositionMap map(text, encoding);
    for (int count = 0; count < 40; ++count) {
      const auto& [offset, position] = boundaries[random.below(boundaries.size())];
      ASSERT_EQ(map.get_position(offset), position) << "seed " << seed;
      ASSERT_EQ(map.get_offset(position), offset) << "seed " << seed;
    }
  }
}

TEST(LspPositions, ClampToCharactersAndLines) {
  const PositionMap map("a\xF0\x9F\x98\x80\r\nb", PositionEncoding::utf16);
  EXPECT_EQ(map.get_offset({.line = 0, .character = 2}), 1U);
  EXPECT_EQ(map.get_offset({.line = 0, .character = 99}), 5U);
  EXPECT_EQ(map.get_offset({.line = 99, .character = 0}), 8U);
}

TEST(LspUri, EscapesRoundTrip) {
  const std::string path = os::make_absolute(os::get_current_directory(), "a b#%\xC3\xA9.txtar");
  const std::string uri = format_file_uri(path);
  EXPECT_TRUE(uri.starts_with("file:///") && uri.ends_with("/a%20b%23%25%C3%A9.txtar")) << uri;
  EXPECT_EQ(parse_file_uri(uri), path);
  EXPECT_EQ(parse_file_uri(replace_all(uri, "%C3%A9", "%c3%a9")), path);
  EXPECT_EQ(parse_file_uri(replace_all(uri, "file://", "file://localhost")), path);
  EXPECT_EQ(parse_file_uri(replace_all(uri, "file://", "file:")), path);
  for (const char* invalid :
       {"untitled:1", "file:a", "file:///a%", "file:///a%4", "file:///%zz", "file:///a%00b"})
    EXPECT_EQ(parse_file_uri(invalid), std::nullopt) << invalid;
}

TEST(LspServer, FollowsTheLifecycle) {
  ClientSession session;
  for (const char* method : {"shutdown", "initialize", "initialize", "unknown", "shutdown", "unknown"})
    session.send_request(method);
  session.send_notification("exit");
  session.send_request("after exit");
  std::vector<int> codes;
  for (const auto& message : session.run_session(1))
    codes.push_back(message.value("/error/code"_json_pointer, 0));
  EXPECT_EQ(codes, (std::vector{-32002, 0, -32600, -32601, 0, -32600}));
  EXPECT_TRUE(session.was_shut_down);

  session.input.clear();
  session.send_notification("exit");
  EXPECT_TRUE(session.run_session().empty());
  EXPECT_FALSE(session.was_shut_down);
}

TEST(LspServer, AnswersAfterMalformedMessages) {
  const std::string nested = std::string(100'000, '[') + std::string(100'000, ']');
  const std::vector<std::pair<std::string, int>> cases{
      {frame_message("{"), -32700},
      {frame_message("\"\xFF\""), -32700},
      {"Content-Length: 1\r\n\r\n{\"too\":\"long\"}", -32700},
      {"Content-Length: -1\r\n\r\n{}" + frame_message("7"), -32600},
      {frame_message(nested), -32600},
      {frame_message(std::format(R"({{"id":{},"method":"shutdown"}})", nested)), -32600},
      {frame_message(std::format(R"({{"id":1,"method":"textDocument/hover","params":{}}})", nested)), -32602},
      {frame_message(R"({"id":1,"method":"textDocument/hover","params":{"textDocument":{"uri":"a"}}})"),
       -32602}};
  for (const auto& [bytes, expected_code] : cases) {
    ClientSession session;
    session.send_request("initialize");
    session.input += bytes;
    session.send_request("shutdown");
    const std::vector<Json> messages = session.run_session();
    ASSERT_EQ(messages.size(), 3U) << bytes.substr(0, 80);
    EXPECT_EQ(messages[1].at("error").at("code"), expected_code) << bytes.substr(0, 80);
    EXPECT_TRUE(session.was_shut_down);
  }
}

TEST(LspServer, PublishesDiagnosticsForEachVersion) {
  ClientSession session;
  session.send_request("initialize");
  session.open_document("untitled:1", "cd\n");
  session.send_notification(
      "textDocument/didChange",
      Json::parse(
          R"({"textDocument":{"uri":"untitled:1","version":2},"contentChanges":[{"text":"cd a b"}]})"));
  session.send_notification("textDocument/didClose", {{"textDocument", {{"uri", "untitled:1"}}}});
  const std::vector<Json> messages = session.run_session();
  ASSERT_EQ(messages.size(), 4U);
  EXPECT_EQ(messages[1].at("/params/diagnostics/0/message"_json_pointer),
            "too few arguments for cd\nusage: cd DIR");
  EXPECT_EQ(messages[2].at("/params/diagnostics/0/message"_json_pointer),
            "too many arguments for cd\nusage: cd DIR");
  EXPECT_EQ(messages[2].at("/params/version"_json_pointer), 2);
  EXPECT_EQ(messages[3].at("/params/diagnostics"_json_pointer), Json::array());
}

TEST(LspServer, ShowsBuildDirectoryErrorOnceAndOnlyForTests) {
  ClientSession session;
  session.options.find_settings = [](const std::string& /*path*/) -> std::vector<engine::Settings> {
    throw std::runtime_error("not configured");
  };
  session.send_request("initialize");
  session.open_document("file:///project/README.md", "# Title\n");
  EXPECT_EQ(session.run_session().size(), 2U);
  session.open_document(kScriptUri, "tool\n");
  session.open_document(kScriptUri, "tool\n");
  const std::vector<Json> messages = session.run_session();
  ASSERT_EQ(messages.size(), 5U);
  EXPECT_EQ(messages[2].at("/params/message"_json_pointer), "cliscript: not configured");
  EXPECT_EQ(messages[4].at("/params/diagnostics"_json_pointer), Json::array());
}

TEST(LspServer, PublishesTheDiagnosticsOfEachCallOnce) {
  ClientSession session;
  std::vector<engine::Settings> call_settings(2, session.options.default_settings);
  call_settings.front().conditions["fast"] = true;
  session.options.find_settings = [&](const std::string& /*path*/) { return call_settings; };
  session.send_request("initialize");
  session.open_document(kScriptUri, "cd\n[fast] cd a\n");
  const Json diagnostics = session.run_session().at(1).at("params").at("diagnostics");
  ASSERT_EQ(diagnostics.size(), 2U);
  EXPECT_EQ(format_range(diagnostics[0].at("range")), "0:0-0:2");
  EXPECT_TRUE(diagnostics[1].at("message").get<std::string>().contains("unknown condition")) << diagnostics;
}

TEST(LspServer, EncodesTokensRelativeToThePreviousOne) {
  ClientSession session;
  session.send_request("initialize");
  session.open_document(kScriptUri, "echo \xF0\x9F\x98\x80 $A\n\n  cd a\n");
  session.request_feature("semanticTokens/full", kScriptUri);
  const std::vector<Json> messages = session.run_session();
  const Json& types =
      messages[0].at("/result/capabilities/semanticTokensProvider/legend/tokenTypes"_json_pointer);
  EXPECT_EQ(types.at(3), "keyword");
  EXPECT_EQ(types.at(6), "variable");
  EXPECT_EQ(messages[2].at("result").at("data").dump(), "[0,0,4,3,0,0,8,2,6,0,2,2,2,3,0]");
}

TEST(LspServer, AnswersForRandomDocuments) {
  for (unsigned seed = 0; seed < 400; ++seed) {
    RandomText random(seed);
    const std::string lines = random.text({"\n",
                                           "\n",
                                           "\r\n",
                                           "\r",
                                           " ",
                                           " ",
                                           "\t",
                                           "\n$ ",
                                           "\n> ",
                                           "\\\n",
                                           "exec ",
                                           "await ",
                                           "foreach A=1 ",
                                           "cmp ",
                                           "echo ",
                                           "cd ",
                                           "stdout ",
                                           "-count=",
                                           "-",
                                           "[",
                                           "]",
                                           "||",
                                           "! ",
                                           "'",
                                           "\"",
                                           "$A",
                                           "${",
                                           "}",
                                           "A=",
                                           " | ",
                                           " > ",
                                           " && ",
                                           "&",
                                           "#",
                                           "a",
                                           "\xC3\xA9",
                                           "\xF0\x9F\x98\x80",
                                           "\xEF\xBB\xBF",
                                           "\n-- a --\n",
                                           "# cliscript: table=a\n",
                                           "# cliscript: serial\n",
                                           "\n```\n"},
                                          24);
    const std::string prefix = random.pick({"", "> ", ">\t"});
    const std::string opening = random.pick({"```console\n$ ", "```cliscript\n", "<!-- cliscript "});
    const std::string block =
        std::format("{}{}\n{}", opening, lines, opening.starts_with('<') ? "-->" : "```");
    const std::string markdown = replace_all("\n" + block, "\n", "\n" + prefix).substr(1);
    ASSERT_EQ(find_invalid_answer(kScriptUri, lines, random.below(3), random.below(12)), "") << lines;
    ASSERT_EQ(find_invalid_answer("file:///project/a.test.md", markdown, random.below(4), random.below(12)),
              "")
        << markdown;
  }
}

TEST(LspServer, AnswersAfterRandomlyCorruptedMessages) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    RandomText random(seed);
    ClientSession session;
    session.send_request("initialize");
    session.open_document(kScriptUri, "cd a\n");
    Json leaves =
        Json::parse(
            R"({"id":1,"params":{"textDocument":{"uri":"file:///project/a.txtar","text":"a","version":1},"position":{"line":0,"character":1},"contentChanges":[{"text":"b"}]}})")
            .flatten();
    leaves["/method"] =
        "textDocument/" + random.pick({"completion", "hover", "didOpen", "didChange", "didClose"});
    if (random.coin()) leaves.erase("/id");
    *std::next(leaves.begin(), static_cast<std::ptrdiff_t>(random.below(leaves.size()))) =
        Json::parse(random.pick({"null", "-1", "1e300", "18446744073709551615", "true", "\"\""}));
    std::string body = leaves.unflatten().dump();
    if (random.below(4) == 0) body.insert(random.below(body.size()), random.bytes(3));
    session.input += frame_message(body);
    session.send_request("shutdown");
    ASSERT_EQ(session.run_session().back().dump(), R"({"id":"shutdown","jsonrpc":"2.0","result":null})")
        << body;
  }
}

}  // namespace
}  // namespace cliscript::lsp
