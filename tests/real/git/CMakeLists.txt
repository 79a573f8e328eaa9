cmake_minimum_required(VERSION 4.4)
project(GitTests NONE)

find_package(CliScriptTests REQUIRED)
find_program(GIT_PROGRAM git REQUIRED)

enable_testing()
add_cli_script_tests(
  PROGRAMS "git=${GIT_PROGRAM}"
  DIRECTORY .
  SETUP setup.txtar
  COMMANDS commands
  TIMEOUT 60
)
