// The program that the script tests run, so that they need no shell. Its arguments are steps, with `+`
// between them:  probe out hello + sleep 50 + err oops + exit 3.  `probe` alone lists the steps.

#include "probe.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <format>
#include <fstream>
#include <iostream>
#include <limits>
#include <stdexcept>
#include <string_view>
#include <thread>

namespace probe {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr int kErrorStatus = 99;
constexpr int kInterruptedStatus = 42;
// Bounds the lifetime of a probe that a faulty runner leaks.
constexpr auto kMaxWaitTime = 10min;

struct StepCall {
  const std::string& program_name;
  Arguments operands;
};

fs::path to_path(const std::string& text) { return std::u8string(text.begin(), text.end()); }

void write_bytes(std::FILE* stream, std::string_view bytes) {
  set_binary(stream, true);
  if (std::fwrite(bytes.data(), 1, bytes.size(), stream) != bytes.size() || std::fflush(stream) != 0) {
    throw std::runtime_error("cannot write");
  }
}

// In text mode, as ordinary programs print.
void write_line(std::FILE* stream, const std::string& line) {
  set_binary(stream, false);
  if (std::fputs((line + '\n').c_str(), stream) < 0 || std::fflush(stream) != 0) {
    throw std::runtime_error("cannot write");
  }
}

std::string join_arguments(Arguments operands) {
  std::string line;
  for (const auto& argument : operands) line += ' ' + argument;
  return line.erase(0, 1);
}

std::string unescape(const std::string& text) {
  constexpr std::string_view kLetters = "0trne\\";
  constexpr std::string_view kBytes("\0\t\r\n\x1b\\", kLetters.size());
  std::string bytes;
  for (std::size_t index = 0; index < text.size(); ++index) {
    if (text[index] != '\\') {
      bytes += text[index];
    } else if (text.at(++index) == 'x') {
      bytes += static_cast<char>(std::stoi(text.substr(index + 1, 2), nullptr, 16));
      index += 2;
    } else {
      bytes += kBytes.at(kLetters.find(text[index]));
    }
  }
  return bytes;
}

std::ifstream open_for_reading(const std::string& name) {
  std::ifstream file(to_path(name), std::ios::binary);
  if (!file) throw std::runtime_error(std::format("cannot read {}", name));
  return file;
}

void write_file(const std::string& name, const std::string& bytes,
                std::ios::openmode mode = std::ios::trunc) {
  std::ofstream file(to_path(name), std::ios::binary | mode);
  if (!(file << bytes << std::flush)) throw std::runtime_error(std::format("cannot write {}", name));
}

long read_number(const std::string& name) {
  long number = 0;
  if (!(open_for_reading(name) >> number)) throw std::runtime_error(std::format("no number in {}", name));
  return number;
}

void print_files(StepCall call) {
  std::array<char, 65536> chunk{};
  if (call.operands.empty()) {
    set_binary(stdin, true);
    // A terminal gives its end-of-file only once.
    while (std::feof(stdin) == 0 && std::ferror(stdin) == 0) {
      write_bytes(stdout, {chunk.data(), std::fread(chunk.data(), 1, chunk.size(), stdin)});
    }
  }
  for (const auto& name : call.operands) {
    auto file = open_for_reading(name);
    while (const auto count = file.read(chunk.data(), chunk.size()).gcount()) {
      write_bytes(stdout, {chunk.data(), static_cast<std::size_t>(count)});
    }
  }
}

void write_filler(std::FILE* stream, Arguments size) {
  std::string lines;
  while (lines.size() < 65536) lines += "flood flood flo\n";
  auto remaining = size.empty() ? std::numeric_limits<unsigned long long>::max() : std::stoull(size[0]);
  for (; remaining > lines.size(); remaining -= lines.size()) write_bytes(stream, lines);
  write_bytes(stream, lines.substr(0, static_cast<std::size_t>(remaining)));
}

void print_environment(StepCall call) {
  auto variables = get_environment();
  std::ranges::sort(variables);
  for (const auto& variable : variables) {
    const std::string name = variable.substr(0, variable.find('='));
    if (call.operands.empty() || std::ranges::contains(call.operands, name)) write_line(stdout, variable);
  }
}

void print_directory(StepCall /*call*/) {
  const std::u8string directory = fs::current_path().u8string();
  write_line(stdout, {directory.begin(), directory.end()});
}

void print_terminals(StepCall /*call*/) {
  std::string line = "terminals:";
  for (int descriptor = 0; descriptor <= 2; ++descriptor) {
    if (is_terminal(descriptor)) line += ' ' + std::to_string(descriptor);
  }
  write_line(stdout, line);
}

void prompt_on_terminal(StepCall call) {
  std::ofstream screen(get_terminal_output_path());
  std::ifstream keys(get_terminal_input_path());
  std::string answer;
  if (!(screen << call.operands[0] << std::flush) || !std::getline(keys, answer)) {
    throw std::runtime_error("cannot read a line from the controlling terminal");
  }
  write_line(stdout, "answer: " + answer);
}

void echo_input_lines(StepCall call) {
  for (std::string line; write_bytes(stdout, call.operands[0]), std::getline(std::cin, line);)
    write_line(stdout, "heard " + line);
}

void print_first_line(StepCall /*call*/) {
  std::string line;
  if (!std::getline(std::cin, line)) throw std::runtime_error("the input has no line");
  write_line(stdout, line);
}

void print_input_size(StepCall /*call*/) {
  if (std::fseek(stdin, 0, SEEK_END) != 0) throw std::runtime_error("cannot seek");
  write_line(stdout, std::to_string(std::ftell(stdin)));
}

void append_lines(StepCall call) {
  for (const auto& line : call.operands.subspan(1)) write_file(call.operands[0], line + '\n', std::ios::app);
  write_line(stdout, std::to_string(call.operands.size() - 1));
}

void increment_counter(StepCall call) {
  const std::string& name = call.operands[0];
  const std::string number = std::to_string(fs::exists(to_path(name)) ? read_number(name) + 1 : 1);
  write_file(name, number);
  write_line(stdout, number);
}

// Writes and renames, so that the file appears atomically.
void write_process_id(StepCall call) {
  write_file(call.operands[0] + ".part", std::to_string(get_process_id()) + '\n');
  fs::rename(to_path(call.operands[0] + ".part"), to_path(call.operands[0]));
}

void wait_for_file(StepCall call) {
  const auto deadline = std::chrono::steady_clock::now() + kMaxWaitTime;
  while (!fs::exists(to_path(call.operands[0]))) {
    if (std::chrono::steady_clock::now() > deadline)
      throw std::runtime_error(std::format("timed out waiting for {}", call.operands[0]));
    std::this_thread::sleep_for(2ms);
  }
}

void keep_file_open(StepCall call) {
  static std::vector<std::ifstream> open_files;
  open_files.push_back(open_for_reading(call.operands[0]));
}

void raise_segfault(StepCall /*call*/) {
  // Not a null pointer, which the undefined-behaviour sanitizer would report.
  constexpr std::uintptr_t kUnmapped = 64;
  const volatile std::uintptr_t address = kUnmapped;
  // A sanitizer's own handler would turn the signal into a report.
  static_cast<void>(std::signal(SIGSEGV, SIG_DFL));
  *reinterpret_cast<volatile int*>(address) = 0;  // NOLINT: the point is to crash.
}

void set_interrupt_handler(void (*handler)(int)) {
  static_cast<void>(std::signal(SIGINT, handler));
#ifdef SIGBREAK
  static_cast<void>(std::signal(SIGBREAK, handler));
#endif
}

struct Step {
  std::string_view name;
  std::string_view usage;
  std::size_t min_operand_count;
  void (*run)(StepCall);
  bool consumes_remaining = false;  // `+` included
};

// NOLINTBEGIN(modernize-use-designated-initializers): The rows of a table.
constexpr auto kSteps = std::to_array<Step>({
    {"out", "WORD...: print a line", 0,
     [](StepCall call) { write_line(stdout, join_arguments(call.operands)); }},
    {"err", "WORD...: the same on stderr", 0,
     [](StepCall call) { write_line(stderr, join_arguments(call.operands)); }},
    {"bytes", R"(TEXT: print exactly; takes \0 \t \r \n \e \xNN \\)", 1,
     [](StepCall call) { write_bytes(stdout, unescape(call.operands[0])); }},
    {"err-bytes", "TEXT: the same on stderr", 1,
     [](StepCall call) { write_bytes(stderr, unescape(call.operands[0])); }},
    {"flood", "[SIZE]: print that many bytes, or without end", 0,
     [](StepCall call) { write_filler(stdout, call.operands); }},
    {"err-flood", "[SIZE]: the same on stderr", 0,
     [](StepCall call) { write_filler(stderr, call.operands); }},
    {"cat", "[FILE...]: print the files, or stdin", 0, print_files},
    {"head", ": print the first line of stdin", 0, print_first_line},
    {"seek", ": print the size of stdin, found by seeking to its end", 0, print_input_size},
    {"converse", "PROMPT: prompt on stdout, and answer each line of stdin with 'heard LINE'", 1,
     echo_input_lines},
    {"args", "WORD...: print all the words that follow, one a line, in <>", 0,
     [](StepCall call) {
       for (const auto& argument : call.operands) write_bytes(stdout, '<' + argument + ">\n");
     },
     true},
    {"env", "[NAME...]: print NAME=VALUE for those variables, or all", 0, print_environment},
    {"cwd", ": print the current directory", 0, print_directory},
    {"terminals", ": print which of the descriptors 0 to 2 are terminals", 0, print_terminals},
    {"ask", "PROMPT: prompt on the controlling terminal, and print the answer", 1, prompt_on_terminal},
    {"write", "FILE TEXT: write a file; escapes as for bytes", 2,
     [](StepCall call) { write_file(call.operands[0], unescape(call.operands[1])); }},
    {"lines", "FILE WORD...: add each word that follows as a line, and print how many", 1, append_lines,
     true},
    {"append", "FILE TEXT: add to a file", 2,
     [](StepCall call) { write_file(call.operands[0], unescape(call.operands[1]), std::ios::app); }},
    {"count", "FILE: add one to the number in the file, and print it", 1, increment_counter},
    {"hold", "FILE: keep the file open, which on Windows locks it", 1, keep_file_open},
    {"await", "FILE: wait until the file exists", 1, wait_for_file},
    {"sleep", "MILLISECONDS: wait", 1,
     [](StepCall call) {
       std::this_thread::sleep_for(std::chrono::milliseconds(std::stol(call.operands[0])));
     }},
    {"hang", ": wait to be stopped", 0, [](StepCall) { std::this_thread::sleep_for(kMaxWaitTime); }},
    {"ignore-int", ": from now on, ignore an interrupt", 0, [](StepCall) { set_interrupt_handler(SIG_IGN); }},
    {"trap-int", ": from now on, exit with status 42 on an interrupt", 0,
     [](StepCall) { set_interrupt_handler([](int) { std::_Exit(kInterruptedStatus); }); }},
    {"exit", "STATUS: end", 1,
     [](StepCall call) { std::exit(static_cast<int>(std::stoll(call.operands[0], nullptr, 0))); }},
    {"crash", ": write to an unmapped address", 0, raise_segfault},
    {"abort", ": call abort()", 0, [](StepCall) { std::abort(); }},
    {"run", "PROGRAM WORD...: run it, found through PATH, with all that follows; end with its status", 1,
     [](StepCall call) { std::exit(run_and_wait(call.operands)); }, true},
    {"try", "PROGRAM WORD...: the same, but always exit with status 0", 1,
     [](StepCall call) { run_and_wait(call.operands); }, true},
    {"daemon", "STEP...: run the remaining steps in a detached process that inherits the streams", 1,
     [](StepCall call) { start_daemon(call.program_name, call.operands); }, true},
    {"pid", "FILE: write this process's id to the file", 1, write_process_id},
    {"alive", "FILE: end with status 0 if the process with the id in the file runs, else 1", 1,
     [](StepCall call) { std::exit(is_running(read_number(call.operands[0])) ? 0 : 1); }},
});
// NOLINTEND(modernize-use-designated-initializers)

// Runs the first step in `arguments`, and returns the remaining arguments.
Arguments run_step(const std::string& program_name, Arguments arguments) {
  const auto step = std::ranges::find(kSteps, arguments[0], &Step::name);
  if (step == kSteps.end()) throw std::runtime_error(std::format("unknown step {}", arguments[0]));
  const auto end = step->consumes_remaining ? arguments.end() : std::ranges::find(arguments, "+");
  const Arguments operands(std::next(arguments.begin()), end);
  if (operands.size() < step->min_operand_count)
    throw std::runtime_error(std::format("{} {}", step->name, step->usage));
  step->run({.program_name = program_name, .operands = operands});
  return end == arguments.end() ? Arguments() : Arguments(std::next(end), arguments.end());
}

}  // namespace

int run_steps(const std::vector<std::string>& arguments) {
  try {
    Arguments operands = Arguments(arguments).subspan(1);
    if (operands.empty()) {
      for (const auto& step : kSteps)
        write_line(stdout, std::string(step.name) + ' ' + std::string(step.usage));
    }
    while (!operands.empty()) operands = run_step(arguments.front(), operands);
    return 0;
  } catch (const std::exception& error) {
    static_cast<void>(std::fputs(("probe: " + std::string(error.what()) + '\n').c_str(), stderr));
    return kErrorStatus;
  }
}

}  // namespace probe
