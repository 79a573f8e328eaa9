#pragma once

// The text that a `table=` directive names: a line of variable names, and then a line for each row.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace cliscript::parse {

struct TableRow {
  std::string name;  // The first cell.
  std::string_view source;
  std::size_t line = 0;
};

struct Table {
  std::vector<std::string> variables;
  std::size_t header_line = 0;
  std::vector<TableRow> rows;

  // One value for each variable. Throws InputError with the row's line.
  [[nodiscard]] std::vector<std::string> parse_cells(const TableRow& row) const;
};

// Reads only the first cell of each row, since ctest starts a runner for each row. `text` must outlive the
// result, and starts at `first_line` of its file. Throws InputError with a line.
Table parse_table(std::string_view text, std::size_t first_line);

}  // namespace cliscript::parse
