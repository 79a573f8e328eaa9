#include "cli/terminal_reviewer.h"

#include <algorithm>
#include <format>
#include <functional>

#include "base/strings.h"
#include "core/outcome.h"
#include "os/files.h"
#include "os/paths.h"
#include "os/process.h"
#include "os/system.h"
#include "report/style.h"
#include "report/summary.h"
#include "text/diff.h"
#include "text/escapes.h"
#include "update/golden_location.h"

namespace cliscript::cli {
namespace {

// Returns nullopt at the end of the input, or on an interrupt, which makes the read fail.
std::optional<std::string> read_answer() {
  std::optional<std::string> answer;
  try_run([&answer] {
    const os::Reader read = os::open_stream("-");
    std::string line;
    for (char byte = 0; os::get_interrupt_count() == 0 && read({&byte, 1}) == 1; line += byte) {
      if (byte != '\n') continue;
      answer = to_lowercase(trim(line));
      return;
    }
  });
  return answer;
}

std::string format_change(const update::FileChange& change, const report::Style& style) {
  // Secrets are redacted first, since the diff's markers and escapes would hide them from the search.
  const std::string before = style.redact_secrets(change.before.value_or(""));
  const std::string after = style.redact_secrets(change.after);
  if (before == after) return change.before ? "(only a secret differs)\n" : "(empty)\n";
  constexpr std::size_t kMaxBinaryDiffBytes = 4096;
  if (after.size() > kMaxBinaryDiffBytes && text::looks_binary(after.substr(0, kMaxBinaryDiffBytes)))
    return std::format("(binary data: {} bytes become {} bytes)\n", before.size(), after.size());
  return style.colour_diff(text::compute_full_diff(before, after));
}

}  // namespace

TerminalReviewer::TerminalReviewer(bool is_coloured)
    : is_coloured_(is_coloured), directory_(os::get_current_directory()) {}

std::string format_changed_path(const std::string& path, const std::string& directory) {
  const bool is_below = directory != os::get_parent_path(directory) && os::is_within(directory, path);
  return report::Style(false).format_line(is_below ? update::make_relative_name(directory, path) : path,
                                          4000);
}

bool TerminalReviewer::is_available() { return os::is_stdin_terminal() && os::is_stdout_terminal(); }

std::optional<std::string> TerminalReviewer::find_declined_file(std::string_view author,
                                                                const update::FileChanges& changes,
                                                                std::span<const std::string> paths,
                                                                const text::Secrets& secrets) {
  const auto get_key = [&changes](const std::string& path) {
    return std::pair(path, std::hash<std::string>()(changes.at(path).after));
  };
  const auto is_declined = [&](const std::string& path) {
    return has_quit_ || declined_changes_.contains(get_key(path));
  };
  if (const auto path = std::ranges::find_if(paths, is_declined); path != paths.end())
    return format_changed_path(*path, directory_);

  const report::Style style(is_coloured_, &secrets);
  for (std::size_t index = 0; index < paths.size() && !accepts_all_; ++index) {
    const update::FileChange& change = changes.at(paths[index]);
    std::string name = format_changed_path(paths[index], directory_);
    std::string heading = std::format("{}{}", name, change.before ? "" : " (new file)");
    if (!author.empty()) heading += std::format(", for {}", style.format_line(author, 4000));
    if (paths.size() > 1)
      heading += std::format(" (file {} of {}, which are written only together)", index + 1, paths.size());
    const std::string diff = format_change(change, style);
    // A line that was typed before the diff appeared is no answer to it.
    os::discard_terminal_input();
    os::write_output(std::format("{}\n{}\n{}", report::kClearLine,
                                 style.apply_colour(report::Colour::bold, heading), diff));
    if (ask_for_approval(std::format("write {}? [y/n/a/q] ", name))) continue;
    declined_changes_.insert(get_key(paths[index]));
    return name;
  }
  return std::nullopt;
}

bool TerminalReviewer::ask_for_approval(std::string_view question) {
  while (true) {
    os::write_output(question);
    const std::optional<std::string> answer = read_answer();
    if (!answer) os::write_output("\n");
    has_quit_ = !answer || answer == "q" || answer == "quit";
    accepts_all_ = answer == "a" || answer == "all";
    if (accepts_all_ || answer == "y" || answer == "yes") return true;
    if (has_quit_ || answer == "n" || answer == "no") return false;
    os::write_output("y: write it; n: keep the old text; a: write it and all later changes; q: quit\n");
  }
}

}  // namespace cliscript::cli
