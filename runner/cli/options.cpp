#include "cli/options.h"

#include <algorithm>
#include <array>
#include <cstdint>  // cxxopts before 3.3 needs this, and does not include it.
#include <cxxopts.hpp>
#include <functional>
#include <ranges>

#include "base/quoting.h"
#include "base/strings.h"
#include "core/outcome.h"
#include "os/file_trees.h"
#include "os/system.h"
#include "text/similar.h"

namespace cliscript::cli {
namespace {

struct Option {
  std::string_view letter;
  std::string_view name;
  std::string_view value;  // Empty for a switch.
  std::string_view summary;
  std::string_view variable{};  // Environment variable that enables the switch when set to 1.
  std::string_view implied{};   // The option has this value unless = gives it another.
};

constexpr auto kOptions = std::to_array<Option>({
    {"", "build-dir", "DIR", "take the tests, programs and settings from a CMake build directory"},
    {"C", "config", "NAME", "the configuration of a multi-config build directory"},
    {"R", "tests-regex", "REGEX", "with --build-dir, select tests by name, as ctest does"},
    {"L", "label-regex", "REGEX", "with --build-dir, select tests by label, as ctest does"},
    {"", "program", "NAME[=PATH]", "a program under test; PATH defaults to $<NAME>_EXE"},
    {"e", "env", "NAME[=VALUE]", "set a variable, or pass it through; * in a lone NAME is a wildcard"},
    {"", "cond", "NAME[=0|1]", "define or override a condition"},
    {"", "short", "", "make [short] true and [net] false", "CLISCRIPT_SHORT"},
    {"", "dialect", "NAME", "testscript (default) or go"},
    {"", "setup", "FILE", "a script to run before each one"},
    {"", "teardown", "FILE", "a script to run after each one, always"},
    {"", "suite-setup", "FILE", "a script to run once before all, whose jobs and variables they share"},
    {"", "suite-teardown", "FILE", "a script to run once after all"},
    {"", "commands", "DIR", "a directory in which each NAME.txtar is a command"},
    {"", "timeout", "DURATION", "per script; default 10m"},
    {"", "max-output", "SIZE", "per stream; default 1G"},
    {"", "launcher", "ARG", "a word to put before the programs under test"},
    {"", "writable", "DIR", "a further directory in which programs may write"},
    {"", "unconfined", "", "let programs write anywhere"},
    {"", "require-exec", "", "reject a program's name as a bare command"},
    {"u", "update", "", "rewrite stale goldens", "CLISCRIPT_UPDATE"},
    {"", "review", "", "update, but show each change and ask first"},
    {"", "keep", "", "keep the work directory (also -work)", "CLISCRIPT_KEEP"},
    {"", "continue", "", "go on after a failed line (also -continue)"},
    {"v", "verbose", "", "show every command and its output", "CLISCRIPT_VERBOSE"},
    {"j", "jobs", "N", "scripts to run at once; default: all cores"},
    {"", "skip-code", "N", "the exit status for a skip; default 0"},
    {"", "color", "WHEN", "auto (default), always or never"},
    {"", "shell", "", "on failure, open $SHELL in the script's directory"},
    {"", "debug", "LINE", "hand that line's program, or else the failing one, to a debugger", "", "0"},
    {"", "debugger", "COMMAND", "the debugger for --debug; default: gdb or lldb"},
    {"", "no-stack", "", "take no stack of a crash or a hang", "CLISCRIPT_NO_STACK"},
    {"", "case", "NAME", "run one case of a table"},
    {"", "check", "", "run nothing, and report each line that could never run"},
    {"", "list", "", "print each test and case, with its directives"},
    {"", "lsp", "", "be a language server on standard input and output"},
    {"", "migrate", "", "quote the words of 0.1 scripts that now mean something else"},
    {"", "record", "FILE", "write a new script from the command after --"},
    {"", "dashboard", "", "print the tags that ctest sends to CDash", "CLISCRIPT_DASHBOARD"},
    {"", "attachments", "DIR", "where files for the dashboard are written"},
    {"", "options", "FILE", "more options, as CMake's bracket arguments"},
    {"", "list-for-ctest", "FILE", "list the tests of this build's manifest, as CMake code"},
    {"", "glob-hash", "HASH", "fail unless a table's globs expand as in ctest's listing"},
    {"", "suite-entry", "NAME", "one step of ctest's suite fixture: address, setup or teardown"},
    {"", "suite-variable", "NAME", "the variable in which ctest passes the suite's address"},
    {"", "test-env", "LIST", "pass through what a test's ENVIRONMENT property sets"},
    {"", "wrap", "NAME=LIST", "one program's own launcher, as a CMake list"},
    {"", "alias", "NAME=OTHER", "a further name for a program, unless that is taken"},
    {"", "dll", "LIST", "DLLs that the programs need, as a CMake list"},
    {"", "build-tree", "DIR", "CMake's top binary directory, in which programs may write"},
    {"", "platform", "SYSTEM/CPU", "where the programs run, as CMake names it"},
    {"h", "help", "", "show this, or the usage of the commands named"},
    {"", "version", "", "show the version"},
});

const Option* find_option(std::string_view name) {
  const auto found = std::ranges::find_if(
      kOptions, [name](const Option& o) { return name == o.name || (!name.empty() && name == o.letter); });
  return found == kOptions.end() ? nullptr : &*found;
}

cxxopts::Options make_parser(const std::function<bool(const Option&)>& is_included) {
  cxxopts::Options parser("cliscript", "Runs scripts that test command-line programs.\n");
  parser.custom_help("[OPTION...] SCRIPT|DIRECTORY|- ...").set_width(100);
  for (const auto& option : kOptions | std::views::filter(is_included)) {
    std::shared_ptr<const cxxopts::Value> value = cxxopts::value<bool>();
    if (!option.value.empty()) value = cxxopts::value<std::string>();
    if (!option.implied.empty())
      value = cxxopts::value<std::string>()->implicit_value(std::string(option.implied));
    parser.add_options()(
        (option.letter.empty() ? "" : std::string(option.letter) + ",") + std::string(option.name),
        std::string(option.summary), value, std::string(option.value));
  }
  return parser;
}

[[noreturn]] void throw_unknown_option(const std::string& word) {
  std::vector<std::string> known;
  known.reserve(kOptions.size());
  for (const auto& option : kOptions) known.push_back("--" + std::string(option.name));
  const std::string suggestion = text::format_suggestion(word, known);
  throw_script_error("unknown option {}{}", quote(word),
                     suggestion.empty() ? "; see cliscript --help" : suggestion);
}

// Go's flags take one dash and an '=' (-work, -e=A), which cxxopts would read as a row of letters.
void normalize_go_flags(std::vector<std::string>& arguments) {
  for (std::size_t index = 1; index < arguments.size() && arguments[index] != "--"; ++index) {
    std::string& word = arguments[index];
    if (word.size() < 2 || !word.starts_with('-')) continue;
    const std::size_t dashes = word.starts_with("--") ? 2 : 1;
    const std::size_t equals = std::min(word.find('='), word.size());
    const std::string name = word.substr(dashes, equals - dashes);
    const Option* option = find_option(name == "work" ? "keep" : name);
    if (option == nullptr && (dashes == 2 || find_option(name.substr(0, 1)) == nullptr))
      throw_unknown_option(word.substr(0, equals));
    if (option == nullptr) continue;
    if (!option->value.empty() && option->implied.empty() && equals == word.size()) ++index;
    word = "--" + std::string(option->name) + word.substr(equals);
  }
}

// Each argument stands between brackets such as [==[ and ]==], of which the first ends its line.
std::vector<std::string> parse_bracket_arguments(std::string_view code) {
  std::vector<std::string> arguments;
  while (!code.empty()) {
    const std::string_view line = take_line(code);
    const std::string_view opening = trim(line);
    if (opening.empty()) continue;
    const std::string closing = replace_all(opening, "[", "]");
    if (!opening.starts_with('[') || !code.contains(closing))
      throw_script_error("{} does not open a bracket argument that ends", quote(opening));
    const std::string_view argument = take_until(code, closing);
    // CMake ends its lines in the system's own way.
    arguments.push_back(line.ends_with('\r') ? replace_all(argument, "\r\n", "\n") : std::string(argument));
  }
  return arguments;
}

// The CMake function writes one for each call, since CMake is slow to work out long commands for many tests.
void insert_option_files(std::vector<std::string>& arguments) {
  for (auto word = arguments.begin(); word != arguments.end() && *word != "--"; ++word) {
    std::string path;
    if (word->starts_with("--options=")) path = word->substr(word->find('=') + 1);
    if (*word == "--options" && std::next(word) != arguments.end()) path = *++word;
    if (path.empty()) continue;
    std::vector<std::string> more;
    const auto reading = try_run([&] { more = parse_bracket_arguments(os::read_file(path).view()); });
    if (!reading.has_passed()) throw_script_error("--options {}: {}", path, reading.diagnostic.reason);
    word = std::next(arguments.insert(std::next(word), more.begin(), more.end()), std::ssize(more) - 1);
  }
}

}  // namespace

bool Options::has(std::string_view name) const {
  return std::ranges::count_if(given, [&](const Given& each) { return each.name == name; }) > 0;
}

std::vector<std::string> Options::get_all(std::string_view name) const {
  std::vector<std::string> values;
  for (const auto& option : given) {
    if (option.name == name && option.value) values.push_back(*option.value);
  }
  return values;
}

std::optional<std::string> Options::get_last(std::string_view name) const {
  const auto values = get_all(name);
  return values.empty() ? std::nullopt : std::optional(values.back());
}

Options read_options(std::vector<std::string> arguments) {
  normalize_go_flags(arguments);
  insert_option_files(arguments);
  // The files' words may use Go's flag syntax too.
  normalize_go_flags(arguments);
  std::vector<const char*> words;
  words.reserve(arguments.size());
  for (const auto& argument : arguments) words.push_back(argument.c_str());
  Options options{.self = arguments.front(), .given = {}, .operands = {}};
  try {
    // Each definition takes start-up time, so only the options that may occur get one.
    cxxopts::Options parser = make_parser([&arguments](const Option& option) {
      return !option.letter.empty() || std::ranges::any_of(arguments, [&option](std::string_view word) {
        return take_prefix(word, "--") && word.starts_with(option.name);
      });
    });
    const cxxopts::ParseResult result = parser.parse(static_cast<int>(words.size()), words.data());
    for (const auto& item : result.arguments()) {
      const Option& option = *find_option(item.key());
      if (!option.value.empty()) options.given.push_back({std::string(option.name), item.value()});
      if (option.value.empty() && item.as<bool>())
        options.given.push_back({std::string(option.name), std::nullopt});
    }
    options.operands = result.unmatched();
  } catch (const cxxopts::exceptions::exception& error) {
    throw_script_error("{}; see cliscript --help", error.what());
  }
  for (const auto& option : kOptions) {
    if (!option.variable.empty() && os::get_environment_variable(std::string(option.variable)) == "1")
      options.given.push_back({.name = std::string(option.name), .value = {}, .is_from_environment = true});
  }
  constexpr auto kModes =
      std::to_array<std::string_view>({"check", "list", "lsp", "migrate", "review", "record"});
  if (std::ranges::count_if(kModes, [&options](std::string_view mode) { return options.has(mode); }) > 1)
    throw_script_error("give only one of --check, --list, --lsp, --migrate, --review and --record");
  for (const std::string_view name : {"config", "tests-regex", "label-regex"}) {
    if (options.has(name) && !options.has("build-dir")) throw_script_error("--{} needs --build-dir", name);
  }
  return options;
}

std::string format_usage() {
  return make_parser([](const Option& /*option*/) { return true; }).help();
}
std::string format_version() { return "cliscript " CLISCRIPT_VERSION "\n"; }

}  // namespace cliscript::cli
