#include "debug/backtrace.h"

#include <algorithm>
#include <array>
#include <map>
#include <span>

#include <format>
#include "base/strings.h"

namespace cliscript::debug {
namespace {

constexpr std::size_t kMaxFrames = 16;
constexpr std::size_t kMaxNameLength = 100;

constexpr auto kSystemFunctions = std::to_array<std::string_view>(
    {"__", "_start", "_IO_", "_Unwind_", "_GLOBAL__sub_", "std::", "<signal handler"});
// The C library's own sources have relative paths, which start in one of its directories.
constexpr auto kSystemSources = std::to_array<std::string_view>(
    {"/usr/include/", "/usr/lib/", "../sysdeps/", "./nptl/", "./stdlib/", "./assert/", "./malloc/",
     "./libio/", "./misc/", "./posix/", "./signal/", "./debug/", "./csu/", "../csu/", "./stdio-common/",
     "./string/", "./io/"});
constexpr auto kSystemLibraries =
    std::to_array<std::string_view>({"/libc.so", "/libc-", "/libm.so", "/libstdc++", "/libc++", "/libgcc_s",
                                     "/libpthread", "/libthr.", "/ld-", "/libsystem_", "/dyld"});

bool is_system(const StackFrame& frame) {
  const auto starts = [](const std::string& text) {
    return [&text](std::string_view start) { return text.starts_with(start); };
  };
  const auto is_in_library = [&frame](std::string_view name) { return frame.library.contains(name); };
  return std::ranges::any_of(kSystemFunctions, starts(frame.function)) ||
         std::ranges::any_of(kSystemSources, starts(frame.source_location)) ||
         std::ranges::any_of(kSystemLibraries, is_in_library);
}

// Removes and returns what follows `keyword`, which comes after the arguments.
std::string take_suffix(std::string_view& line, std::string_view keyword) {
  const std::size_t position = line.rfind(keyword);
  if (position == std::string_view::npos) return "";
  std::string suffix(line.substr(position + keyword.size()));
  line = line.substr(0, position);
  return suffix;
}

// Without debug information, a function's name ends in the types of its parameters, which can fill a screen.
std::string_view strip_parameters(std::string_view function) {
  if (function.ends_with(") const")) function.remove_suffix(std::string_view(" const").size());
  std::size_t depth = 0;
  for (std::size_t position = function.size(); function.ends_with(')') && position-- > 1;) {
    if (function[position] == ')') ++depth;
    if (function[position] == '(' && --depth == 0)
      return function.substr(0, function.substr(0, position).ends_with("operator") ? position + 2 : position);
  }
  return function;
}

// There the name of a function template also starts with its return type, which would hide whose it is.
std::string_view strip_return_type(std::string_view function) {
  if (!function.ends_with('>')) return function;
  std::size_t start = 0;
  std::size_t depth = 0;
  for (std::size_t position = 0;
       position < function.size() && !function.substr(0, position).ends_with("::operator"); ++position) {
    if (function[position] == '<' || function[position] == '(') ++depth;
    if ((function[position] == '>' || function[position] == ')') && depth > 0) --depth;
    if (function[position] == ' ' && depth == 0 && function[position + 1] != '<') start = position + 1;
  }
  return function.substr(start);
}

StackFrame read_frame(std::string_view line) {
  take_until(line, " ");
  line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
  if (line.starts_with("0x")) take_until(line, " in ");
  StackFrame frame;
  frame.library = take_suffix(line, " from /");
  if (!frame.library.empty()) frame.library.insert(0, "/");
  frame.source_location = take_suffix(line, ") at ");
  const bool is_nameless = line.starts_with('(') && !line.starts_with("(anonymous namespace)");
  const std::string_view function = is_nameless ? "" : line.substr(0, line.rfind(" ("));
  if (function != "??" && !function.starts_with("___lldb_unnamed"))
    frame.function = strip_return_type(strip_parameters(function));
  return frame;
}

// "std::vector<int>::at" becomes "std::vector::at". An operator's name may have brackets that do not pair up.
std::string strip_template_arguments(std::string_view function) {
  constexpr std::string_view kOperator = "operator";
  std::string name;
  for (std::size_t depth = 0; !function.empty(); function.remove_prefix(1)) {
    if (depth == 0 && name.ends_with("::") && function.starts_with(kOperator))
      return name +=
             trim(function.substr(0, function.find('<', function.find_first_not_of('<', kOperator.size()))));
    if (function.front() == '<') ++depth;
    if (depth == 0) name += function.front();
    if (function.front() == '>' && depth > 0) --depth;
  }
  return name;
}

std::string format_frame(const StackFrame& frame) {
  std::string name = frame.function;
  if (name.size() > kMaxNameLength) name = strip_template_arguments(name);
  if (name.size() > kMaxNameLength) name.replace(kMaxNameLength, name.size(), "...");
  return frame.source_location.empty() ? name : std::format("{} at {}", name, frame.source_location);
}

// "__GI_abort" is the C library's inner name for abort.
std::string get_public_name(std::string_view function) {
  take_prefix(function, "__GI_");
  take_prefix(function, "__libc_");
  return function.starts_with('<') ? std::string(function) : strip_template_arguments(function);
}

std::string summarize_stack(const Stack& stack) {
  const auto is_user_frame = [](const StackFrame& frame) {
    return !frame.function.empty() && !is_system(frame);
  };
  const auto first = std::ranges::find_if(stack, is_user_frame);
  if (first == stack.end()) return "";
  std::vector<std::pair<std::string, std::size_t>> lines;
  for (auto frame = first; frame != stack.end(); ++frame) {
    if (!is_user_frame(*frame)) continue;
    if (lines.empty() || lines.back().first != format_frame(*frame))
      lines.emplace_back(format_frame(*frame), 0);
    ++lines.back().second;
  }
  const auto called = std::find_if(std::make_reverse_iterator(first), stack.rend(),
                                   [](const StackFrame& frame) { return !frame.function.empty(); });
  std::string text;
  for (const auto& [line, count] : std::span(lines).first(std::min(lines.size(), kMaxFrames))) {
    const bool names_call = text.empty() && called != stack.rend();
    text += "  " + line + (count > 1 ? std::format(" ({} times)", count) : "");
    text += names_call ? std::format(", in a call of {}\n", get_public_name(called->function)) : "\n";
  }
  return lines.size() > kMaxFrames ? std::format("{}  [... more frames ...]\n", text) : text;
}

}  // namespace

std::vector<Stack> parse_backtrace(std::string_view output) {
  std::vector<Stack> stacks;
  while (!output.empty()) {
    std::string_view line = trim(take_line(output));
    // lldb marks the current thread and frame.
    take_prefix(line, "* ");
    if (line.starts_with("Thread ") || line.starts_with("thread #")) stacks.emplace_back();
    if (line.starts_with('#') && !stacks.empty()) stacks.back().push_back(read_frame(line));
  }
  std::erase_if(stacks, [](const Stack& stack) { return stack.empty(); });
  return stacks;
}

std::string summarize_stacks(const std::vector<Stack>& stacks) {
  if (stacks.size() == 1) return summarize_stack(stacks.front());
  // The threads of a pool have identical stacks.
  std::vector<std::string> order;
  std::map<std::string, std::string> threads;
  for (std::size_t position = 0; position < stacks.size(); ++position) {
    const std::string frames = summarize_stack(stacks[position]);
    if (frames.empty()) continue;
    if (!threads.contains(frames)) order.push_back(frames);
    threads[frames] += (threads[frames].empty() ? "" : ", ") + std::to_string(position + 1);
  }
  std::string text;
  for (const auto& frames : order) (text += std::format(" thread {}:\n", threads[frames])) += frames;
  return text;
}

}  // namespace cliscript::debug
