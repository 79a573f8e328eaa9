#pragma once

// Block structure of a Markdown file. cmark parses it; this module adds the file offsets that updates need.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace cliscript::parse {

struct BlockLine {
  std::size_t number = 0;
  std::size_t begin = 0;  // File offset of the line, including its container prefix.
  std::size_t end = 0;    // File offset after its newline.
  std::size_t text_begin = 0;
  std::string text{};  // Excludes the prefix and the line ending.
};

struct Block {
  // `prose` has the non-blank lines between the other kinds, including closing fences.
  enum class Kind { fenced, indented, comment, html, prose };
  Kind kind = Kind::fenced;
  std::size_t line = 0;
  std::string fence{};   // The opening backticks or tildes.
  std::string info{};    // The rest of the opening line, with escapes and entities left undecoded.
  std::string prefix{};  // Container prefix for a new line of the block.
  std::vector<BlockLine> lines{};
  std::size_t end = 0;  // File offset of the end of the content.
  bool reaches_end_of_file = false;
  bool has_closing_fence = false;  // False if the end of its container or of the file closes the block.
};

// With `lenient`, only comments start an HTML block, and a list item with any number interrupts a paragraph.
enum class BlockRules { strict, lenient };

// Skips YAML front matter. `text` must end with a newline. Throws InputError for more than 100 nested block
// quotes and list items.
std::vector<Block> find_blocks(std::string_view text, BlockRules rules = BlockRules::strict);
// Returns `line` without its indent and the markers of block quotes and list items.
std::string_view strip_container_markers(std::string_view line);
bool starts_with_fence(std::string_view text);
// Whether `line`, as content, would close the block that `fence` opened.
bool closes_fence(std::string_view line, std::string_view fence);

}  // namespace cliscript::parse
