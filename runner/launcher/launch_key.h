#pragma once

// Keys identify one launch of a program across runs of a script.

#include <span>
#include <string>

namespace cliscript::launcher {

// Omits the arguments that may vary between runs.
std::string make_partial_key(const std::string& program, std::span<const std::string> arguments);
// Extends the partial key to all arguments, since a parent such as make may start `program` many times.
// Ignores `script_directory` in them, which differs in each run.
std::string make_exact_key(const std::string& program, std::span<const std::string> arguments,
                           const std::string& script_directory);
inline std::string get_partial_key(const std::string& key) { return key.substr(0, key.find('-')); }

}  // namespace cliscript::launcher
