cmake_minimum_required(VERSION 4.4)
project(NinjaTests NONE)

find_package(CliScriptTests REQUIRED)
find_program(NINJA_PROGRAM ninja REQUIRED)

enable_testing()
add_cli_script_tests(
  PROGRAMS "ninja=${NINJA_PROGRAM}"
  DIRECTORY .
  SETUP setup.txtar
  COMMANDS commands
  TIMEOUT 60
)
