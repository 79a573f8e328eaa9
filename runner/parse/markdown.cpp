#include "parse/markdown.h"

#include <algorithm>
#include <array>
#include <format>

#include <span>

#include "base/errors.h"
#include "base/strings.h"
#include "parse/commonmark.h"
#include "parse/shell_command.h"
#include "parse/txtar.h"

namespace cliscript::parse {
namespace {

using BlockLines = std::span<const BlockLine>;

constexpr auto kTranscriptLanguages =
    std::to_array<std::string_view>({"console", "trycmd", "shell-session", "shellsession", "sh-session"});
constexpr std::size_t kMaxCommandLines = 1'000;

// The attributes in the info string of an opening fence.
struct FenceInfo {
  explicit FenceInfo(std::string_view text) {
    constexpr std::string_view kSeparators = " \t,{}";
    while (text.remove_prefix(std::min(text.find_first_not_of(kSeparators), text.size())), !text.empty()) {
      const bool names_file = take_prefix(text, "file=");
      const std::string_view first_character = text.substr(0, 1);
      if (names_file && (take_prefix(text, "\"") || take_prefix(text, "'"))) {
        file = take_until(text, first_character);
        continue;
      }
      const std::string_view word = text.substr(0, text.find_first_of(kSeparators));
      text.remove_prefix(word.size());
      if (names_file) {
        file = word;
        continue;
      }
      // A quoted value, such as a renderer's title='...', contains no attributes.
      const std::string_view delimiter = word.substr(std::min(word.find_first_of("\"'"), word.size()), 1);
      if (!delimiter.empty() && std::ranges::count(word, delimiter.front()) == 1 &&
          (delimiter == "\"" || word.contains("='") || word.starts_with('\'')))
        take_until(text, delimiter);
      is_ignored |= word == "ignore";
      if (language.empty()) language = to_lowercase(word.substr(word.starts_with('.') ? 1 : 0));
    }
  }
  [[nodiscard]] bool is_transcript() const { return std::ranges::contains(kTranscriptLanguages, language); }
  [[nodiscard]] bool is_executable() const {
    return !is_ignored && (file || is_transcript() || language == "cliscript");
  }

  std::string language;
  std::optional<std::string> file;
  bool is_ignored = false;
};

// Whether a comment whose content starts with `text` contains script lines.
bool is_script_comment(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return take_prefix(text, "cliscript") && (text.empty() || text.find_first_of(": \t") == 0);
}

// An inline script comment is not a block, so it would be skipped silently. One in a code span is text.
void reject_inline_script_comment(std::string_view text, std::size_t line_number) {
  std::ptrdiff_t backtick_count = 0;
  while (text.contains("<!--")) {
    const std::string_view before = take_until(text, "<!--");
    backtick_count += std::ranges::count(before, '`');
    const bool is_code = backtick_count % 2 == 1 || before.ends_with('`') || before.ends_with('\\');
    if (!is_code && is_script_comment(text))
      throw InputError("a cliscript comment must start its line, with an indent of less than four spaces",
                       line_number);
  }
}

// Reduces the lines of `comment` to the text between its delimiters, without the blanks before "-->".
// Returns whether it has that closing delimiter.
bool strip_comment_delimiters(Block& comment) {
  BlockLine& last = comment.lines.back();
  const std::size_t closing_offset = last.text.find("-->");
  if (closing_offset != std::string::npos) {
    reject_inline_script_comment(std::string_view(last.text).substr(closing_offset), last.number);
    last.text.resize(std::string_view(last.text).substr(0, closing_offset).find_last_not_of(kBlanks) + 1);
    comment.end = last.text.empty() ? last.begin : last.text_begin + last.text.size();
    if (last.text.empty()) comment.lines.pop_back();
  }
  constexpr std::size_t kOpeningLength = std::string_view("<!--").size();
  comment.lines.front().text.erase(0, kOpeningLength);
  comment.lines.front().text_begin += kOpeningLength;
  return closing_offset != std::string::npos;
}

bool starts_with_marker(std::string_view line, char marker) {
  return line.size() > 1 && line.front() == marker && (line[1] == ' ' || line[1] == '\t');
}

std::string_view strip_fence(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of("`~"), text.size()));
}

// Whether `line`, outside any block, would open a fenced block that runs.
bool is_executable_fence(const BlockLine& line) {
  const std::string_view text = trim(line.text);
  return starts_with_fence(text) && FenceInfo(strip_fence(text)).is_executable();
}

// Whether `line`, outside any block, would open an executable fence or a script comment in some container.
bool opens_executable_block(const BlockLine& line) {
  std::string_view text = strip_container_markers(trim(line.text));
  return is_executable_fence({.text = std::string(text)}) ||
         (take_prefix(text, "<!--") && is_script_comment(text));
}

// Whether the raw HTML `block` contains an executable block, or the start of a comment that continues after
// it.
bool is_misparsed_html(const Block& block) {
  if (block.kind != Block::Kind::html) return false;
  bool is_in_comment = false;
  for (const auto& line : block.lines) {
    if (opens_executable_block(line)) return true;
    is_in_comment = (is_in_comment || trim(line.text).starts_with("<!--")) && !line.text.contains("-->");
  }
  return is_in_comment;
}

bool is_executable_block(const Block& block) {
  if (block.kind == Block::Kind::comment) return std::ranges::any_of(block.lines, opens_executable_block);
  return block.kind == Block::Kind::fenced && FenceInfo(block.info).is_executable();
}

// CommonMark needs a blank line after a tag such as <details>, and before a list that does not start at 1.
// Omitting it must neither disable a test nor enable one that is commented out.
std::vector<Block> find_intended_blocks(std::string_view text) {
  std::vector<Block> blocks = find_blocks(text);
  if (std::ranges::any_of(blocks, is_misparsed_html)) return find_blocks(text, BlockRules::lenient);
  const auto hides_executable_block = [](const Block& block) {
    return (block.kind == Block::Kind::indented || block.kind == Block::Kind::prose) &&
           std::ranges::any_of(block.lines, opens_executable_block);
  };
  if (std::ranges::none_of(blocks, hides_executable_block)) return blocks;
  std::vector<Block> lenient_blocks = find_blocks(text, BlockRules::lenient);
  if (std::ranges::count_if(lenient_blocks, is_executable_block) >
      std::ranges::count_if(blocks, is_executable_block))
    return lenient_blocks;
  return blocks;
}

// A line without its container's prefix ends the container and the fenced block in it. The intended closing
// fence then opens a block, which must not hide an executable one.
void reject_stray_closing_fences(const std::vector<Block>& blocks) {
  const Block* unclosed = nullptr;
  for (const auto& block : blocks) {
    if (block.kind != Block::Kind::fenced) continue;
    if (unclosed != nullptr && block.info.empty() && block.fence == unclosed->fence) {
      const auto hidden = std::ranges::find_if(block.lines, opens_executable_block);
      if (hidden != block.lines.end()) {
        throw InputError(std::format("this line ends the list item or block quote of the fence on line {}, "
                                     "so the fence on line {} "
                                     "opens a block that hides line {}; start this line with '{}'",
                                     unclosed->line, block.line, hidden->number, unclosed->prefix),
                         unclosed->line + unclosed->lines.size() + 1);
      }
    }
    unclosed = block.has_closing_fence ? nullptr : &block;
  }
}

bool is_blank(const BlockLine& line) { return trim(line.text).empty(); }

BlockLines trim_blank_lines(BlockLines lines) {
  while (!lines.empty() && is_blank(lines.back())) lines = lines.first(lines.size() - 1);
  return lines;
}

std::string join_lines(BlockLines lines) {
  std::string text;
  for (const auto& line : lines) (text += line.text) += '\n';
  return text;
}

std::optional<int> parse_status(std::string_view word) {
  if (word == "success") return 0;
  if (word == "failed") return std::nullopt;
  constexpr std::size_t kMaxStatus = 0xFFFF'FFFF;
  return static_cast<int>(parse_integer(word, "a status: write a number, failed or success", 0, kMaxStatus));
}

class MarkdownReader {
 public:
  MarkdownReader(Document& document, bool bare_fences_run)
      : document_(document), bare_fences_run_(bare_fences_run) {}

  void read_block(Block& block) {
    if (block.kind == Block::Kind::comment) return read_comment(block);
    if (block.kind != Block::Kind::fenced) return check_inert_block(block);
    if (block.reaches_end_of_file)
      throw InputError(std::format("the fence {} is never closed", block.fence), block.line);
    warn_if_closed_late(block);
    const FenceInfo info(block.info);
    if (info.is_ignored) return;
    if (info.file) {
      add_file(block, *info.file);
    } else if (info.language == "cliscript") {
      add_script(block, make_line_context(block, false));
    } else if (info.is_transcript() || (info.language.empty() && bare_fences_run_)) {
      add_transcripts(block);
    } else {
      warn_if_transcript(block, info.language.empty() ? "it names no language"
                                                      : std::format("its language is {}", info.language));
    }
  }

 private:
  const LineContext* make_line_context(const Block& block, bool has_transcripts) {
    const auto describe_conflict = [fence = block.fence,
                                    has_transcripts](std::string_view line) -> std::string {
      if (fence.empty() && line.contains("-->")) return "the end of the comment";
      if (line.ends_with('\r')) return "ending without its CR, which Markdown cannot preserve";
      if (!fence.empty() && closes_fence(line, fence))
        return "the end of the block; give the block a longer fence";
      return has_transcripts && starts_with_marker(line, '$') ? "a command; match it with [..] by hand" : "";
    };
    return document_.retain(LineContext{.prefix = block.prefix, .describe_conflict = describe_conflict});
  }

  void warn_not_run(std::size_t line_number, std::string_view cause) {
    document_.warnings.push_back(
        {.line = line_number,
         .reason = std::format("this block looks like a transcript, but does not run since {}; fence it as "
                               "console, or add ignore",
                               cause)});
  }

  void warn_if_transcript(const Block& block, std::string_view cause) {
    const auto first = std::ranges::find_if(
        block.lines, [](const BlockLine& line) { return !is_blank(line) && !line.text.starts_with('#'); });
    if (first != block.lines.end() && starts_with_marker(trim(first->text), '$'))
      warn_not_run(block.line, cause);
  }

  void warn_inert_fence(const BlockLine& fence, std::string_view cause) {
    document_.warnings.push_back(
        {.line = fence.number,
         .reason = std::format("this block does not run since {}, or add ignore", cause)});
  }

  void warn_if_contains_fence(const Block& block, std::string_view cause) {
    const auto fence = std::ranges::find_if(block.lines, is_executable_fence);
    if (fence == block.lines.end()) return;
    const std::string_view text = trim(fence->text);
    const bool has_invalid_info = text.starts_with('`') && strip_fence(text).contains('`');
    warn_inert_fence(*fence, has_invalid_info ? "its info string has a backtick; fence it with ~~~" : cause);
  }

  // Reports an executable block that `block` contains because its closing fence is missing or over-indented.
  void warn_if_closed_late(const Block& block) {
    bool has_indented_closing_fence = false;
    for (const auto& line : block.lines) {
      has_indented_closing_fence |= closes_fence(trim(line.text), block.fence);
      if ((has_indented_closing_fence || line.text.starts_with(block.fence)) && is_executable_fence(line)) {
        return warn_inert_fence(
            line,
            std::format("the fence on line {} is still open; close it with the same indent", block.line));
      }
    }
  }

  // Reports what looks executable in indented code, raw HTML or prose.
  void check_inert_block(const Block& block) {
    warn_if_contains_fence(block, "it is indented by a tab or four spaces; indent it less");
    if (block.kind == Block::Kind::indented) warn_if_transcript(block, "it is indented and has no fence");
    bool is_in_pre_element = false;
    for (const auto& line : block.lines) {
      reject_inline_script_comment(line.text, line.number);
      std::string_view text = trim(line.text);
      if (!is_in_pre_element && !text.starts_with("<pre")) continue;
      while (text.starts_with('<')) take_until(text, ">");
      is_in_pre_element = text.empty();
      if (starts_with_marker(trim(text), '$')) warn_not_run(line.number, "it is an HTML element");
    }
  }

  void read_comment(Block& block) {
    const bool is_closed = strip_comment_delimiters(block);
    block.lines.erase(block.lines.begin(), std::ranges::find_if_not(block.lines, is_blank));
    if (block.lines.empty()) return;
    BlockLine& first = block.lines.front();
    if (!is_script_comment(first.text))
      return warn_if_contains_fence(block, "it is inside an HTML comment; move it out");
    if (!is_closed) throw InputError("the comment <!-- is never closed", block.line);
    std::string_view rest = first.text;
    take_until(rest, "cliscript");
    first.begin = first.text_begin += first.text.size() - rest.size();
    first.text = (rest.starts_with(':') ? "# cliscript" : "") + std::string(rest);
    add_script(block, make_line_context(block, false));
  }

  void add_script(const Block& block, const LineContext* context) {
    std::vector<std::size_t> line_offsets{0};
    for (const auto& line : block.lines) line_offsets.push_back(line_offsets.back() + line.text.size() + 1);
    const auto locate = [&](std::size_t offset, bool includes_prefix) {
      const auto index =
          static_cast<std::size_t>(std::ranges::upper_bound(line_offsets, offset) - line_offsets.begin()) - 1;
      if (index == block.lines.size()) return block.end;
      return includes_prefix ? block.lines[index].begin
                             : block.lines[index].text_begin + offset - line_offsets[index];
    };
    add_archive({.text = document_.retain(join_lines(block.lines)),
                 .first_line = block.lines.empty() ? block.line : block.lines.front().number,
                 .context = context,
                 .locate = locate},
                document_);
  }

  void add_file(const Block& block, const std::string& name) {
    if (name.empty()) throw InputError("file= needs a name", block.line);
    const Span body{block.lines.empty() ? block.end : block.lines.front().begin, block.end,
                    make_line_context(block, false)};
    const Section section{.name = document_.retain(name),
                          .content = document_.retain(join_lines(block.lines)),
                          .line = block.line,
                          .body = body,
                          .whole = body};
    document_.add({.line = block.line, .content = Unpack{{section}}});
  }

  void add_transcripts(const Block& block) {
    const LineContext* context = make_line_context(block, true);
    BlockLines lines = block.lines;
    while (!lines.empty() && is_blank(lines.front())) lines = lines.subspan(1);
    if (!lines.empty() && !starts_with_marker(lines.front().text, '$')) {
      document_.add(
          {.line = lines.front().number,
           .source = document_.retain(lines.front().text),
           .content = SyntaxError{
               "a transcript starts with '$ ' and a command; mark the block ignore if it is not one"}});
      return;
    }
    while (!lines.empty()) add_transcript(lines, context);
  }

  // Removes the command's lines from the front of `lines`, and joins them with newlines.
  static std::string take_command(BlockLines& lines) {
    std::string command = lines.front().text.substr(2);
    for (std::size_t count = 1; lines = lines.subspan(1), !lines.empty(); ++count) {
      const std::string& line = lines.front().text;
      const bool has_marker = starts_with_marker(line, '>') ||
                              (line == ">" && detect_continuation(command) != LineContinuation::complete);
      if (!has_marker &&
          (!command.ends_with('\\') || detect_continuation(command) != LineContinuation::backslash))
        break;
      if (count == kMaxCommandLines)
        throw InputError("a command is over the limit of 1,000 lines", lines.front().number);
      (command += '\n') += has_marker ? line.substr(std::min<std::size_t>(2, line.size())) : line;
    }
    return command;
  }

  void add_transcript(BlockLines& lines, const LineContext* context) {
    const BlockLines initial_lines = lines;
    const auto get_consumed_end = [&] { return initial_lines[initial_lines.size() - lines.size() - 1].end; };
    const std::string_view source = document_.retain("$ " + take_command(lines));
    Step step{.line = initial_lines.front().number,
              .source = document_.retain(replace_all(source, "\\\n", "")),
              .offset = initial_lines.front().text_begin};
    Transcript transcript{
        .commands = {}, .source = source, .status_span = {get_consumed_end(), get_consumed_end(), context}};
    std::string_view status = "success";
    if (!lines.empty() && starts_with_marker(lines.front().text, '?')) {
      status = trim(std::string_view(lines.front().text).substr(1));
      lines = lines.subspan(1);
      transcript.status_span.end = get_consumed_end();
    }
    transcript.output_line = initial_lines[initial_lines.size() - lines.size() - 1].number + 1;
    const auto is_command = [](const BlockLine& line) { return starts_with_marker(line.text, '$'); };
    BlockLines output(lines.begin(), std::ranges::find_if(lines, is_command));
    lines = lines.subspan(output.size());
    output = trim_blank_lines(output);
    transcript.has_closing_prompt = lines.empty() && !output.empty() && output.back().text == "$";
    if (transcript.has_closing_prompt) output = trim_blank_lines(output.first(output.size() - 1));
    transcript.output = document_.retain(join_lines(output));
    transcript.output_span = {transcript.status_span.end,
                              output.empty() ? transcript.status_span.end : output.back().end, context};
    if (status == "skipped") return;
    try {
      transcript.commands = read_shell_command(source.substr(2));
      transcript.status = parse_status(status);
      // A prompt followed only by a comment adds no step.
      if (transcript.commands.empty() && transcript.output.empty() && transcript.status == 0) return;
      step.content = std::make_unique<const Transcript>(std::move(transcript));
    } catch (const InputError& error) {
      step.content = SyntaxError{error.what()};
    }
    document_.add(std::move(step));
  }

  Document& document_;
  bool bare_fences_run_;
};

}  // namespace

bool is_markdown_name(std::string_view file_name) {
  const std::string name = to_lowercase(file_name);
  return name.ends_with(".md") || name.ends_with(".markdown") || name.ends_with(".trycmd");
}

void read_markdown(std::string_view file_name, Document& document) {
  document.no_commands_error = "there is nothing to run: the file has no console block with a '$ ' command";
  document.input_directory = std::string(file_name.substr(0, file_name.rfind('.'))) + ".in";
  MarkdownReader reader(document, file_name.ends_with(".trycmd"));
  std::vector<Block> blocks = find_intended_blocks(document.text);
  reject_stray_closing_fences(blocks);
  for (auto& block : blocks) reader.read_block(block);
}

std::vector<Edit> make_transcript_edits(const Transcript& transcript, int status, std::string output) {
  std::vector<Edit> edits;
  const bool has_status_line = transcript.status_span.end > transcript.status_span.begin;
  const bool status_matches = transcript.status ? *transcript.status == status : status != 0;
  // A status line keeps the first output line from being parsed as a status or a continuation.
  const bool needs_status_line =
      status != 0 || starts_with_marker(output, '?') || starts_with_marker(output, '>');
  if (!status_matches || (needs_status_line && !has_status_line))
    edits.push_back({transcript.status_span,
                     needs_status_line ? std::format("? {}\n", static_cast<unsigned>(status)) : ""});
  if (output != transcript.output) edits.push_back({transcript.output_span, std::move(output)});
  return edits;
}

std::string format_block(std::string_view info, std::string_view content, std::string_view later_content) {
  std::string fence = "```";
  for (const std::string_view text : {content, later_content}) {
    std::size_t backtick_count = 0;
    for (const char c : text) {
      backtick_count = c == '`' ? backtick_count + 1 : 0;
      if (backtick_count == fence.size()) fence += '`';
    }
  }
  return std::format("{0}{1}\n{2}{0}\n", fence, info, content);
}

}  // namespace cliscript::parse
