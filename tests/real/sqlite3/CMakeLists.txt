cmake_minimum_required(VERSION 4.4)
project(SqliteTests NONE)

find_package(CliScriptTests REQUIRED)
find_program(SQLITE3_PROGRAM sqlite3 REQUIRED)

enable_testing()
add_cli_script_tests(
  PROGRAMS "sqlite3=${SQLITE3_PROGRAM}"
  DIRECTORY .
  COMMANDS commands
  TIMEOUT 60
)
