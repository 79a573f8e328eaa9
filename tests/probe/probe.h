#pragma once

// The interface between the probe's portable part and its per-system source file. Text is UTF-8.

#include <cstdio>
#include <span>
#include <string>
#include <vector>

namespace probe {

using Arguments = std::span<const std::string>;

int run_steps(const std::vector<std::string>& arguments);

std::vector<std::string> get_environment();
// Whether "\n" goes through `stream` as it is, or as this system's line ending.
void set_binary(std::FILE* stream, bool binary);
bool is_terminal(int descriptor);
const char* get_terminal_input_path();
const char* get_terminal_output_path();

// Finds the first word through PATH, and returns its status as a shell would.
int run_and_wait(Arguments command);
// Runs `steps` in a new probe process, outside this session or console group, with the same streams.
void start_daemon(const std::string& program_name, Arguments steps);
long get_process_id();
bool is_running(long id);

}  // namespace probe
