#pragma once

// The cells of a screen. libvterm's own grid copies every cell to scroll by one line; here a row stores only
// the cells that were written, and scrolling moves whole rows.

#include <cstddef>
#include <deque>
#include <string>
#include <vector>

#include "terminal/style.h"

namespace cliscript::terminal {

// Columns count from 0. An edit that splits a wide character blanks its other half.
class Row {
 public:
  explicit Row(std::size_t column_count, Color background = {})
      : column_count_(column_count), background_(background) {}

  // `width` is 1 or 2.
  void put_character(std::size_t column, std::string character, std::size_t width, const Style& style);
  // In these three, new blanks get `background`.
  void erase_cells(std::size_t begin, std::size_t end, Color background);
  void insert_cells(std::size_t column, std::size_t count, Color background);
  void delete_cells(std::size_t column, std::size_t count, Color background);
  void resize(std::size_t column_count);

  // Both omit invisible trailing blanks, and end with a newline.
  [[nodiscard]] std::string format_text() const;
  [[nodiscard]] std::string format_styles() const;

 private:
  struct Cell {
    std::string text = " ";  // Empty in the second half of a wide character.
    Style style{};
  };
  void extend_cells(std::size_t count);
  void split_wide_character(std::size_t column);

  std::size_t column_count_;
  std::vector<Cell> cells_;
  Color background_;  // Of the blanks after cells_.
};

using Grid = std::deque<Row>;

}  // namespace cliscript::terminal
