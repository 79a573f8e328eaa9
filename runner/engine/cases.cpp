#include "engine/cases.h"

#include <algorithm>
#include <cstdint>
#include <format>
#include <functional>
#include <optional>
#include <ranges>
#include <span>
#include <unordered_set>
#include <utility>

#include "base/errors.h"
#include "base/quoting.h"
#include "base/strings.h"
#include "core/outcome.h"
#include "engine/expansion.h"
#include "engine/globs.h"
#include "os/files.h"
#include "os/paths.h"
#include "parse/value_list.h"

namespace cliscript::engine {
namespace {

// Whether the relative `path` matches `glob`, by its text alone.
bool match_path(std::string_view glob, std::string_view path) {
  if (glob.empty() || path.empty()) return glob.empty() && path.empty();
  const std::string_view component = take_until(glob, "/");
  if (component != std::string(2, kAnyText))
    return match_glob(component, take_until(path, "/")) && match_path(glob, path);
  while (!match_path(glob, path)) {
    if (path.empty() || take_until(path, "/").starts_with('.')) return false;
  }
  return true;
}

// A directive's glob, split before the first component that has a star. The part from there on names the
// case.
struct AxisGlob {
  AxisGlob(const std::string& script_directory, Field field)
      : text(std::move(field.text)), glob(std::move(field.glob)), matches_directories(glob.ends_with('/')) {
    if (matches_directories) glob.pop_back();
    const std::string separators{'/', os::get_path_separator()};
    const std::size_t split_offset = glob.find_last_of(separators, glob.find(kAnyText)) + 1;
    directory = os::make_absolute(script_directory, split_offset == 0 ? "." : glob.substr(0, split_offset));
    glob.erase(0, split_offset);
  }

  // Returns nullopt if `name` does not exist, or is not of the required kind.
  [[nodiscard]] std::optional<std::string> find_path(std::string_view name) const {
    std::string path = os::make_absolute(directory, name);
    const bool exists = matches_directories ? os::get_file_info(path).kind == os::FileKind::directory
                                            : os::get_link_info(path).kind != os::FileKind::missing;
    return exists ? std::optional(std::move(path)) : std::nullopt;
  }

  std::string text;
  std::string directory;
  std::string glob;
  bool matches_directories;  // The glob was written with a slash at its end.
};

// Builds cases one directive at a time, since a glob may use the variables of the earlier ones.
class CaseBuilder {
 public:
  CaseBuilder(const Script& script, const Variables& call_variables)
      : script_(script), call_variables_(call_variables) {}

  // Appends `start` to `cases` once for each value of `axis`.
  void append_extensions(const Case& start, const parse::Axis& axis, std::size_t max_count,
                         const EntryCallback& on_glob_entry, std::vector<Case>& cases) const {
    for (const std::size_t index : sample_indexes(axis.words.size(), max_count))
      cases.push_back(extend(start, axis.words[index], {{axis.variable, axis.words[index]}}));
    if (!axis.table.empty()) {
      const auto& rows = script_.get_tables().get_entry(axis).table.rows;
      for (const std::size_t index : sample_indexes(rows.size(), max_count))
        cases.push_back(extend_with_row(start, axis, rows[index]));
    }
    if (axis.glob.empty()) return;
    const AxisGlob files = expand_axis_glob(start, axis);
    const std::size_t old_count = cases.size();
    run_at_directive(axis, [&] {
      for (const auto& name : expand_glob(files.glob, files.directory, on_glob_entry)) {
        if (const auto path = files.find_path(name))
          cases.push_back(extend(start, name, {{axis.variable, *path}}));
      }
      if (cases.size() == old_count)
        throw_fatal("the table has no cases: no file matches {} in {}", files.text, script_.get_directory());
    });
  }

  // Extends `start` by the values that `name` lists. A value may contain a slash, so each split is tried.
  [[nodiscard]] std::optional<Case> read_name(const Case& start, std::span<const parse::Axis> axes,
                                              std::string_view name) const {
    if (axes.empty()) return name.empty() ? std::optional(start) : std::nullopt;
    for (std::size_t length = 1; length <= name.size(); ++length) {
      if (length < name.size() && name[length] != '/') continue;
      const auto extended = find_extension(start, axes.front(), std::string(name.substr(0, length)));
      if (!extended) continue;
      if (auto found = read_name(*extended, axes.subspan(1), name.substr(std::min(length + 1, name.size()))))
        return found;
    }
    return std::nullopt;
  }

  // The expanded text of each glob that has a variable. A directive's variable expands to its own name.
  [[nodiscard]] std::vector<std::string> expand_variable_globs() const {
    std::vector<std::string> globs;
    Case placeholders;
    for (const auto& axis : script_.get_directives().axes) {
      if (has_variable_glob(axis)) globs.push_back(expand_axis_glob(placeholders, axis).text);
      for (const auto& name : axis.table.empty() ? std::vector{axis.variable}
                                                 : script_.get_tables().get_entry(axis).table.variables)
        placeholders.variables.emplace_back(name, name);
    }
    return globs;
  }

 private:
  static Case extend(Case start, std::string_view name, const os::Environment& variables) {
    (start.name += start.variables.empty() ? "" : "/") += name;
    start.variables.insert(start.variables.end(), variables.begin(), variables.end());
    return start;
  }

  [[nodiscard]] Case extend_with_row(const Case& start, const parse::Axis& axis,
                                     const parse::TableRow& row) const {
    const Tables::Entry& entry = script_.get_tables().get_entry(axis);
    os::Environment variables;
    try {
      const std::vector<std::string> cells = entry.table.parse_cells(row);
      for (const auto& [name, cell] : std::views::zip(entry.table.variables, cells))
        variables.emplace_back(name, cell);
    } catch (const InputError& error) {
      throw_located_error({entry.file, error.line}, error.what());
    }
    Case extended = extend(start, row.name, variables);
    extended.row_names.push_back(row.name);
    return extended;
  }

  [[nodiscard]] std::optional<Case> find_extension(const Case& start, const parse::Axis& axis,
                                                   const std::string& name) const {
    if (!axis.table.empty()) {
      const auto& rows = script_.get_tables().get_entry(axis).rows_by_name;
      const auto row = rows.find(name);
      return row == rows.end() ? std::nullopt : std::optional(extend_with_row(start, axis, *row->second));
    }
    std::optional<std::string> value;
    if (std::ranges::contains(axis.words, name)) value = name;
    if (!axis.glob.empty()) {
      const AxisGlob files = expand_axis_glob(start, axis);
      if (match_path(files.glob, name)) value = files.find_path(name);
    }
    return value.transform(
        [&](const std::string& text) { return extend(start, name, {{axis.variable, text}}); });
  }

  [[nodiscard]] AxisGlob expand_axis_glob(const Case& start, const parse::Axis& axis) const {
    const std::string directory = script_.get_directory();
    Variables variables = call_variables_;
    variables.set("SCRIPT_DIR", directory);
    for (const auto& [name, value] : start.variables) variables.set(name, value);
    Field field;
    run_at_directive(axis, [&] { field = Expander(variables, directory).expand_list_glob(axis.glob); });
    return {directory, std::move(field)};
  }

  template <typename Action>
  void run_at_directive(const parse::Axis& axis, const Action& action) const {
    Outcome outcome = try_run(action);
    if (outcome.has_passed()) return;
    outcome.diagnostic.trace = {{script_.get_name(), axis.line}};
    throw Abort(std::move(outcome));
  }

  const Script& script_;
  const Variables& call_variables_;
};

}  // namespace

bool has_variable_glob(const parse::Axis& axis) {
  return std::ranges::any_of(axis.glob,
                             [](const parse::Fragment& fragment) { return fragment.text.contains('$'); });
}

std::vector<std::size_t> sample_indexes(std::size_t size, std::size_t max_count) {
  const std::size_t count = std::min(size, max_count);
  std::vector<std::size_t> indexes;
  indexes.reserve(count);
  for (std::uint64_t step = 0; step < count; ++step)
    indexes.push_back(static_cast<std::size_t>(step * (size - 1) / std::max<std::size_t>(count - 1, 1)));
  return indexes;
}

std::vector<Case> list_cases(const Script& script, const Variables& call_variables,
                             std::size_t max_value_count, const EntryCallback& on_glob_entry) {
  const CaseBuilder builder(script, call_variables);
  std::vector<Case> cases(1);
  for (const auto& axis : script.get_directives().axes) {
    const Location directive{.file = script.get_name(), .line = axis.line};
    std::vector<Case> extended;
    for (const auto& start : cases) {
      builder.append_extensions(start, axis, max_value_count, on_glob_entry, extended);
      if (extended.size() > parse::kMaxValueCount)
        throw_located_error(directive, "the table has over 100,000 cases, which is the limit");
    }
    std::unordered_set<std::string_view> names;
    for (const auto& table_case : extended) {
      if (!names.insert(table_case.name).second)
        throw_located_error(directive, std::format("two cases are named {}", quote(table_case.name)));
    }
    cases = std::move(extended);
  }
  return cases;
}

std::string hash_globs(const Script& script, const Variables& call_variables) {
  const std::vector<std::string> globs = CaseBuilder(script, call_variables).expand_variable_globs();
  return globs.empty() ? "" : std::format("{:x}", std::hash<std::string>{}(join(globs, "\n")));
}

void require_listed_globs(const Script& script, const Variables& call_variables,
                          std::string_view listed_hash) {
  if (hash_globs(script, call_variables) == listed_hash) return;
  const auto& axes = script.get_directives().axes;
  const auto axis = std::ranges::find_if(axes, has_variable_glob);
  throw_located_error(
      {script.get_name(), axis == axes.end() ? 1 : axis->line},
      "a glob's variable has a different value than when ctest listed the cases, so cases may be "
      "missing; set it with ENVIRONMENT in add_cli_script_tests()");
}

Case find_case(const Script& script, const Variables& call_variables, std::string_view name) {
  const auto& axes = script.get_directives().axes;
  if (auto found = CaseBuilder(script, call_variables).read_name({}, axes, name); found && !axes.empty())
    return *std::move(found);
  throw_located_error({script.get_name(), axes.empty() ? 1 : axes.front().line},
                      std::format("there is no case {}{}", quote(name),
                                  axes.empty() ? ": the script has no each= or table= directive"
                                               : "; --list shows the cases"));
}

}  // namespace cliscript::engine
