#include "terminal/grid.h"

#include <algorithm>
#include <ranges>
#include <span>
#include <utility>

namespace cliscript::terminal {

void Row::extend_cells(std::size_t count) {
  if (cells_.size() < count) cells_.resize(count, {.style = {.background = background_}});
}

// Blanks a wide character whose second half is at `column`.
void Row::split_wide_character(std::size_t column) {
  if (column == 0 || column >= cells_.size() || !cells_[column].text.empty()) return;
  cells_[column - 1] = cells_[column] = {.style = {.background = cells_[column].style.background}};
}

void Row::put_character(std::size_t column, std::string character, std::size_t width, const Style& style) {
  if (column + width > column_count_) return;
  split_wide_character(column);
  split_wide_character(column + width);
  extend_cells(column + width);
  cells_[column] = {.text = std::move(character), .style = style};
  if (width == 2) cells_[column + 1] = {.text = "", .style = style};
}

void Row::erase_cells(std::size_t begin, std::size_t end, Color background) {
  if (begin >= std::min(end, column_count_)) return;
  split_wide_character(begin);
  split_wide_character(end);
  if (end < column_count_) {
    extend_cells(end);
    std::ranges::fill(std::span(cells_).subspan(begin, end - begin),
                      Cell{.style = {.background = background}});
    return;
  }
  if (background != background_) extend_cells(begin);
  cells_.resize(std::min(begin, cells_.size()));
  background_ = background;
}

void Row::insert_cells(std::size_t column, std::size_t count, Color background) {
  split_wide_character(column);
  extend_cells(column);
  cells_.insert(cells_.begin() + static_cast<std::ptrdiff_t>(column), std::min(count, column_count_),
                {.style = {.background = background}});
  resize(column_count_);
}

void Row::delete_cells(std::size_t column, std::size_t count, Color background) {
  const std::size_t end = std::min(column + count, column_count_);
  split_wide_character(column);
  split_wide_character(end);
  extend_cells(end);
  cells_.erase(cells_.begin() + static_cast<std::ptrdiff_t>(column),
               cells_.begin() + static_cast<std::ptrdiff_t>(end));
  erase_cells(column_count_ - (end - column), column_count_, background);
}

void Row::resize(std::size_t column_count) {
  split_wide_character(column_count);
  cells_.resize(std::min(column_count, cells_.size()));
  const std::size_t old_count = std::exchange(column_count_, column_count);
  erase_cells(old_count, column_count, {});
}

std::string Row::format_text() const {
  std::string line;
  for (const auto& cell : cells_) line += cell.text;
  return line.erase(line.find_last_not_of(' ') + 1) + '\n';
}

std::string Row::format_styles() const {
  if (background_ != Color() && cells_.size() < column_count_) {
    Row full_row = *this;
    full_row.extend_cells(column_count_);
    return full_row.format_styles();
  }
  std::span<const Cell> cells = cells_;
  while (!cells.empty() && cells.back().text == " " && !cells.back().style.is_visible_on_blank())
    cells = cells.first(cells.size() - 1);
  const auto has_same_style = [](const Cell& left, const Cell& right) { return left.style == right.style; };
  std::string line;
  for (const auto run : cells | std::views::chunk_by(has_same_style)) {
    std::string text;
    for (const auto& cell : run) text += cell.text;
    line += format_styled_run(text, run.front().style);
  }
  return line + '\n';
}

}  // namespace cliscript::terminal
