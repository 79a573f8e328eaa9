cmake_minimum_required(VERSION 4.4)
project(FzfTests NONE)

find_package(CliScriptTests REQUIRED)
find_program(FZF_PROGRAM fzf REQUIRED)

enable_testing()
add_cli_script_tests(
  PROGRAMS "fzf=${FZF_PROGRAM}"
  DIRECTORY .
  SETUP setup.txtar
  TIMEOUT 60
)
