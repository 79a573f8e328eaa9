#include "parse/commonmark.h"

#include <cmark.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <format>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/strings.h"
#include "input_errors.h"
#include "parse/document.h"
#include "random_text.h"

namespace cliscript::parse {
namespace {

using namespace std::string_view_literals;

// Blocks in random containers. Some lines lose their prefix, which ends a container or is a lazy
// continuation.
std::string generate_markdown(RandomText& random, bool has_tabs) {
  const std::string_view tab = has_tabs ? "\t" : "    ";
  std::string text;
  for (std::size_t block_count = 1 + random.below(4); block_count > 0; --block_count) {
    std::string prefix;
    for (std::size_t depth = random.below(4); depth > 0; --depth) {
      const std::string marker = random.pick({"> ", ">", "- ", "1. ", " *   ", "10) ", " ", tab});
      text += marker;
      prefix += marker.starts_with('>') || marker == tab ? marker : std::string(marker.size(), ' ');
    }
    text +=
        random.pick({"```a\n", "````\n", "~~~ b\r\n", "```a\n", "text\n", "<!-- c\n", "<div>\n", "---\n"});
    for (std::size_t line_count = random.below(4); line_count > 0; --line_count) {
      text += random.below(8) == 0 ? "" : prefix;
      text += random.text({"x", " ", tab, "> ", "- ", "\0"sv, "\xFF", "[a]", "&amp;", "-->"}, 4);
      text += random.pick({"\n", "\n", "\r\n"});
    }
    text += prefix + random.pick({"````\n", "````\n", "~~~\n", "-->\n", "\n"});
  }
  return text;
}

// The reference: the literal of each code block, from cmark and the unmasked text. NUL stands for U+FFFD.
std::vector<std::string> get_cmark_literals(std::string_view text) {
  const std::unique_ptr<cmark_node, decltype(&cmark_node_free)> root(
      cmark_parse_document(text.data(), text.size(), CMARK_OPT_VALIDATE_UTF8), cmark_node_free);
  const std::unique_ptr<cmark_iter, decltype(&cmark_iter_free)> iterator(cmark_iter_new(root.get()),
                                                                         cmark_iter_free);
  std::vector<std::string> literals;
  while (cmark_iter_next(iterator.get()) != CMARK_EVENT_DONE) {
    cmark_node* node = cmark_iter_get_node(iterator.get());
    if (cmark_node_get_type(node) == CMARK_NODE_CODE_BLOCK)
      literals.push_back(replace_all(cmark_node_get_literal(node), "\xEF\xBF\xBD", "\0"sv));
  }
  return literals;
}

std::vector<std::string> get_code_contents(const std::vector<Block>& blocks) {
  std::vector<std::string> contents;
  for (const auto& block : blocks) {
    if (block.kind != Block::Kind::fenced && block.kind != Block::Kind::indented) continue;
    contents.emplace_back();
    for (const auto& line : block.lines) (contents.back() += line.text) += '\n';
  }
  return contents;
}

void check_line_offsets(std::string_view text, const BlockLine& line) {
  const std::string_view source = text.substr(line.begin, line.end - line.begin);
  ASSERT_EQ(source, split_lines(text).at(line.number - 1));
  ASSERT_EQ(get_line_number(text, line.begin), line.number);
  // Leading spaces may be the rest of a tab, and so are not in the file.
  const std::size_t indent = std::min(line.text.find_first_not_of(' '), line.text.size());
  const std::size_t offset = line.text_begin + indent;
  ASSERT_EQ(text.substr(offset, line.end - offset),
            line.text.substr(indent) + (source.ends_with("\r\n") ? "\r\n" : "\n"));
}

TEST(CommonMark, LocatedLinesAgreeWithTheLiteralsOfCmark) {
  RandomText random(1);
  std::size_t compared_count = 0;
  for (int iteration = 0; iteration < 3000; ++iteration) {
    const bool has_tabs = random.coin();
    const std::string text = generate_markdown(random, has_tabs);
    SCOPED_TRACE(text);
    const std::vector<Block> blocks = find_blocks(text);
    auto actual = get_code_contents(blocks);
    for (auto& content : actual) std::ranges::replace(content, '\xFF', '\0');
    compared_count += actual.size();
    auto expected = get_cmark_literals(text);
    // cmark measures a fence's indent in bytes, so with tabs it can keep more blanks than CommonMark
    // specifies.
    for (auto* contents : {&actual, &expected}) {
      for (auto& content : *contents)
        std::erase_if(content, [&](char c) { return has_tabs && (c == ' ' || c == '\t'); });
    }
    ASSERT_EQ(actual, expected);
    for (const auto& block : blocks) {
      for (const auto& line : block.lines) ASSERT_NO_FATAL_FAILURE(check_line_offsets(text, line));
    }
  }
  EXPECT_GT(compared_count, 1500U);
}

TEST(CommonMark, AnEditWithTheDerivedPrefixReparsesToTheNewText) {
  RandomText random(2);
  int edit_count = 0;
  for (int iteration = 0; iteration < 3000; ++iteration) {
    const std::string text = generate_markdown(random, random.coin());
    std::vector<Block> blocks = find_blocks(text);
    for (auto& block : blocks) {
      if (block.kind != Block::Kind::fenced) continue;
      const std::string content =
          random.text({"x", " ", "\t", "\n", "> ", "- ", "\0"sv, "\xFF", "\rx"}, 6) + "\n";
      const LineContext context{.prefix = block.prefix,
                                .describe_conflict = [](std::string_view) { return ""; }};
      const Span span{.begin = block.lines.empty() ? block.end : block.lines.front().begin,
                      .end = block.end,
                      .context = &context};
      Document document("a.txtar", "\n");
      document.text = text;
      const std::string edited = document.apply_edits({{.span = span, .text = content}});
      const std::vector<BlockLine> old_lines =
          std::exchange(block.lines, {{.text = std::string(strip_newline(content))}});
      ASSERT_EQ(get_code_contents(find_blocks(edited)), get_code_contents(blocks)) << text << "edited:\n"
                                                                                   << edited;
      block.lines = old_lines;
      ++edit_count;
    }
  }
  EXPECT_GT(edit_count, 1000);
}

TEST(CommonMark, NestingPastTheLimitIsAnError) {
  const auto find_nested_blocks = [](std::string_view marker, std::string_view indent, int depth) {
    std::string opening;
    std::string prefix;
    for (int level = 0; level < depth; ++level) {
      opening += marker;
      prefix += indent;
    }
    return find_blocks(std::format("\n{0}```console\n{1}$ false\n{1}```\n", opening, prefix));
  };
  for (const auto& [marker, indent] : {std::pair("> ", "> "), std::pair("- ", "  ")}) {
    EXPECT_EQ(get_code_contents(find_nested_blocks(marker, indent, 100)),
              std::vector<std::string>{"$ false\n"});
    for (const int depth : {101, 100'000})
      EXPECT_TRUE(
          throws_input_error([&] { find_nested_blocks(marker, indent, depth); }, "over the limit of 100", 2));
  }
}

TEST(CommonMark, ContentThatResemblesDeepNestingIsPreserved) {
  const std::string content = std::string(5000, '>') + "\n";
  EXPECT_EQ(get_code_contents(find_blocks(std::format("```\n{}```\n", content))), std::vector{content});
}

}  // namespace
}  // namespace cliscript::parse
