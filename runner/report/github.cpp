#include "report/github.h"

#include <algorithm>
#include <cstddef>
#include <format>

#include "base/strings.h"
#include "core/outcome.h"
#include "os/files.h"
#include "os/paths.h"
#include "os/system.h"
#include "report/style.h"

namespace cliscript::report {
namespace {

bool is_github_actions() { return os::get_environment_variable("GITHUB_ACTIONS") == "true"; }

// GitHub finds this older prefix anywhere in a line.
std::string escape_bracket_commands(std::string_view text) { return replace_all(text, "##[", "##\\x5b"); }

// Percent-encodes each of `special_characters`, as GitHub's runner decodes them.
std::string encode_command_text(std::string_view text, std::string_view special_characters) {
  std::string encoded;
  for (const char c : text) {
    encoded += special_characters.contains(c) ? std::format("%{:02X}", int{c}) : std::string(1, c);
  }
  // `ctest -V` prefixes each line, and GitHub then searches the annotation itself for a command.
  return escape_bracket_commands(encoded);
}

// A file outside the workspace keeps its absolute path.
std::string get_workspace_path(const std::string& file) {
  const std::string current_directory = os::get_current_directory();
  std::string root =
      os::make_absolute(current_directory, os::get_environment_variable("GITHUB_WORKSPACE").value_or(""));
  std::string path = os::make_absolute(current_directory, file);
  if (!os::is_within(root, path)) {
    // Either path may lead through a link.
    try_run([&] {
      root = os::find_real_path(root).value_or(root);
      path = os::find_real_path(path).value_or(path);
    });
  }
  if (os::is_within(root, path)) path.erase(0, os::join_path(root, "x").size() - 1);
  std::ranges::replace(path, os::get_path_separator(), '/');
  return path;
}

}  // namespace

std::string escape_workflow_commands(std::string_view text) {
  if (!is_github_actions()) return std::string(text);
  std::string escaped;
  bool is_in_indentation = true;
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    const auto byte = static_cast<unsigned char>(text[offset]);
    if (is_in_indentation && text.substr(offset).starts_with("::")) {
      escaped += "\\x3a";
    } else {
      escaped += text[offset];
    }
    // GitHub also ends a line at a carriage return, and skips Unicode's white space before the prefix.
    is_in_indentation = byte == '\n' || byte == '\r' || (is_in_indentation && (byte <= ' ' || byte >= 0x80));
  }
  return escape_bracket_commands(escaped);
}

std::string format_annotation(const Location& location, std::string_view message) {
  if (!is_github_actions()) return "";
  std::string properties;
  if (location.line > 0 && location.file != "<stdin>") {
    const std::string path = escape_ctest_tags(get_workspace_path(location.file));
    properties = std::format(" file={},line={}", encode_command_text(path, "%\r\n:,"), location.line);
  }
  return std::format("::error{}::{}\n", properties, encode_command_text(strip_newline(message), "%\r\n"));
}

}  // namespace cliscript::report
