#include "engine/tables.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <set>

#include "base/errors.h"
#include "base/quoting.h"
#include "engine/script.h"
#include "os/file_trees.h"
#include "os/paths.h"
#include "parse/text_file_format.h"

namespace cliscript::engine {
namespace {

const parse::Section* find_section_by_name(const parse::Document& document, std::string_view name) {
  for (const auto& step : document.steps) {
    if (step.get_unpack() == nullptr) continue;
    const auto& sections = step.get_unpack()->sections;
    if (const auto found = std::ranges::find(sections, name, &parse::Section::name); found != sections.end())
      return &*found;
  }
  return nullptr;
}

std::string read_table_file(const std::string& path) {
  const os::Bytes content = os::read_all(os::open_file(path), Script::kMaxSize);
  if (content.size() > Script::kMaxSize) throw InputError("the table is over the limit of 256 MiB", 1);
  return parse::normalize_text(content.view(), parse::detect_file_format(content.view()));
}

void index_rows(Tables::Entry& entry) {
  entry.rows_by_name.reserve(entry.table.rows.size());
  for (const auto& row : entry.table.rows) {
    if (const auto [first, is_first] = entry.rows_by_name.emplace(row.name, &row); !is_first) {
      throw InputError(std::format("a second row named {}; the first is on line {}, and the first column "
                                   "must name each case",
                                   quote(row.name), first->second->line),
                       row.line);
    }
  }
}

}  // namespace

Tables::Tables(const parse::Document& document, const std::string& script_name) {
  std::set<std::string> names;
  for (const auto& axis : document.directives.axes) {
    if (!axis.table.empty()) load_table(document, script_name, axis);
    for (const auto& name :
         axis.table.empty() ? std::vector{axis.variable} : get_entry(axis).table.variables) {
      if (!names.insert(os::normalize_case(name)).second)
        throw_located_error({script_name, axis.line}, std::format("two directives set ${}", name));
    }
  }
  for (const auto& step : document.steps) {
    if (!entries_.empty() && step.get_unpack() != nullptr) index_sections(*step.get_unpack());
  }
}

void Tables::load_table(const parse::Document& document, const std::string& script_name,
                        const parse::Axis& axis) {
  const Location directive{.file = script_name, .line = axis.line};
  Entry& entry = entries_[&axis];
  try {
    if (const parse::Section* section = find_section_by_name(document, axis.table)) {
      table_sections_.push_back(section);
      entry.file = script_name;
      entry.table = parse::parse_table(section->content, section->line + 1);
    } else {
      const bool is_as_written = os::get_root_length(axis.table) > 0 || !os::has_separator(script_name);
      entry.file = is_as_written ? axis.table : os::join_path(os::get_parent_path(script_name), axis.table);
      entry.table = parse::parse_table(file_texts_.emplace_back(read_table_file(entry.file)), 1);
    }
    index_rows(entry);
  } catch (const InputError& error) {
    throw_located_error({entry.file, error.line}, error.what());
  } catch (const os::FileError& error) {
    throw_located_error(
        directive, std::format("the table {} is not a section, and {}", quote(axis.table), error.what()));
  }
  if (entry.table.rows.empty()) {
    throw_located_error(directive, std::format("the table {} has no rows below its line of variable names",
                                               quote(axis.table)));
  }
}

std::string_view Tables::find_owning_row(std::string_view section_name) const {
  // A row's name may contain a slash, so the longest prefix wins.
  for (std::string_view prefix = section_name; prefix.contains('/');) {
    prefix = prefix.substr(0, prefix.rfind('/'));
    const auto has_row = [prefix](const Entry& entry) { return entry.rows_by_name.contains(prefix); };
    if (std::ranges::any_of(entries_ | std::views::values, has_row)) return prefix;
  }
  return {};
}

void Tables::index_sections(const parse::Unpack& unpack) {
  auto& by_row = sections_[&unpack];
  by_row.reserve(unpack.sections.size());
  for (const auto& section : unpack.sections) {
    if (!std::ranges::contains(table_sections_, &section))
      by_row.emplace(find_owning_row(section.name), &section);
  }
}

Sections Tables::select_sections(const parse::Unpack& unpack, std::span<const std::string> row_names) const {
  Sections selected;
  if (entries_.empty()) {
    for (const auto& section : unpack.sections) selected.push_back(&section);
    return selected;
  }
  std::set<std::string_view> owners(row_names.begin(), row_names.end());
  owners.emplace();
  for (const auto owner : owners) {
    const auto [begin, end] = sections_.at(&unpack).equal_range(owner);
    for (const auto& [name, section] : std::ranges::subrange(begin, end)) selected.push_back(section);
  }
  std::ranges::sort(selected);
  return selected;
}

}  // namespace cliscript::engine
