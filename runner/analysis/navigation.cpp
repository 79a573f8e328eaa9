#include "analysis/navigation.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <string_view>
#include <variant>

#include "base/strings.h"
#include "commands/table.h"
#include "core/outcome.h"

namespace cliscript::analysis {
namespace {

bool is_heading(const parse::Step& step) { return std::holds_alternative<parse::Heading>(step.content); }

std::string_view get_heading_text(const parse::Step& step) {
  return trim(step.source.substr(std::min(step.source.find_first_not_of('#'), step.source.size())));
}

// Returns the path of the command file that `symbol` calls, or null.
const std::string* find_command_file(const Draft& draft, const Symbol& symbol) {
  if (symbol.role != Symbol::Role::command || symbol.command != nullptr) return nullptr;
  const auto& files = draft.get_settings().command_files;
  const auto file = files.find(symbol.name);
  return file == files.end() ? nullptr : &file->second;
}

std::string describe_command_file(const std::string& path) {
  std::string text;
  try_run([&] {
    const auto script = engine::Script::load(path);
    // The first step unpacks the sections.
    for (const auto& step :
         script->get_document().steps | std::views::drop(1) | std::views::take_while(is_heading))
      text += std::format("{}\n", get_heading_text(step));
  });
  return text + path;
}

// The sections that `word` names: as a file, as their directory, or as "$NAME/file" for the rows of a table.
std::vector<const parse::Section*> find_named_sections(const engine::Script& script, std::string_view word) {
  for (const std::string_view prefix : {"$WORK/", "${WORK}/", "./"}) take_prefix(word, prefix);
  const std::string directory = std::format("{}{}", word, word.ends_with('/') ? "" : "/");
  const bool may_name_row = word.starts_with('$') && word.contains('/');
  std::vector<const parse::Section*> sections = list_sections(script.get_document());
  std::erase_if(sections, [&](const parse::Section* section) {
    const std::string_view row = may_name_row ? script.get_tables().find_owning_row(section->name) : "";
    if (!row.empty()) return section->name.substr(row.size()) != word.substr(word.find('/'));
    return section->name != word && !section->name.starts_with(directory);
  });
  return sections;
}

}  // namespace

std::optional<Hover> find_hover(const Draft& draft, std::size_t offset) {
  const std::vector<Symbol> symbols = list_symbols(draft.get_settings(), draft.get_document());
  const Symbol* symbol = draft.find_symbol(symbols, offset);
  if (symbol == nullptr) return std::nullopt;
  const ContentRange range = draft.get_range(symbol->span);
  if (const std::string* path = find_command_file(draft, *symbol))
    return Hover{.range = range, .text = describe_command_file(*path)};
  if (symbol->command == nullptr) return std::nullopt;
  return Hover{.range = range,
               .text = std::string(strip_newline(commands::format_help({symbol->command, 1}, {})))};
}

std::vector<Definition> find_definitions(const Draft& draft, std::size_t offset) {
  const std::vector<Symbol> symbols = list_symbols(draft.get_settings(), draft.get_document());
  const Symbol* symbol = draft.find_symbol(symbols, offset);
  if (symbol == nullptr) return {};
  if (const std::string* path = find_command_file(draft, *symbol)) return {{.path = *path}};
  using enum Symbol::Role;
  if (symbol->role != path && symbol->role != text && symbol->role != program) return {};
  std::vector<Definition> definitions;
  for (const parse::Section* section : find_named_sections(draft.get_script(), symbol->name))
    definitions.push_back({.range = draft.get_line_range(section->line)});
  const auto& setup = draft.get_settings().setup;
  if (!definitions.empty() || !setup) return definitions;
  for (const parse::Section* section : find_named_sections(*setup, symbol->name))
    definitions.push_back({.path = setup->get_path(), .line_number = section->line});
  return definitions;
}

std::vector<OutlineEntry> list_outline(const Draft& draft) {
  std::vector<OutlineEntry> entries;
  const auto add_entry = [&](OutlineEntry::Kind kind, std::string_view name, std::size_t line_number,
                             const parse::Span& body) {
    const ContentRange line = draft.get_line_range(line_number);
    entries.push_back({.kind = kind,
                       .name = std::string(name),
                       .range = {.begin = line.begin, .end = std::max(line.end, draft.get_range(body).end)},
                       .name_range = line});
  };
  std::size_t continuation_line = 0;  // The line that would continue the last phase's comment.
  for (const auto& step : draft.get_document().steps) {
    if (const parse::Transcript* transcript = step.get_transcript())
      add_entry(OutlineEntry::Kind::transcript, strip_newline(get_first_line(step.source)), step.line,
                transcript->output_span);
    if (!is_heading(step)) continue;
    if (step.line != continuation_line) {
      if (get_heading_text(step).empty()) continue;
      add_entry(OutlineEntry::Kind::phase, get_heading_text(step), step.line, {});
    }
    continuation_line = step.line + 1;
  }
  for (const parse::Section* section : list_sections(draft.get_document()))
    add_entry(OutlineEntry::Kind::section, section->name, section->line, section->body);
  std::ranges::stable_sort(entries, {}, [](const OutlineEntry& entry) { return entry.range.begin; });
  return entries;
}

}  // namespace cliscript::analysis
