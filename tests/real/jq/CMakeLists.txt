cmake_minimum_required(VERSION 4.4)
project(JqTests NONE)

find_package(CliScriptTests REQUIRED)
find_program(JQ_PROGRAM jq REQUIRED)

enable_testing()
add_cli_script_tests(
  PROGRAMS "jq=${JQ_PROGRAM}"
  DIRECTORY .
  TIMEOUT 60
)
