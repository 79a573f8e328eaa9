#include "update/revision_plan.h"

#include <algorithm>
#include <cstdint>
#include <ranges>

#include <format>
#include <utility>
#include <variant>
#include "base/quoting.h"
#include "base/strings.h"
#include "engine/golden_check.h"
#include "os/file_trees.h"
#include "os/paths.h"
#include "text/escapes.h"
#include "text/excerpt.h"

namespace cliscript::update {
namespace {

using os::FileKind;

// A dry run does not rewrite a larger golden.
constexpr std::uint64_t kMaxDryRunBytes = std::uint64_t{1} << 18U;

// -text takes one CR from each line's end as it reads a golden.
std::string apply_line_endings(std::string_view stored, std::string_view text) {
  return stored.contains("\r\n") ? replace_all(text, "\n", "\r\n") : replace_all(text, "\r\n", "\r\r\n");
}

void reject_conflicting_lines(const parse::Edit& edit) {
  if (edit.span.context == nullptr) return;
  for (const auto whole : split_lines(edit.text)) {
    const std::string_view line = strip_newline(whole);
    if (const std::string conflict = edit.span.context->describe_conflict(line); !conflict.empty())
      throw UpdateError(
          std::format("the line {} would be read as {}", quote(text::clip_line(line, 80)), conflict));
  }
}

}  // namespace

RevisionPlan::RevisionPlan(engine::State& state, PlanningContext& context, bool is_dry_run)
    : state_(state),
      context_(context),
      is_dry_run_(is_dry_run),
      step_(state.get_position().trace.size() == 1 ? state.get_position().step : nullptr),
      trace_(state.get_position().trace) {}

RevisionPlan::Changes RevisionPlan::compute_changes(const engine::Mismatch& mismatch) {
  context_.captured.add(state_.get_provenance().take_new_captures(), state_.get_scope().variables);
  std::visit([this](const auto& alternative) { add_mismatch(alternative); }, mismatch);
  return {
      .revisions = finish_revisions(), .unchanged = list_unchanged_files(), .captures = std::move(captures_)};
}

std::vector<Revision> RevisionPlan::list_unchanged_files() {
  std::vector<Revision> unchanged;
  if (is_dry_run_) return unchanged;
  for (const auto& name : kept_files_) {
    // A file that the script has generated is no golden, and is skipped.
    try_run([&] {
      Revision revision = make_revision(name, state_.get_files().open_file(name));
      revision.new_text = revision.old_text;
      unchanged.push_back(std::move(revision));
    });
  }
  return unchanged;
}

void RevisionPlan::add_mismatch(const engine::FileMismatch& mismatch) {
  const auto& [check, actual, comparison] = mismatch;
  options_ = check.options;
  if (comparison) return rewrite_file(*comparison, true);
  // With swapped operands, the missing file is one that a program failed to create. A new section of that
  // name would make the script pass forever.
  if (state_.get_launch_history().last_foreground &&
      state_.get_scope().output.find_stream(check.actual) == nullptr) {
    const std::string real_path = os::resolve_symlinks(state_.get_files().resolve_path(check.actual));
    const bool is_section = state_.get_provenance().is_unchanged_section(real_path, actual);
    const auto is_private = [this](const std::string& path) {
      return os::is_within(state_.get_workspace().get_root(), path);
    };
    if (is_section ||
        (!is_private(real_path) && is_private(state_.get_files().resolve_path(check.expected)))) {
      throw UpdateError(
          std::format("{} is {}, so {} may be an output that was not made (cmp takes the "
                      "output first); if it is the golden, add it as an empty section",
                      check.actual, is_section ? "an unchanged section" : "outside $WORK", check.expected));
    }
  }
  rewrite_file(*engine::compare_with_golden(state_, check, actual, false), false);
}

void RevisionPlan::add_mismatch(const engine::DirectoryMismatch& mismatch) {
  const auto& entries = mismatch.entries;
  options_ = mismatch.check.options;
  directory_ = os::resolve_symlinks(state_.get_files().resolve_path(mismatch.check.expected));
  if (entries.empty())
    throw UpdateError(std::format("{} is empty, and an update changes only files", mismatch.check.actual));
  for (const auto& [name, entry] : entries) {
    const engine::GoldenCheck child = mismatch.check.make_child(name);
    const bool exists = entry.expected != FileKind::missing;
    // The kind of an entry that only one side has; otherwise `missing`.
    const FileKind surplus_kind = entry.actual == FileKind::missing ? entry.expected : FileKind::missing;
    const FileKind unpaired_kind = exists ? surplus_kind : entry.actual;
    const auto next = entries.lower_bound(name + "/");
    const bool has_children = next != entries.end() && next->first.starts_with(name + "/");
    if (entry.difference.empty()) {
      if (entry.actual == FileKind::regular) kept_files_.push_back(child.expected);
    } else if (entry.actual == FileKind::regular && (!exists || entry.expected == FileKind::regular)) {
      rewrite_file(
          *engine::compare_with_golden(state_, child, state_.get_files().open_file(child.actual), exists),
          exists);
    } else if (unpaired_kind == FileKind::regular) {
      remove_file(child.expected);
    } else if (unpaired_kind != FileKind::directory || !has_children) {
      throw UpdateError(std::format("{}, and an update changes only files", entry.difference));
    }
  }
}

Revision RevisionPlan::make_revision(const std::string& name, const std::optional<os::Content>& content) {
  const std::string path = state_.get_files().resolve_path(name);
  const std::string real_path = os::resolve_symlinks(path);
  const Revision* earlier =
      context_.revisions.find(real_path, state_.get_provenance().find_section(real_path));
  const bool is_revised = earlier != nullptr && content && engine::has_text(*content, earlier->new_text);
  Revision revision{.location = is_revised ? earlier->location : locate_golden(state_, path, content),
                    .line = trace_.front().line,
                    .directory = directory_};
  if (content && (!is_dry_run_ || content->size() <= kMaxDryRunBytes))
    revision.old_text = content->load()->view();
  return revision;
}

Rewrite RevisionPlan::rewrite_text(golden::Comparison& comparison, const GoldenLocation& location) {
  const golden::Expected& expected = comparison.get_expected();
  if (is_dry_run_ &&
      std::max(comparison.get_actual().content.size(), expected.content.size()) > kMaxDryRunBytes) {
    if (options_.syntax.has_wildcards() && comparison.get_golden().has_gaps())
      throw UpdateError("it is too large to try");
    return {.text = "", .syntax = options_.syntax};
  }
  VaryingValues varying{.names = {"WORK", "HOME", "SCRIPT_DIR"}, .captured = context_.captured};
  if (options_.syntax.transcript) varying.names.emplace_back("exe");
  for (const auto& [name, program] : state_.get_settings().programs.by_name)
    varying.names.push_back(process::get_program_variable(name));
  for (const auto* given : {&state_.get_settings().assigned, &state_.get_settings().passed}) {
    for (const auto& name : std::views::keys(*given)) {
      const std::string value = state_.get_scope().variables.get(name).value_or("");
      const std::size_t root_length = os::get_root_length(value);
      if (root_length > 0 && root_length < value.size()) varying.names.push_back(name);
    }
  }
  Rewrite rewritten = rewrite_golden(comparison, location, varying);
  if (comparison.get_golden().has_names()) {
    // Later lines of the script need the variables that the new golden sets.
    golden::Expected revised{expected.name, os::Content::from_bytes(os::share_bytes(rewritten.text)),
                             options_};
    revised.options.syntax = rewritten.syntax;
    const golden::Comparison recomparison(comparison.get_actual(), std::move(revised),
                                          comparison.get_context());
    if (!recomparison.is_match())
      throw UpdateError(
          std::format("a name that {} uses twice stands for two different texts", expected.name));
    for (auto& capture : recomparison.get_captures()) captures_.push_back(std::move(capture));
  }
  return rewritten;
}

void RevisionPlan::rewrite_file(golden::Comparison& comparison, bool exists) {
  const golden::Expected& expected = comparison.get_expected();
  Revision revision = make_revision(expected.name, exists ? std::optional(expected.content) : std::nullopt);
  const bool is_new_section = revision.location.unpack != nullptr;
  if (const auto secret =
          is_new_section ? state_.get_settings().secrets.find_in(revision.location.name) : std::nullopt)
    throw UpdateError(std::format("the name of the new section would hold the value of ${}", *secret));
  auto [text, syntax] = rewrite_text(comparison, revision.location);
  revision.new_text = std::move(text);
  drafts_.push_back({std::move(revision), syntax});
}

void RevisionPlan::remove_file(const std::string& name) {
  Revision revision = make_revision(name, state_.get_files().open_file(name));
  if (revision.location.section == nullptr)
    throw UpdateError(
        std::format("an update never deletes a file; remove {} by hand if it is no longer expected", name));
  drafts_.push_back({std::move(revision), options_.syntax});
}

void RevisionPlan::add_mismatch(const engine::TranscriptMismatch& mismatch) {
  golden::Comparison& comparison = *mismatch.comparison;
  const parse::Transcript& transcript = *mismatch.transcript;
  options_ = comparison.get_expected().options;
  if (step_ == nullptr)
    throw UpdateError(std::format("the transcript is in {}, and not in the test itself", trace_.back().file));
  const GoldenLocation location = locate_inline_golden(state_, *step_);
  std::string output =
      comparison.is_match() ? std::string(transcript.output) : rewrite_text(comparison, location).text;
  drafts_.push_back({{.location = location,
                      .line = step_->line,
                      .edits = parse::make_transcript_edits(transcript, mismatch.status, std::move(output))},
                     options_.syntax});
}

void RevisionPlan::add_mismatch(const engine::TextMismatch& mismatch) {
  const parse::Statement* statement = step_ == nullptr ? nullptr : step_->get_statement();
  if (statement == nullptr || trace_.back().iteration > 0)
    throw UpdateError("the text of -exact is in a loop or another file; change it by hand");
  const auto& words = statement->words;
  const bool has_word_list = std::ranges::any_of(words, &parse::Word::is_word_list);
  const parse::Word& word = words[words.size() - std::min(mismatch.operand_count, words.size())];
  if (has_word_list || word.has_variables())
    throw UpdateError("the text of -exact has a variable; change it by hand");
  const std::string_view output = mismatch.comparison->get_actual_text();
  if (output != get_first_line(output) || !output.ends_with('\n') || text::has_unprintable(output) ||
      output.size() > kMaxDryRunBytes)
    throw UpdateError("the output is not one line of text; compare it with cmp");
  const GoldenLocation location = locate_inline_golden(state_, *step_);
  const auto [text, syntax] = rewrite_text(*mismatch.comparison, location);
  const std::string_view line = strip_newline(text);
  parse::Word unquoted;
  unquoted.fragments.push_back({.text = std::string(line)});
  std::string source = syntax.variables ? parse::quote_literal_text(unquoted) : parse::quote_word(line);
  drafts_.push_back({{.location = location, .line = step_->line}, options_.syntax});
  drafts_.back().revision.edits.push_back({step_->get_span(word), std::move(source)});
}

// Turns `cmp` into `cmpenv`, or adds -escaped.
parse::Edit RevisionPlan::make_command_edit(const golden::Syntax& syntax) const {
  const std::string needed = std::string(syntax.variables ? "cmpenv" : "cmp") +
                             (syntax.escaped == options_.syntax.escaped ? "" : " -escaped");
  if (const parse::Statement* statement = step_ == nullptr ? nullptr : step_->get_statement()) {
    const parse::Word& command = statement->words.front();
    if (command.is("cmp") || command.is("cmpenv")) return {step_->get_span(command), needed};
  }
  throw UpdateError(std::format("the new text needs {} at {}:{}; change that line by hand", quote(needed),
                                trace_.back().file, trace_.back().line));
}

std::vector<Revision> RevisionPlan::finish_revisions() {
  // All files of a directory are read with the flags of one line.
  golden::Syntax needed = options_.syntax;
  for (const auto& draft : drafts_) {
    needed.variables |= draft.syntax.variables;
    needed.escaped |= draft.syntax.escaped;
  }
  if (needed != options_.syntax) {
    drafts_.front().revision.edits.push_back(make_command_edit(needed));
    for (const auto& name : kept_files_) {
      const os::Content content = state_.get_files().open_file(name);
      const auto old = options_.ignores_crlf ? os::convert_crlf_to_lf(content.load()) : content.load();
      std::string text =
          golden::convert_syntax(old->view(), options_.syntax, needed, state_.get_scope().variables);
      if (text == old->view()) continue;
      drafts_.push_back({make_revision(name, content), needed});
      drafts_.back().revision.new_text = std::move(text);
      drafts_.back().revision.is_reencoding = true;
    }
  }
  std::vector<Revision> revisions;
  for (auto& [revision, syntax] : drafts_) {
    if (auto& text = revision.new_text) {
      if (syntax != needed)
        text = golden::convert_syntax(*text, syntax, needed, state_.get_scope().variables);
      if (options_.ignores_crlf) text = apply_line_endings(revision.old_text.value_or(""), *text);
    }
    for (const auto& edit : revision.edits) reject_conflicting_lines(edit);
    if (revision.location.kind == GoldenLocation::Kind::section)
      reject_conflicting_lines(make_section_edit(revision));
    revisions.push_back(std::move(revision));
  }
  return revisions;
}

}  // namespace cliscript::update
