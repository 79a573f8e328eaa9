#include "engine/golden_check.h"

#include <format>
#include <optional>
#include <string>
#include <utility>

#include "base/quoting.h"
#include "base/strings.h"
#include "engine/external_goldens.h"
#include "os/file_trees.h"
#include "os/paths.h"
#include "text/escapes.h"
#include "text/excerpt.h"

namespace cliscript::engine {

namespace {

std::string format_status(const std::optional<int>& status) {
  return status ? std::to_string(static_cast<unsigned>(*status)) : "a failure";
}

// Removes a last line of only "$", which a transcript's closing prompt stands for.
os::SharedBytes strip_closing_prompt(const os::SharedBytes& output) {
  const std::string_view text = output->view();
  const std::size_t last = text.find_last_not_of(" \t\r\n");
  const bool has_prompt =
      last != std::string_view::npos && text[last] == '$' && find_line_start(text, last) == last;
  return has_prompt ? os::share_bytes(text.substr(0, last)) : output;
}

// The path under which `name` has sections, or else its real path. A program may have replaced a section
// with a link, so links are followed only if need be.
std::string resolve_section_path(State& state, const std::string& name) {
  const std::string path = state.get_files().resolve_path(name);
  return state.get_provenance().get_baselines().has_sections(path) ? path : os::resolve_symlinks(path);
}

std::optional<std::string> find_copy_change(State& state, const GoldenCheck& check) {
  const FileAccess& files = state.get_files();
  const std::string actual = files.get_stream(check.actual) ? "" : files.resolve_path(check.actual);
  // A file outside the workspace is no program's output, so the operands are swapped.
  if (!actual.empty() && !os::is_within(state.get_workspace().get_root(), actual)) return std::nullopt;
  return state.get_provenance().get_baselines().find_copy_change(files.resolve_path(check.expected),
                                                                 check.expected, actual);
}

}  // namespace

void reject_changed_golden(State& state, const GoldenCheck& check, bool is_negated) {
  const SectionBaselines& baselines = state.get_provenance().get_baselines();
  const std::string temp_directory = state.get_workspace().get_temp_directory();
  const std::string expected = resolve_section_path(state, check.expected);
  auto change = baselines.has_sections(expected)
                    ? baselines.find_change(expected, check.expected, temp_directory)
                    : find_external_change(state, check.expected);
  if (!change && !is_negated) change = find_copy_change(state, check);
  if (!change) return;
  std::string advice = std::format("keep programs from writing {}", check.expected);
  if (!state.get_files().get_stream(check.actual)) {
    const std::string actual = resolve_section_path(state, check.actual);
    if (baselines.has_sections(actual) && !baselines.find_change(actual, check.actual, temp_directory))
      return;
    if (baselines.is_script_copy(actual, expected)) return;
    if (!baselines.has_sections(actual))
      advice += std::format("; if it is the output, put it before {}", check.actual);
  }
  throw Abort(
      {.kind = Outcome::Kind::fatal,
       .diagnostic = {
           .reason = std::format("a program has {}, so {} no longer has the script's expected content",
                                 *change, check.expected),
           .notes = {std::format("hint: {}", advice),
                     std::format("hint: to accept the change, write cp {} COPY and compare with COPY",
                                 check.expected)}}});
}

golden::ComparisonContext make_comparison_context(State& state) {
  return {.variables = state.get_scope().variables,
          .secrets = state.get_settings().secrets,
          .check_cancellation = state.get_cancellation_check()};
}

std::shared_ptr<golden::Comparison> compare_with_golden(State& state, const GoldenCheck& check,
                                                        const os::Content& actual, bool golden_exists) {
  return golden::compare({check.actual, actual},
                         {check.expected,
                          golden_exists ? state.get_files().open_file(check.expected)
                                        : os::Content::from_bytes(os::share_bytes("")),
                          check.options},
                         make_comparison_context(state));
}

Outcome make_comparison_outcome(const GoldenCheck& check, bool is_match) {
  return is_match ? Outcome::pass(std::format("{} and {} do not differ", check.actual, check.expected))
                  : Outcome::fail(std::format("{} differs from {}", check.actual, check.expected));
}

Outcome check_transcript(State& state, const parse::Transcript& transcript, int status,
                         const os::SharedBytes& output) {
  const golden::Options options{
      .syntax = {.transcript = true, .forward_slashes = state.get_settings().programs.platform.is_windows()},
      .ignores_crlf = true};
  const auto comparison = golden::compare(
      {"the output",
       os::Content::from_bytes(transcript.has_closing_prompt ? strip_closing_prompt(output) : output)},
      {state.get_position().trace.back().file, os::Content::from_bytes(os::share_bytes(transcript.output)),
       options, transcript.output_line},
      make_comparison_context(state));
  const bool is_status_right = transcript.status ? *transcript.status == status : status != 0;
  if (is_status_right && comparison->is_match()) {
    state.get_mismatch_handler().handle_inline_match(state);
    return Outcome::pass();
  }

  std::string reason = is_status_right ? ""
                                       : std::format("the exit status is {}, but the transcript expects {}",
                                                     format_status(status), format_status(transcript.status));
  if (!comparison->is_match())
    reason += is_status_right ? "the output differs from the transcript" : ", and the output differs";
  Outcome failure = Outcome::fail(reason);
  if (!comparison->is_match())
    failure.explanation = [comparison](Diagnostic& diagnostic) { comparison->explain(diagnostic); };

  return state.handle_mismatch(
      TranscriptMismatch{.transcript = &transcript, .status = status, .comparison = comparison},
      std::move(failure));
}

Outcome check_exact_text(State& state, const golden::Actual& actual, const Call& call) {
  const std::string& text = call.operands.front();
  const std::string quoted = quote(text::escape_invisible(text::clip_line(text, 120)));
  const std::string line = text + "\n";
  if (has_text(actual.content, line)) {
    state.get_mismatch_handler().handle_inline_match(state);
    return Outcome::pass(std::format("{} is exactly {}", actual.name, quoted));
  }
  const auto comparison =
      golden::compare(actual, {"the text", os::Content::from_bytes(os::share_bytes(line)), {}},
                      make_comparison_context(state));
  Outcome failure = Outcome::fail(std::format("{} is not exactly {} and a newline", actual.name, quoted));
  if (!call.has_flag("q"))
    failure.explanation = [comparison](Diagnostic& diagnostic) { comparison->explain(diagnostic); };
  return state.handle_mismatch(TextMismatch{.operand_count = call.operands.size(), .comparison = comparison},
                               std::move(failure));
}

Outcome check_file(State& state, const GoldenCheck& check) {
  const FileAccess& files = state.get_files();
  const os::Content actual = files.open_source(check.actual);
  const auto is_golden_missing = [&] {
    return os::get_file_info(files.resolve_path(check.expected)).kind == os::FileKind::missing;
  };
  // Tested before the comparison too, since another case of a table may create the golden at any moment.
  const bool was_missing = state.can_accept_mismatch() && is_golden_missing();
  std::shared_ptr<golden::Comparison> comparison;
  Outcome failure = try_run([&] { comparison = compare_with_golden(state, check, actual, true); });
  if (!comparison) {
    // A missing golden with a stream's name means that the operands are swapped.
    if (failure.kind != Outcome::Kind::unavailable || check.expected == "stdout" ||
        check.expected == "stderr" || files.get_overlay().find_text(files.resolve_path(check.expected)) ||
        !(was_missing || is_golden_missing()))
      return failure;
  } else if (comparison->is_match()) {
    state.get_mismatch_handler().handle_match(state, check.expected);
    const auto captures = comparison->get_captures();
    const os::SharedBytes origin = captures.empty() ? nullptr : actual.load();
    for (const auto& [name, value] : captures) state.capture_variable(name, value, origin);
    return make_comparison_outcome(check, true);
  } else if (comparison->get_parse_error()) {
    failure = try_run([&] { std::rethrow_exception(comparison->get_parse_error()); });
  } else {
    failure = make_comparison_outcome(check, false);
    if (!check.is_quiet)
      failure.explanation = [comparison](Diagnostic& diagnostic) { comparison->explain(diagnostic); };
  }
  return state.handle_mismatch(FileMismatch{.check = check, .actual = actual, .comparison = comparison},
                               std::move(failure));
}

}  // namespace cliscript::engine
