#pragma once

// Properties of this system and process, implemented per system. All text is UTF-8.

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cliscript::os {

using Environment = std::vector<std::pair<std::string, std::string>>;

// The process's arguments, with its name first.
std::vector<std::string> get_arguments(int argc, char** argv);
// Prepares the process to run scripts: its signals, its inherited descriptors and its console.
void initialize_process();
// Re-executes this process outside valgrind, if it runs under it. Returns valgrind's command line, if any.
std::vector<std::string> restart_outside_valgrind(char** argv);

// As `uname` or CMake spell them: "Linux", "x86_64"; "Windows", "AMD64".
std::string get_system_name();
std::string get_processor_name();
std::string get_host_name();
unsigned get_processor_count();
bool is_root();
bool can_make_links();
bool has_terminals();

char get_list_separator();  // Separates the directories of PATH.
std::string get_null_device();
// A device on which every write fails for lack of space, where the system has one.
std::string get_full_device();
std::string get_current_directory();
void set_current_directory(const std::string& path);  // Throws FileError.
// On POSIX, returns /tmp if $TMPDIR exceeds `max_length` bytes, since socket paths are limited.
std::string get_temp_directory(std::size_t max_length = std::string::npos);

const Environment& get_environment();
std::optional<std::string> get_environment_variable(const std::string& name);
// Nullopt unsets it. No worker may be running, and the result of get_environment() changes.
void set_environment_variable(const std::string& name, const std::optional<std::string>& value);
// Variables that programs require besides the documented ones, such as the loader's search path.
Environment get_system_variables(const std::string& home, const std::string& temp);

// $SHELL, or else the system's default.
std::string get_user_shell();
// Quotes `text` as one argument for the system's shell.
std::string quote_for_system_shell(std::string_view text);

bool is_stdin_terminal();
bool is_stdout_terminal();
// Discards what was typed on standard input and not yet read.
void discard_terminal_input();
// Unbuffered, so that nothing is lost if the process is killed. Returns false if the write failed.
bool write_output(std::string_view text);
void write_error(std::string_view text);

}  // namespace cliscript::os
