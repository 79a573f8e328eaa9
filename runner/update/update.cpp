// A first run collects revisions. A second verifies that the script passes with them, and a third, with
// perturbed goldens, that the output does not depend on them. Only then are the user's files written, and if
// programs could read any of them, a last run confirms the result.

#include "update/update.h"

#include <algorithm>
#include <chrono>
#include <format>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include <utility>
#include "base/strings.h"
#include "os/files.h"
#include "update/change_log.h"
#include "update/mismatch_handlers.h"
#include "update/perturbation.h"
#include "update/reviewer.h"
#include "update/revised_script.h"
#include "update/row_journal.h"
#include "update/transaction.h"

namespace cliscript::update {
namespace {

using LocationKind = GoldenLocation::Kind;

// A table's update is tried on at most this many of its other cases.
constexpr std::size_t kMaxSiblings = 8;

bool is_failure(const Result& result) { return result.verdict >= Verdict::failed; }

void annotate_rerun_failure(Diagnostic& diagnostic) {
  diagnostic.reason.insert(0, "not updated: with the new text, ");
  if (!diagnostic.diff.empty())
    diagnostic.notes.emplace_back(
        "the output varies between runs, or one golden is compared with two different outputs");
}

std::string get_file_text(const engine::Script& script) { return script.get_document().apply_edits({}); }

bool has_section(const engine::Script& script, const parse::Section& expected) {
  const auto& steps = script.get_document().steps;
  return std::ranges::any_of(steps, [&expected](const parse::Step& step) {
    return step.get_unpack() != nullptr &&
           std::ranges::any_of(step.get_unpack()->sections, [&](const parse::Section& section) {
             return section.name == expected.name && section.content == expected.content;
           });
  });
}

// One attempt to update one script, or one case of a table.
class Attempt {
 public:
  // `original` is the script as this runner first read it. Other cases may have changed it into `script`.
  Attempt(const Options& options, const engine::Settings& settings, const engine::Script& original,
          const engine::Script& script, const engine::Case& table_case, Observer& log,
          engine::DebugHook* debug_hook)
      : options_(options),
        settings_(settings),
        original_(original),
        script_(script),
        case_(table_case),
        log_(log),
        debug_hook_(debug_hook),
        path_(os::find_real_path(script.get_path()).value_or(script.get_path())),
        collector_(Claims(options.claims_directory, script.get_path())) {}

  // Returns nothing if another case has changed the script meanwhile and `may_retry` is set.
  std::optional<Result> run(bool may_retry) {
    collect_revisions();
    if (!revisions_.empty() && !is_failure(result_) && options_.defer_changes) {
      options_.defer_changes();
      return result_;
    }
    if (!revisions_.empty() && !is_failure(result_)) substitute_varying_values();
    if (is_failure(result_)) return result_;
    const Outcome outcome = try_run([this] {
      reject_overwritten_matches();
      if (!revisions_.empty()) apply_revisions();
    });
    if (!outcome.has_passed() && may_retry && !is_declined_ && !has_content(path_, get_file_text(script_)))
      return std::nullopt;
    if (!outcome.has_passed()) {
      log_.on_failure({.trace = {{script_.get_name(), std::max<std::size_t>(line_, 1)}},
                       .reason = std::format("not updated: {}", outcome.diagnostic.reason)});
    }
    if (!outcome.has_passed() || is_failure(result_)) result_.verdict = Verdict::failed;
    return result_;
  }

 private:
  [[nodiscard]] bool is_table() const { return !script_.get_directives().axes.empty(); }

  [[nodiscard]] engine::Settings make_quiet_settings() const {
    engine::Settings quiet = settings_;
    quiet.keep_directory = false;
    return quiet;
  }

  void collect_revisions() {
    const auto earlier = result_.elapsed;
    result_ =
        engine::run_once(settings_, script_, case_, log_,
                         collector_.attach_to({.hooks = {.debug_hook = debug_hook_},
                                               .has_next_run = [this] { return !revisions_.empty(); }}));
    result_.elapsed += earlier;
  }

  // A short captured value is written by name only if another run captures a different one.
  void substitute_varying_values() {
    if (!collector_.get_captured_values().has_short_values()) return;
    Observer null_log;
    RevisionCollector other(Claims("", ""));
    result_.elapsed +=
        engine::run_once(make_quiet_settings(), script_, case_, null_log, other.attach_to({})).elapsed;
    auto varying = collector_.get_captured_values().find_varying(other.get_captured_values());
    if (!varying) return;
    collector_ = RevisionCollector(collector_.get_claims(), {}, std::move(*varying));
    collect_revisions();
  }

  [[nodiscard]] ProposedFiles make_overlay() const {
    ProposedFiles overlay;
    for (const auto& [path, change] : changes_) {
      if (path != path_) overlay.add(path, change.after);
    }
    return overlay;
  }

  // Returns whether the script has passed.
  bool rerun(const RevisedScript& revised, const ProposedFiles& overlay, bool has_next_run) {
    const auto earlier = result_.elapsed;
    result_ = engine::run_once(settings_, revised.get_script(), revised.adapt_case(case_), log_,
                               {.hooks = {.overlay = &overlay, .debug_hook = debug_hook_},
                                .annotate_failure = annotate_rerun_failure,
                                .has_next_run = [has_next_run] { return has_next_run; }});
    result_.elapsed += earlier;
    return !is_failure(result_);
  }

  void reject_inputs() {
    const auto start_time = os::Clock::now();
    const auto proof =
        run_with_perturbed_goldens(make_quiet_settings(), script_, case_, revisions_, make_overlay());
    result_.elapsed += os::Clock::now() - start_time;
    if (proof) return;
    line_ = proof.error().line;
    throw_fatal(
        "{} is also an input of this script: it is passed to a program, or the result depends on its text; "
        "fix the program, compare with a golden of another name, or edit it by hand",
        proof.error().name);
  }

  // A client's output is no golden if its server has failed, whatever the client's exit status is.
  void reject_failed_suite() const {
    if (!settings_.suite.query_status) return;
    const engine::SuiteStatus status = settings_.suite.query_status();
    if (status.has_failed) throw_fatal("{}", status.notes.front());
  }

  [[nodiscard]] const std::string& get_file_path(const GoldenLocation& location) const {
    return location.kind == LocationKind::file ? location.path : path_;
  }

  [[nodiscard]] std::string format_test_name() const {
    return options_.find_test_name ? options_.find_test_name() : script_.get_name();
  }

  // The revised goldens that another test may revise too. A table's cases check their shared script
  // themselves.
  [[nodiscard]] std::vector<GoldenLocation> list_shared_goldens() const {
    std::vector<GoldenLocation> locations;
    for (const Revision& revision : revisions_.get_all()) {
      if (revision.location.kind == LocationKind::file || !is_table()) locations.push_back(revision.location);
    }
    return locations;
  }

  // A golden that another test of this run has rewritten, with a text that is not ours.
  [[nodiscard]] std::optional<std::pair<GoldenLocation, RecordedWrite>> find_conflicting_write() const {
    for (const GoldenLocation& location : list_shared_goldens()) {
      const std::string& path = get_file_path(location);
      if (!changes_.contains(path) || has_content(path, changes_.at(path).after)) continue;
      auto write = collector_.get_claims().find_write(location);
      if (write && write->changes.contains(path) && !has_content(path, write->changes.at(path).before))
        return std::pair(location, *std::move(write));
    }
    return std::nullopt;
  }

  // Neither text is right for both tests, so the golden gets its original text again, and keeps it.
  [[noreturn]] void revert_conflicting_write(const GoldenLocation& location,
                                             const RecordedWrite& write) const {
    collector_.get_claims().add(location);
    const bool is_reverted = Transaction(write.changes, get_lock_timeout()).revert();
    if (is_reverted) change_log_.add_restored(write.changes, write.author);
    throw_fatal(
        "{} is compared with two different outputs: {} expects other text{}; give each a golden of its own",
        location.name, write.author, is_reverted ? ", and its update is undone" : "");
  }

  // A parallel test may have rewritten a golden of the script after we read it, and before we claimed it.
  void reject_overwritten_matches() const {
    for (const GoldenLocation& location : collector_.get_script_matches()) {
      const auto write = collector_.get_claims().find_write(location);
      if (!write || !write->changes.contains(path_)) continue;
      const FileChange& change = write->changes.at(path_);
      if (change.before == get_file_text(script_) && !has_content(path_, change.before))
        revert_conflicting_write(location, *write);
    }
  }

  // The other scripts and cases of this run may need a golden as it is, or have rewritten it for themselves.
  void reject_conflicts(const std::vector<std::string>& pending) const {
    if (const auto conflict = find_conflicting_write())
      throw_fatal("{} has changed since this run began", conflict->first.name);
    const auto is_claimed = [this](const GoldenLocation& location) {
      return collector_.get_claims().contains(location);
    };
    for (const Revision& revision : revisions_.get_all()) {
      const GoldenLocation& location = revision.location;
      if (!std::ranges::binary_search(pending, get_file_path(location))) continue;
      if (!revision.is_reencoding && is_claimed(location))
        throw_fatal("{} is compared with two different outputs: another test expects other text",
                    location.name);
      if (std::ranges::any_of(revision.parent_directories, is_claimed))
        throw_fatal(
            "the directory of {} is compared with two different outputs: another test expects other files",
            location.name);
      if (&script_ != &original_ && location.section != nullptr && !has_section(original_, *location.section))
        throw_fatal("{} has changed since this run began; does another case expect other text in it?",
                    location.name);
    }
    for (const auto& path : pending) {
      // Several tests may update different goldens of one script.
      if (path == path_ && (is_table() || change_log_.contains(path))) continue;
      const os::FileInfo info = os::get_file_info(path);
      if (info.modified > options_.start_time && info.modified <= std::chrono::system_clock::now())
        throw_fatal("{} has changed since this run began; does another script expect other text in it?",
                    path);
    }
  }

  // No lock is held and no script is running while the user reads, so write() must check the files again.
  void require_approval(const std::vector<std::string>& pending) {
    reject_conflicts(pending);
    const auto declined_file =
        options_.reviewer->find_declined_file(format_test_name(), changes_, pending, settings_.secrets);
    if (!declined_file) return;
    is_declined_ = true;
    throw_fatal("the change to {} was declined", *declined_file);
  }

  void record_write(const std::vector<std::string>& pending) const {
    change_log_.add(changes_, pending);
    std::vector<GoldenLocation> locations = list_shared_goldens();
    std::erase_if(locations, [&](const GoldenLocation& location) {
      return !std::ranges::binary_search(pending, get_file_path(location));
    });
    RecordedWrite write{.author = format_test_name(), .changes = {}};
    for (const auto& path : pending) write.changes.emplace(path, changes_.at(path));
    collector_.get_claims().record_write(locations, write);
    for (const auto& directory : collector_.get_revised_directories()) collector_.get_claims().add(directory);
    // A table's write has no record, but another call's test must not replace its text either.
    for (const Revision& revision : revisions_.get_all()) {
      if (is_table() && revision.location.kind != LocationKind::file)
        collector_.get_claims().add(revision.location);
    }
  }

  [[nodiscard]] parse::Duration get_lock_timeout() const {
    return script_.get_directives().timeout.value_or(settings_.timeout);
  }

  // All cases of a table share its lines and sections. `sibling` may be stale for its own reasons, but it
  // must not expect other text in the same golden, nor fail only because of this change.
  void verify_sibling(const RevisedScript& revised, const engine::Case& sibling, bool changes_script) const {
    const engine::Settings quiet = make_quiet_settings();
    Observer null_log;
    RevisionCollector collector(Claims("", ""), make_overlay());
    if (!is_failure(engine::run_once(quiet, revised.get_script(), revised.adapt_case(sibling), null_log,
                                     collector.attach_to({}))) &&
        collector.get_revisions().empty())
      return;
    std::set<std::string> revised_keys;
    const auto get_key = [](const GoldenLocation& location) {
      return location.kind == LocationKind::transcript ? "a transcript or the text of -exact" : location.name;
    };
    for (const Revision& revision : revisions_.get_all()) revised_keys.insert(get_key(revision.location));
    for (const Revision& revision : collector.get_revisions().get_all()) {
      if (revised_keys.contains(get_key(revision.location))) {
        throw_fatal(
            "{} is compared with two different outputs: the case {} expects other text; give each case a "
            "golden of its own",
            get_key(revision.location), sibling.name);
      }
    }
    if (changes_script && !is_failure(engine::run_once(quiet, script_, sibling, null_log))) {
      throw_fatal(
          "the case {} passes now, and would fail with the changed script; make that change by hand, and "
          "then update all cases",
          sibling.name);
    }
  }

  // The cases that differ from this one in one word. They read the same input files, so they may share golden
  // files.
  [[nodiscard]] std::vector<engine::Case> list_word_siblings() const {
    std::vector<engine::Case> siblings;
    for (const parse::Axis& axis : script_.get_directives().axes) {
      for (const std::size_t index : engine::sample_indexes(axis.words.size(), kMaxSiblings + 1)) {
        const std::string& word = axis.words[index];
        engine::Case sibling{.name = std::format("with {}={}", axis.variable, word),
                             .variables = case_.variables,
                             .row_names = case_.row_names};
        for (auto& [name, value] : sibling.variables) {
          if (name == axis.variable) value = word;
        }
        siblings.push_back(std::move(sibling));
      }
    }
    return siblings;
  }

  // Whether each golden is named after `name`, as "a.out" and "a/stdout" are after "a".
  [[nodiscard]] bool are_goldens_named_after(const std::string& name) const {
    return std::ranges::all_of(revisions_.get_all(), [&name](const Revision& revision) {
      const std::string path = replace_all(revision.location.path, "\\", "/") + "/";
      return path.contains(std::format("/{}.", name)) || path.contains(std::format("/{}/", name));
    });
  }

  // Whether the cases of other input files or rows may share one of our goldens.
  [[nodiscard]] bool may_share_across_inputs() const {
    const auto has_glob = [](const parse::Axis& axis) { return !axis.glob.empty(); };
    if (std::ranges::any_of(script_.get_directives().axes, has_glob))
      return !are_goldens_named_after(case_.name.substr(0, case_.name.find_first_of("./"))) ||
             !case_.row_names.empty();
    return !std::ranges::all_of(case_.row_names,
                                [this](const std::string& name) { return are_goldens_named_after(name); });
  }

  void verify_siblings(const RevisedScript& revised, bool changes_script) const {
    const bool changes_shared_text = changes_script && !changes_only_row_sections(script_, case_, revisions_);
    std::vector<engine::Case> siblings =
        changes_shared_text ? std::vector<engine::Case>() : list_word_siblings();
    if (changes_shared_text || may_share_across_inputs()) {
      for (engine::Case& other : engine::list_cases(script_, settings_.call_variables, kMaxSiblings + 1))
        siblings.push_back(std::move(other));
    }
    std::erase_if(siblings,
                  [this](const engine::Case& sibling) { return sibling.variables == case_.variables; });
    for (const std::size_t index : engine::sample_indexes(siblings.size(), kMaxSiblings))
      verify_sibling(revised, siblings[index], changes_script);
  }

  [[nodiscard]] std::string format_summary() const {
    std::set<std::string> files;
    std::vector<std::string> names;
    for (const Revision& revision : revisions_.get_all()) {
      if (files.insert(revision.location.name).second) names.push_back(revision.location.name);
    }
    return std::format("updated {}", join(names, ", "));
  }

  void write_changes(const RevisedScript& revised, bool changes_script) {
    const bool changes_other_files = !changes_.empty();
    // A case's golden is right only for the `cmp` line that it was made for, which another case could change.
    if (changes_script || is_table()) {
      changes_[path_] = {.before = get_file_text(script_),
                         .after = script_.get_document().apply_edits(revisions_.get_script_edits())};
    }
    Transaction transaction(changes_, get_lock_timeout(), path_);
    const Outcome outcome = try_run([&] {
      if (options_.reviewer != nullptr) require_approval(transaction.list_pending_paths());
      transaction.write([this](const std::vector<std::string>& pending) {
        reject_conflicts(pending);
        record_write(pending);
      });
      // The rerun showed the new files to built-in commands only, but a program may read them too.
      if (changes_other_files) rerun(revised, {}, false);
    });
    if (!outcome.has_passed() || is_failure(result_)) transaction.undo();
    if (outcome.has_passed()) return;
    if (const auto conflict = find_conflicting_write())
      revert_conflicting_write(conflict->first, conflict->second);
    throw Abort(outcome);
  }

  void apply_revisions() {
    line_ = revisions_.get_all().front().line;
    if (script_.is_standard_input()) throw_fatal("a script from standard input has no file to write to");
    for (const Revision& revision : revisions_.get_all()) {
      if (revision.location.kind == LocationKind::file)
        changes_.emplace(revision.location.path,
                         FileChange{revision.old_text, revision.new_text.value_or("")});
    }
    const bool changes_other_files = !changes_.empty();
    const bool changes_script = !revisions_.get_script_edits().empty();
    const RevisedScript revised(script_, case_, revisions_);
    if (is_table()) verify_siblings(revised, changes_script);
    if (!rerun(revised, make_overlay(), changes_other_files)) return;
    reject_inputs();
    reject_failed_suite();

    if (options_.uses_row_journal && &script_ == &original_ && !changes_other_files &&
        changes_only_row_sections(script_, case_, revisions_)) {
      RowJournal(options_, script_).add(case_, revisions_);
    } else {
      write_changes(revised, changes_script);
    }
    if (is_failure(result_)) return;
    result_.detail = format_summary();
    if (!options_.is_change_a_failure) return;
    log_.on_failure(
        {.trace = {{script_.get_name(), std::max<std::size_t>(line_, 1)}},
         .reason = std::format("{}, which fails the test because CLISCRIPT_UPDATE is set while CI is true",
                               result_.detail),
         .notes = {"to update in CI on purpose, pass --update or unset CI"}});
    result_.verdict = Verdict::failed;
  }

  const Options& options_;
  const engine::Settings& settings_;
  const engine::Script& original_;
  const engine::Script& script_;
  const engine::Case& case_;
  Observer& log_;
  engine::DebugHook* debug_hook_;
  std::string path_;
  RevisionCollector collector_;
  const RevisionSet& revisions_ = collector_.get_revisions();
  ChangeLog change_log_{options_.log_directory};
  FileChanges changes_;
  Result result_;
  bool is_declined_ = false;
  std::size_t line_ = 1;  // Line at which an error is reported.
};

}  // namespace

Result run_and_update(const Options& options, const engine::Settings& settings, const engine::Script& script,
                      const engine::Case& table_case, Observer& log, engine::DebugHook* debug_hook) {
  if (script.get_directives().xfail_line > 0)
    return engine::run_once(settings, script, table_case, log, {.hooks = {.debug_hook = debug_hook}});
  // The cases of a table update one script in parallel. Each retries if another has changed it first.
  const bool is_shared = !script.get_directives().axes.empty() && !script.is_standard_input();
  std::size_t max_retries = is_shared ? 1 : 0;
  for (std::size_t retries = 0;; ++retries) {
    std::shared_ptr<const engine::Script> newer;
    if (is_shared) {
      // If the file can no longer be read, the transaction will say that it has changed.
      try_run([&] {
        const bool may_have_changed =
            retries > 0 || os::get_file_info(script.get_path()).modified >= options.start_time;
        if (may_have_changed && !has_content(script.get_path(), get_file_text(script)))
          newer = engine::Script::load(script.get_path());
        if (retries == 1) max_retries = engine::list_cases(script, settings.call_variables).size();
      });
    }
    Attempt attempt(options, settings, script, newer ? *newer : script, table_case, log, debug_hook);
    if (const auto result = attempt.run(retries < max_retries)) return *result;
  }
}

}  // namespace cliscript::update
