cmake_minimum_required(VERSION 4.4)
project(StyleTests NONE)

find_package(CliScriptTests REQUIRED)
find_program(LS_PROGRAM ls REQUIRED)
find_program(GREP_PROGRAM grep REQUIRED)
find_program(LESS_PROGRAM less REQUIRED)
find_program(VIM_PROGRAM vim REQUIRED)

enable_testing()
add_cli_script_tests(
  PROGRAMS "ls=${LS_PROGRAM}" "grep=${GREP_PROGRAM}" "less=${LESS_PROGRAM}" "vim=${VIM_PROGRAM}"
  TEST_PREFIX styles.
  DIRECTORY .
  TIMEOUT 60
)
