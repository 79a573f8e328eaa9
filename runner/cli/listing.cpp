#include "cli/listing.h"

#include <algorithm>
#include <cstddef>
#include <format>
#include <limits>

#include "core/outcome.h"
#include "engine/cases.h"
#include "engine/script.h"
#include "os/system.h"
#include "report/github.h"
#include "report/summary.h"

namespace cliscript::cli {
namespace {

// A directive that lists every case would make the output quadratic if each line repeated it.
constexpr std::size_t kMaxRepeatedDirectiveLength = 100;

// Abbreviates each directive that is longer than `max_length` to its name.
std::string format_directive_comment(const engine::Script& script, std::size_t max_length) {
  std::string comment;
  for (const auto& directive : script.get_directives().source_texts) {
    comment += comment.empty() ? "  # " : " ";
    comment += directive.size() <= max_length
                   ? directive
                   : std::format("{}=...", directive.substr(0, directive.find('=')));
  }
  return comment;
}

std::string format_test_lines(const engine::Script& script, const Variables& call_variables) {
  const std::string path = os::quote_for_system_shell(script.get_path());
  const std::string first_comment = format_directive_comment(script, std::numeric_limits<std::size_t>::max());
  const std::string later_comment = format_directive_comment(script, kMaxRepeatedDirectiveLength);
  std::string lines;
  for (const auto& table_case : engine::list_cases(script, call_variables)) {
    const std::string selector =
        table_case.name.empty() ? "" : std::format(" --case {}", os::quote_for_system_shell(table_case.name));
    lines += std::format("{}{}{}\n", path, selector, lines.empty() ? first_comment : later_comment);
  }
  return lines;
}

}  // namespace

Verdict list_tests(const std::vector<std::string>& scripts, const Variables& call_variables) {
  Verdict worst_verdict = Verdict::passed;
  for (const auto& path : scripts) {
    std::string lines;
    Outcome outcome =
        try_run([&] { lines = format_test_lines(*engine::Script::load(path), call_variables); });
    if (outcome.has_passed()) {
      if (!os::write_output(report::escape_workflow_commands(lines)))
        throw_fatal("--list: cannot write to standard output");
      continue;
    }
    report::print_diagnostic(outcome.explain());
    const bool is_script_error = outcome.kind == Outcome::Kind::script_error;
    worst_verdict = std::max(worst_verdict, is_script_error ? Verdict::script_error : Verdict::failed);
  }
  return worst_verdict;
}

}  // namespace cliscript::cli
