#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "parse/document.h"
#include "parse/table.h"

namespace cliscript::engine {

using Sections = std::vector<const parse::Section*>;

// The rows of a script's `table=` directives, and the sections that belong to each row.
class Tables {
 public:
  struct Entry {
    parse::Table table;
    std::string file;  // The table's file, or the script, as reports name it.
    std::unordered_map<std::string_view, const parse::TableRow*> rows_by_name{};
  };

  // `document` must outlive this object. Throws Abort with a script error that names a file and line.
  Tables(const parse::Document& document, const std::string& script_name);
  Tables(const Tables&) = delete;
  Tables& operator=(const Tables&) = delete;
  ~Tables() = default;

  // `axis` must be a `table=` directive of the document.
  [[nodiscard]] const Entry& get_entry(const parse::Axis& axis) const { return entries_.at(&axis); }
  // The row that a section of this name belongs to. It is empty for a section that all cases share.
  [[nodiscard]] std::string_view find_owning_row(std::string_view section_name) const;
  // The sections of `unpack` for a case that has `row_names`, in order, and without the tables themselves.
  // The time does not depend on the number of other rows.
  [[nodiscard]] Sections select_sections(const parse::Unpack& unpack,
                                         std::span<const std::string> row_names) const;

 private:
  void load_table(const parse::Document& document, const std::string& script_name, const parse::Axis& axis);
  void index_sections(const parse::Unpack& unpack);

  std::deque<std::string> file_texts_;
  std::map<const parse::Axis*, Entry> entries_;
  Sections table_sections_;
  // By the owning row's name.
  std::map<const parse::Unpack*, std::unordered_multimap<std::string_view, const parse::Section*>> sections_;
};

}  // namespace cliscript::engine
