#include "text/json_outline.h"

#include <algorithm>
#include <format>

#include "base/errors.h"

namespace cliscript::text {
namespace {

// Printing and comparing recurse.
constexpr std::size_t kMaxDepth = 512;

bool separates_values(char c) {
  return c == ',' || c == ':' || c == ' ' || c == '\n' || c == '\t' || c == '\r';
}
bool opens_container(char c) { return c == '[' || c == '{'; }
bool closes_container(char c) { return c == ']' || c == '}'; }

// `offset` is that of the opening quote.
std::size_t find_closing_quote(std::string_view text, std::size_t offset) {
  for (++offset; offset < text.size() && text[offset] != '"';) offset += text[offset] == '\\' ? 2 : 1;
  return offset;
}

}  // namespace

JsonOutline::JsonOutline(std::string_view text) : text_(text) {
  std::vector<std::size_t> open;
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    if (text[offset] == '"') {
      offset = find_closing_quote(text, offset);
    } else if (closes_container(text[offset]) && !open.empty()) {
      containers_[open.back()].second = offset + 1;
      open.pop_back();
    } else if (opens_container(text[offset])) {
      if (open.size() == kMaxDepth)
        throw ResourceLimitError(
            std::format("the JSON is nested more than {} deep, which is the limit", kMaxDepth));
      open.push_back(containers_.size());
      containers_.emplace_back(offset, offset);
    }
  }
}

std::string_view JsonOutline::get_root() const {
  // Skips whitespace and a byte order mark.
  return get_value_at(text_.find_first_not_of(" \n\t\r\xEF\xBB\xBF"));
}

std::vector<std::string_view> JsonOutline::get_children(std::string_view container) const {
  std::vector<std::string_view> parts;
  for (auto offset = static_cast<std::size_t>(container.data() - text_.data()) + 1;
       !closes_container(text_[offset]);)
    offset += separates_values(text_[offset]) ? 1 : parts.emplace_back(get_value_at(offset)).size();
  return parts;
}

std::string_view JsonOutline::get_value_at(std::size_t begin) const {
  std::size_t end = begin;
  if (opens_container(text_[begin])) {
    end = std::ranges::lower_bound(containers_, std::pair(begin, begin))->second;
  } else if (text_[begin] == '"') {
    end = find_closing_quote(text_, begin) + 1;
  } else {
    while (end < text_.size() && !separates_values(text_[end]) && !closes_container(text_[end])) ++end;
  }
  return std::string_view(text_).substr(begin, end - begin);
}

}  // namespace cliscript::text
