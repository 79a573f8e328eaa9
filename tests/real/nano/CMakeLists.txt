cmake_minimum_required(VERSION 4.4)
project(NanoTests NONE)

find_package(CliScriptTests REQUIRED)
find_program(NANO_PROGRAM nano REQUIRED)

enable_testing()
add_cli_script_tests(
  PROGRAMS "nano=${NANO_PROGRAM}"
  DIRECTORY .
  COMMANDS commands
  TIMEOUT 60
)
