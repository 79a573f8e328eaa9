#include "update/record.h"

#include <algorithm>
#include <ranges>
#include <span>

#include <format>
#include "base/quoting.h"
#include "base/strings.h"
#include "engine/run_once.h"
#include "os/file_trees.h"
#include "os/paths.h"
#include "os/programs.h"
#include "parse/markdown.h"
#include "parse/reference.h"
#include "parse/shell_command.h"
#include "parse/txtar.h"
#include "update/mismatch_handlers.h"
#include "update/recorded_inputs.h"
#include "update/transaction.h"

namespace cliscript::update {
namespace {

using namespace std::chrono_literals;

// Standard input that is idle for this long has ended, as when a CI job leaves a pipe open.
constexpr auto kInputTimeout = 2s;
constexpr unsigned kSetGroupIdBit = 02000;

class Recording {
 public:
  Recording(const engine::Settings& settings, const std::vector<std::string>& command, bool is_markdown)
      : settings_(settings), inputs_(settings.secrets), is_markdown_(is_markdown) {
    const std::string& program = command.front();
    words_.push_back(os::has_separator(program) ? os::make_absolute(os::get_current_directory(), program)
                                                : program);
    for (const auto& argument : std::span(command).subspan(1)) {
      if (argument.contains("\n"))
        throw_script_error("an argument contains a newline, which a script's line cannot");
      words_.push_back(inputs_.copy_argument(argument));
    }
    take_standard_input();
    if (const auto secret = settings.secrets.find_in(inputs_.commands + format_sections(false)))
      throw_script_error("a file's name contains the value of ${}, which must not go into a script", *secret);
  }

  // The script that only runs the command, whatever its status.
  [[nodiscard]] std::string format_trial() const {
    return inputs_.commands + format_exec_lines("? exec") + format_sections(false);
  }

  void record_results(engine::State& state) {
    status_ = state.get_launch_history().last_status;
    for (const std::string stream : {"stdout", "stderr"}) {
      const std::string_view text = state.get_files().get_stream(stream)->view();
      output_ += text;
      if (!is_markdown_)
        checks_ += text.empty() ? std::format("! {} .\n", stream) : add_comparison(stream, stream);
    }
    add_file_checks(state.get_workspace());
  }

  // The script with its checks, and with empty goldens.
  [[nodiscard]] std::string format_draft() const {
    if (is_markdown_) return format_markdown();
    return std::format(
        "{}{}{}\n{}{}", inputs_.commands,
        format_exec_lines(status_ == 0 ? "exec"
                                       : std::format("exec -exit={}", static_cast<unsigned>(status_))),
        checks_, format_sections(false), goldens_);
  }

 private:
  void take_standard_input() {
    if (os::is_stdin_terminal()) return;
    const engine::Workspace scratch("input");
    const std::string saved = os::join_path(scratch.get_work_directory(), "input");
    os::save_input(saved, kInputTimeout);
    const std::uint64_t size = os::get_file_info(saved).size;
    if (size > RecordedInputs::kMaxBytes)
      throw_script_error("standard input is over the limit of 1 MiB for --record; nothing was run");
    if (size == 0) return;
    input_ = inputs_.reserve_name("input");
    inputs_.add_file(input_, os::read_file(saved).view());
  }

  std::string add_comparison(const std::string& word, const std::string& name) {
    std::string plain = replace_all(name, "/", "-");
    std::erase_if(plain, [](char c) { return !parse::is_name_character(c) && c != '-' && c != '.'; });
    const std::string golden = inputs_.reserve_name("expected-" + plain);
    goldens_ += parse::format_section(golden, "");
    return std::format("cmp {} {}\n", word, golden);
  }

  [[nodiscard]] std::string quote_entry_name(const std::string& name) const {
    if (name.contains('\n'))
      throw_fatal("the command made a file with a newline in its name, which no script can check");
    // stdout, stderr and ttyout would name the streams.
    const bool is_ambiguous =
        name == "stdout" || name == "stderr" || name == "ttyout" || name.starts_with('-');
    return quote_argument(is_ambiguous ? "./" + name : name, false);
  }

  void add_content_check(const std::string& name, const std::string& path, std::uint64_t size,
                         const RecordedInputs::Entry& before) {
    const bool is_small = size <= RecordedInputs::kMaxBytes;
    if (before.kind == os::FileKind::regular && is_small && os::read_file(path).view() == before.content)
      return;
    checks_ += is_small && size > 0 && ++compared_file_count_ <= RecordedInputs::kMaxFiles
                   ? add_comparison(quote_entry_name(name), settings_.secrets.redact(name))
                   : std::format("exists -size={} {}\n", size, quote_entry_name(name));
  }

  // Checks how an entry other than a link differs from `before`.
  void add_entry_checks(const std::string& name, const std::string& path,
                        const RecordedInputs::Entry& before) {
    const os::FileInfo info = os::get_file_info(path);
    const bool is_directory = info.kind == os::FileKind::directory;
    const bool is_new = before.kind != info.kind;
    const unsigned default_mode = is_directory ? RecordedInputs::kDirectoryMode : RecordedInputs::kFileMode;
    // A directory may inherit its set-group-id bit.
    const unsigned mode = (info.mode | info.special_mode) & ~(is_directory ? kSetGroupIdBit : 0U);
    if (info.kind == os::FileKind::regular) {
      add_content_check(name, path, info.size, before);
    } else if (is_new && (!is_directory || os::list_directory(path).empty())) {
      // A directory that is not empty is checked through its entries.
      checks_ += std::format("exists {}\n", quote_entry_name(is_directory ? name + "/" : name));
    }
    if (((mode ^ (is_new ? default_mode : before.mode)) & os::get_supported_mode_bits()) != 0)
      checks_ += std::format("exists -mode={:03o} {}\n", mode, quote_entry_name(name));
  }

  void add_file_checks(const engine::Workspace& workspace) {
    auto unseen = inputs_.get_entries();
    bool has_changed_link = false;
    os::walk_tree(workspace.get_work_directory(), [&](const std::string& name, os::FileKind kind) {
      const std::string path = os::make_absolute(workspace.get_work_directory(), name);
      if (path == workspace.get_temp_directory()) return false;
      const auto node = unseen.extract(name);
      const RecordedInputs::Entry before = node ? std::move(node.mapped()) : RecordedInputs::Entry();
      const bool was_link = before.kind == os::FileKind::link;
      if (kind == os::FileKind::link) {
        has_changed_link |= !was_link || os::read_link(path) != before.content;
      } else {
        has_changed_link |= was_link;
        add_entry_checks(name, path, before);
      }
      return true;
    });
    for (const auto& name : std::views::keys(unseen)) {
      // The check of a removed directory covers its entries.
      if (!name.contains('/') || !unseen.contains(name.substr(0, name.rfind('/'))))
        checks_ += std::format("! exists {}\n", quote_entry_name(name));
    }
    // Only `tree` shows a link's target.
    if (has_changed_link) checks_ += "tree\n" + add_comparison("stdout", "tree");
  }

  // A value from outside is written as its variable.
  [[nodiscard]] std::string quote_argument(const std::string& text, bool for_shell) const {
    for (const auto& [name, value] : settings_.passed) {
      const std::size_t offset = text.find(value);
      if (offset == std::string::npos || !settings_.secrets.find_in(value)) continue;
      const auto quote_chunk = [&](const std::string& chunk) {
        return chunk.empty() ? "" : quote_argument(chunk, for_shell);
      };
      return quote_chunk(text.substr(0, offset)) + (for_shell ? "\"${" + name + "}\"" : "${" + name + "}") +
             quote_chunk(text.substr(offset + value.size()));
    }
    if (const auto secret = settings_.secrets.find_in(text))
      throw_script_error("an argument contains a part of ${}, which must not go into a script", *secret);
    return for_shell ? quote_for_shell(text) : parse::quote_word(text);
  }

  [[nodiscard]] std::string format_command_line(bool for_shell) const {
    std::string line;
    // Such a program would be taken for a variable.
    const bool needs_quotes = parse::is_assignment(words_.front());
    line = needs_quotes ? parse::force_quote_word(words_.front()) : quote_argument(words_.front(), for_shell);
    for (const auto& word : std::span(words_).subspan(1)) line += " " + quote_argument(word, for_shell);
    return line;
  }

  [[nodiscard]] std::string format_exec_lines(const std::string& exec) const {
    return std::format("{}{} {}\n", input_.empty() ? "" : std::format("stdin {}\n", input_), exec,
                       format_command_line(false));
  }

  [[nodiscard]] std::string format_sections(bool as_blocks) const {
    std::string text;
    for (const auto& [name, content] : inputs_.sections)
      text += as_blocks ? parse::format_block(std::format("text file={}", name), content) + "\n"
                        : parse::format_section(name, content);
    return text;
  }

  [[nodiscard]] std::string format_markdown() const {
    const auto suits_fence = [](const RecordedInputs::Section& section) {
      return quote_for_shell(section.name) == section.name && !section.name.contains(",");
    };
    const bool are_plain = inputs_.commands.empty() && std::ranges::all_of(inputs_.sections, suits_fence);
    std::string text =
        are_plain ? format_sections(true)
                  : parse::format_block("cliscript", inputs_.commands + format_sections(false)) + "\n";
    const std::string status =
        status_ == 0 ? "" : "? " + std::to_string(static_cast<unsigned>(status_)) + "\n";
    text +=
        parse::format_block("console",
                            std::format("$ {}{}\n{}", input_.empty() ? "" : std::format("cat {} | ", input_),
                                        format_command_line(true), status),
                            output_);
    return checks_.empty() ? text : text + "\n" + parse::format_block("cliscript", checks_ + goldens_);
  }

  const engine::Settings& settings_;
  RecordedInputs inputs_;
  bool is_markdown_;
  std::vector<std::string> words_;
  std::string input_;
  int status_ = 0;
  std::size_t compared_file_count_ = 0;
  std::string output_;
  std::string checks_;
  std::string goldens_;
};

}  // namespace

Result record_script(const engine::Settings& settings, const std::string& path,
                     const std::vector<std::string>& command, Observer& log, engine::DebugHook* debug_hook) {
  const auto throw_file_exists = [&path] {
    throw_script_error("{} exists, and --record never overwrites", path);
  };
  if (os::get_link_info(path).kind != os::FileKind::missing) throw_file_exists();
  const bool is_markdown = parse::is_markdown_name(path);
  Recording recording(settings, command, is_markdown);

  const engine::Script trial(path, is_markdown ? parse::format_block("cliscript", recording.format_trial())
                                               : recording.format_trial());
  Result first =
      engine::run_once(settings, trial, {}, log,
                       {.hooks = {.debug_hook = debug_hook},
                        .has_next_run = [] { return true; },
                        .after_test = [&](engine::State& state) { recording.record_results(state); }});
  if (first.verdict != Verdict::passed) return first;

  const engine::Script draft(path, recording.format_draft());
  RevisionCollector collector(Claims("", ""));
  const auto annotate_failure = [](Diagnostic& diagnostic) {
    diagnostic.reason.insert(0, "not recorded: when the command ran again, ");
  };
  Result result = engine::run_once(
      settings, draft, {}, log,
      collector.attach_to({.hooks = {.debug_hook = debug_hook}, .annotate_failure = annotate_failure}));
  if (result.verdict != Verdict::passed) return result;
  if (os::get_link_info(path).kind != os::FileKind::missing) throw_file_exists();
  const FileChanges changes{
      {os::resolve_symlinks(os::make_absolute(os::get_current_directory(), path)),
       {.before = std::nullopt,
        .after = draft.get_document().apply_edits(collector.get_revisions().get_script_edits())}}};
  Transaction(changes, settings.timeout).write();
  result.detail = "recorded";
  return result;
}

}  // namespace cliscript::update
