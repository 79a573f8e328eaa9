cmake_minimum_required(VERSION 4.4)
project(ClangdTests NONE)

find_package(CliScriptTests REQUIRED)
find_program(CLANGD_PROGRAM clangd REQUIRED)

enable_testing()
add_cli_script_tests(
  PROGRAMS "clangd=${CLANGD_PROGRAM}"
  DIRECTORY .
  SETUP setup.txtar
  COMMANDS commands
  TIMEOUT 60
)
