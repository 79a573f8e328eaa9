#include "parse/commonmark.h"

#include <cmark.h>

#include <algorithm>
#include <format>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "base/errors.h"
#include "base/strings.h"

namespace cliscript::parse {
namespace {

constexpr std::size_t kTabStop = 4;
constexpr std::size_t kCodeIndent = 4;
constexpr std::size_t kMaxNestingDepth = 100;
// Wider than the prefix of kMaxNestingDepth containers. It bounds cmark's work for each line.
constexpr std::size_t kMaxPrefixWidth = 2000;
// cmark compares fence lengths only up to this value.
constexpr std::size_t kMaxFenceLength = 255;
// A byte with no meaning in CommonMark.
constexpr char kMaskByte = '%';

std::size_t count_leading_spaces(std::string_view line) {
  return std::min(line.find_first_not_of(' '), line.size());
}

std::string_view strip_line_ending(std::string_view line) {
  line = strip_newline(line);
  return line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0));
}

// Gives each list marker of the last line of `masked`, which starts at `begin`, the number 1 in the same
// width.
void reset_item_numbers(std::string& masked, std::size_t begin) {
  const std::size_t end =
      masked.size() - strip_container_markers(std::string_view(masked).substr(begin)).size();
  for (std::size_t index = begin; index + 1 < end; ++index) {
    if (masked[index] >= '0' && masked[index] <= '9')
      masked[index] = masked[index + 1] == '.' || masked[index + 1] == ')' ? '1' : '0';
  }
}

// Appends the form of `line` that cmark parses, in which each byte is one column. Tabs are expanded, since
// cmark measures a fence's indent in bytes. The mask replaces the bytes that cmark would rewrite or split
// lines at, and links and entities, which do not affect blocks and can take quadratic time.
void append_masked_line(std::string_view line, BlockRules rules, std::string& masked) {
  const std::size_t begin = masked.size();
  for (std::size_t index = 0; index < line.size(); ++index) {
    const char c = line[index];
    const bool is_masked =
        c == '\0' || c == '\r' || c == '[' || c == '&' || static_cast<unsigned char>(c) >= 0x80 ||
        (c == '<' && rules == BlockRules::lenient && !line.substr(index).starts_with("<!--"));
    if (c == '\t') {
      masked.append(kTabStop - ((masked.size() - begin) % kTabStop), ' ');
    } else {
      masked += is_masked ? kMaskByte : c;
    }
  }
  if (rules == BlockRules::lenient) reset_item_numbers(masked, begin);
  const std::string_view appended = std::string_view(masked).substr(begin);
  if (appended.size() > kMaxPrefixWidth && appended.find_first_not_of(" >-+*0123456789.)") > kMaxPrefixWidth)
    masked[begin + kMaxPrefixWidth] = kMaskByte;
  masked += '\n';
}

// Converts the text before an opening fence to the prefix that continues the same containers.
std::string make_continuation_prefix(std::string_view opening) {
  std::string prefix;
  for (std::size_t column = 0; column < opening.size(); ++column) {
    prefix += opening[column] == '>' ? '>' : ' ';
    // The optional space after '>' would otherwise be taken from the content.
    if (opening[column] == '>' && !opening.substr(column + 1).starts_with(' ')) prefix += ' ';
  }
  return prefix;
}

// Whether the YAML `line` ends with the header of a block scalar, as in "key: |" or "- >-".
bool starts_block_scalar(std::string_view line) {
  line = trim(line.substr(0, line.find(" #")));
  line = line.substr(0, line.find_last_not_of("+-123456789") + 1);
  // A row of a Markdown table also ends with '|'.
  if (line.starts_with('|') || (!line.ends_with(" |") && !line.ends_with(" >"))) return false;
  const std::string_view key = trim(line.substr(0, line.size() - 1));
  return key.ends_with(':') || key == "-";
}

// Returns the length of the YAML front matter, or 0. A leading "---" may also be a thematic break, so the
// lines are Markdown if they have a fence or a comment outside a block scalar.
std::size_t count_front_matter_lines(const Lines& lines) {
  if (lines.size() < 2 || trim(strip_line_ending(lines[0])) != "---" ||
      trim(strip_line_ending(lines[1])).empty())
    return 0;
  std::optional<std::size_t> scalar_header_indent;
  for (std::size_t index = 1; index < lines.size(); ++index) {
    const std::string_view line = strip_line_ending(lines[index]);
    const std::size_t indent = count_leading_spaces(line);
    if (trim(line).empty() || (scalar_header_indent && indent > *scalar_header_indent)) continue;
    if (indent == 0 && (trim(line) == "---" || trim(line) == "...")) return index + 1;
    if (starts_with_fence(strip_container_markers(line)) || line.contains("<!--")) break;
    scalar_header_indent = starts_block_scalar(line) ? std::optional(indent) : std::nullopt;
  }
  return 0;
}

class BlockCollector {
 public:
  BlockCollector(std::string_view text, BlockRules rules) : text_(text), lines_(split_lines(text)) {
    masked_.reserve(text.size());
    masked_.append(count_front_matter_lines(lines_), '\n');
    for (const auto line : std::span(lines_).subspan(masked_.size()))
      append_masked_line(strip_line_ending(line), rules, masked_);
    masked_lines_ = split_lines(masked_);
  }

  std::vector<Block> collect_blocks() {
    const std::unique_ptr<cmark_node, decltype(&cmark_node_free)> root(
        cmark_parse_document(masked_.data(), masked_.size(), CMARK_OPT_DEFAULT), cmark_node_free);
    visit_children(root.get(), 0);
    add_prose_before(lines_.size());
    return std::move(blocks_);
  }

 private:
  void visit_children(cmark_node* parent, std::size_t depth) {
    if (depth > kMaxNestingDepth) {
      throw InputError(
          std::format("block quotes and lists are nested over the limit of {}", kMaxNestingDepth),
          static_cast<std::size_t>(cmark_node_get_start_line(parent)));
    }
    for (cmark_node* node = cmark_node_first_child(parent); node != nullptr; node = cmark_node_next(node)) {
      const cmark_node_type type = cmark_node_get_type(node);
      if (type == CMARK_NODE_CODE_BLOCK || type == CMARK_NODE_HTML_BLOCK) add_block(node);
      if (type == CMARK_NODE_LIST) visit_children(node, depth);
      if (type == CMARK_NODE_ITEM || type == CMARK_NODE_BLOCK_QUOTE) visit_children(node, depth + 1);
    }
  }

  // The line at `index` without its first `column_count` columns. The rest of a split tab becomes spaces.
  [[nodiscard]] BlockLine locate_line(std::size_t index, std::size_t column_count) const {
    const auto begin = static_cast<std::size_t>(lines_.at(index).data() - text_.data());
    const std::string_view line = strip_line_ending(lines_[index]);
    std::size_t column = 0;
    std::size_t offset = 0;
    for (; column < column_count; ++offset)
      column += line.at(offset) == '\t' ? kTabStop - (column % kTabStop) : 1;
    return {.number = index + 1,
            .begin = begin,
            .end = begin + lines_[index].size(),
            .text_begin = begin + offset - (column - column_count),
            .text = std::string(column - column_count, ' ').append(line.substr(offset))};
  }

  void add_prose_before(std::size_t end_index) {
    Block prose{.kind = Block::Kind::prose, .line = next_index_ + 1};
    for (; next_index_ < end_index; ++next_index_) {
      const std::size_t column = strip_newline(masked_lines_[next_index_]).find_first_not_of(" >");
      if (column != std::string_view::npos) prose.lines.push_back(locate_line(next_index_, column));
    }
    if (prose.lines.empty()) return;
    // A fence that does not close the previous block would have opened a block, and would not be prose.
    if (!blocks_.empty() && blocks_.back().kind == Block::Kind::fenced) {
      const BlockLine& first = prose.lines.front();
      blocks_.back().has_closing_fence =
          first.number == prose.line && closes_fence(first.text, blocks_.back().fence);
    }
    blocks_.push_back(std::move(prose));
  }

  // cmark has no accessor for whether a code block is fenced. The literal of an indented one starts with its
  // opening line, and a fenced one cannot contain a copy of a fence without an info string.
  static Block::Kind classify_block(cmark_node* node, std::string_view opening, std::string_view literal) {
    if (cmark_node_get_type(node) == CMARK_NODE_HTML_BLOCK)
      return opening.starts_with("<!--") ? Block::Kind::comment : Block::Kind::html;
    const bool has_info = *cmark_node_get_fence_info(node) != '\0';
    return has_info || !literal.starts_with(opening) ? Block::Kind::fenced : Block::Kind::indented;
  }

  void add_block(cmark_node* node) {
    const auto index = static_cast<std::size_t>(cmark_node_get_start_line(node)) - 1;
    const auto column = static_cast<std::size_t>(cmark_node_get_start_column(node)) - 1;
    add_prose_before(index);
    std::string_view literal = cmark_node_get_literal(node);
    Block block{.kind = classify_block(node, masked_lines_[index].substr(column), literal),
                .line = index + 1,
                .prefix = make_continuation_prefix(masked_lines_[index].substr(0, column))};
    if (block.kind == Block::Kind::fenced) {
      const std::string opening = locate_line(next_index_++, column).text;
      block.fence = opening.substr(0, opening.find_first_not_of(opening.front()));
      block.info = trim(std::string_view(opening).substr(block.fence.size()));
    }
    // An HTML literal keeps its indent, which a comment's script lines must not have.
    const std::size_t indent = block.kind == Block::Kind::comment ? count_leading_spaces(literal) : 0;
    for (; !literal.empty(); ++next_index_) {
      const std::string_view content = take_line(literal);
      const std::size_t prefix_width = masked_lines_.at(next_index_).size() - 1 - content.size();
      block.lines.push_back(
          locate_line(next_index_, prefix_width + std::min(indent, count_leading_spaces(content))));
    }
    block.reaches_end_of_file = next_index_ == lines_.size();
    block.end = locate_line(next_index_ - 1, 0).end;

    blocks_.push_back(std::move(block));
  }

  std::string_view text_;
  Lines lines_;
  std::string masked_;
  Lines masked_lines_;
  std::size_t next_index_ = 0;  // First line that is in no block yet.
  std::vector<Block> blocks_;
};

}  // namespace

std::vector<Block> find_blocks(std::string_view text, BlockRules rules) {
  return BlockCollector(text, rules).collect_blocks();
}

std::string_view strip_container_markers(std::string_view line) {
  return line.substr(std::min(line.find_first_not_of(" \t>-+*0123456789.)"), line.size()));
}

bool starts_with_fence(std::string_view text) { return text.starts_with("```") || text.starts_with("~~~"); }

bool closes_fence(std::string_view line, std::string_view fence) {
  const std::string_view content = trim(line);
  // A tab's width depends on the container prefix, so any indent with a tab may be under kCodeIndent.
  return content.starts_with(fence.substr(0, kMaxFenceLength)) &&
         content.find_first_not_of(fence.front()) == std::string_view::npos &&
         (line.contains('\t') || count_leading_spaces(line) < kCodeIndent);
}

}  // namespace cliscript::parse
