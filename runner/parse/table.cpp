#include "parse/table.h"

#include <algorithm>
#include <format>
#include <set>

#include "base/errors.h"
#include "base/quoting.h"
#include "base/strings.h"
#include "parse/reference.h"
#include "parse/words.h"

namespace cliscript::parse {
namespace {

std::vector<std::string> split_cells(std::string_view source, std::size_t line) {
  if (source.contains('\0')) throw InputError("the line contains a NUL byte", line);
  std::vector<std::string> cells;
  try {
    for (const auto& word : split_words(source)) cells.push_back(word.get_text());
  } catch (const InputError& error) {
    throw InputError(error.what(), line);
  }
  return cells;
}

std::string parse_first_cell(std::string_view source, std::size_t line) {
  const std::string_view word = source.substr(0, source.find_first_of(kBlanks));
  std::string cell = word.contains('\'') ? split_cells(source, line).front() : std::string(word);
  if (cell.empty()) throw InputError("the row's first cell is empty, so it cannot name a case", line);
  return cell;
}

std::vector<std::string> parse_header(std::string_view source, std::size_t line) {
  std::vector<std::string> variables = split_cells(source, line);
  std::set<std::string_view> seen_names;
  for (const auto& name : variables) {
    if (name.empty() || get_name_length(name) != name.size()) {
      throw InputError(std::format("{} is not a variable's name; a table's first line names its variables, "
                                   "with blanks between them",
                                   quote(name)),
                       line);
    }
    if (!seen_names.insert(name).second) throw InputError(std::format("two columns set ${}", name), line);
  }
  return variables;
}

}  // namespace

std::vector<std::string> Table::parse_cells(const TableRow& row) const {
  std::vector<std::string> cells = split_cells(row.source, row.line);
  if (cells.size() == variables.size()) return cells;
  throw InputError(
      std::format("the row has {}, but line {} names {}; {}", format_count(cells.size(), "cell", "cells"),
                  header_line, format_count(variables.size(), "variable", "variables"),
                  cells.size() < variables.size()
                      ? "write '' for an empty cell, and quote one that starts with #"
                      : "put a cell that has blanks in single quotes"),
      row.line);
}

Table parse_table(std::string_view text, std::size_t first_line) {
  Table table;
  for (std::size_t line = first_line; !text.empty(); ++line) {
    const std::string_view source = trim(take_line(text));
    if (source.empty() || source.starts_with('#')) continue;
    if (table.variables.empty()) {
      table.variables = parse_header(source, line);
      table.header_line = line;
    } else {
      table.rows.push_back({.name = parse_first_cell(source, line), .source = source, .line = line});
    }
  }
  return table;
}

}  // namespace cliscript::parse
