#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/dialect.h"
#include "core/variables.h"
#include "engine/command.h"
#include "engine/script.h"
#include "engine/suite_settings.h"
#include "os/system.h"
#include "process/programs.h"
#include "text/secrets.h"

namespace cliscript::engine {

using Conditions = std::map<std::string, bool, std::less<>>;

// Configuration that all scripts of one invocation share.
struct Settings {
  std::span<const Command> commands;
  std::map<std::string, std::string> command_files;
  std::vector<std::string> command_directories;
  std::shared_ptr<const Script> setup;     // May be null.
  std::shared_ptr<const Script> teardown;  // May be null.
  SuiteSettings suite;
  Dialect dialect;

  process::TestedPrograms programs;
  std::vector<std::string> valgrind;  // valgrind's command line, if it started the runner.

  os::Environment assigned;  // $WORK and $HOME are not yet expanded.
  os::Environment passed;
  Variables call_variables;  // Those of --env, which the globs of directives may use.
  text::Secrets secrets;     // The values that were passed through from outside.
  Conditions conditions;

  std::vector<std::string> writable_directories;
  std::vector<std::string> build_trees;
  bool is_unconfined = false;
  // Whether the process needs no other writable paths afterwards than the script's, and so may confine
  // itself.
  bool may_confine_runner = false;

  parse::Duration timeout = std::chrono::minutes(10);
  std::uint64_t max_output = std::uint64_t{1} << 30U;
  bool require_exec = false;
  bool keep_going = false;
  bool keep_directory = false;
  bool is_updating = false;

  bool verbose = false;
  bool short_run = false;
};

}  // namespace cliscript::engine
