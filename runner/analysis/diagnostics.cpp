#include "analysis/diagnostics.h"

#include <algorithm>
#include <cstddef>
#include <format>

#include "analysis/check.h"
#include "parse/markdown.h"

namespace cliscript::analysis {
namespace {

// A half-typed glob such as /** must not block the editor.
constexpr std::size_t kMaxGlobEntries = 2'000;

DraftError make_draft_error(const Draft& draft, const Finding& finding) {
  const Diagnostic& diagnostic = finding.diagnostic;
  DraftError error{.range = draft.get_line_range(1), .message = diagnostic.reason};
  for (const auto& note : diagnostic.notes) error.message += std::format("\n{}", note);
  if (diagnostic.trace.empty()) return error;
  const Location& location = diagnostic.trace.front();
  if (location.file == draft.get_script().get_name()) {
    error.range = finding.span ? draft.get_range(*finding.span) : draft.get_line_range(location.line);
  } else {
    error.message.insert(0, std::format("{}:{}: ", location.file, location.line));
  }
  return error;
}

}  // namespace

bool is_ordinary_markdown(const Draft& draft) {
  const std::string& path = draft.get_script().get_path();
  const auto is_statement = [](const parse::Step& step) { return step.get_statement() != nullptr; };
  return draft.get_coverage() == SettingsCoverage::partial && parse::is_markdown_name(path) &&
         !path.ends_with(".test.md") && !path.ends_with(".trycmd") &&
         std::ranges::none_of(draft.get_document().steps, is_statement);
}

std::vector<DraftError> list_errors(const Draft& draft) {
  if (is_ordinary_markdown(draft)) return {};
  if (const auto& error = draft.get_load_error()) return {make_draft_error(draft, {.diagnostic = *error})};
  std::vector<DraftError> errors;
  for (const auto& finding :
       check_script(draft.get_settings(), draft.get_script(), draft.get_coverage(), nullptr, kMaxGlobEntries))
    errors.push_back(make_draft_error(draft, finding));
  return errors;
}

}  // namespace cliscript::analysis
