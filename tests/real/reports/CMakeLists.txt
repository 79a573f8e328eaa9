# Scripts for ninja and redis, each broken as a user might break it, with its expected report.
# After a change of wording, `CLISCRIPT_UPDATE=1 ctest -R real.reports` rewrites the reports.
cmake_minimum_required(VERSION 4.4)
project(ReportTests NONE)

find_package(CliScriptTests REQUIRED)
find_program(NINJA_PROGRAM ninja REQUIRED)
find_program(REDIS_SERVER_PROGRAM redis-server REQUIRED)
find_program(REDIS_CLI_PROGRAM redis-cli REQUIRED)

enable_testing()
add_cli_script_tests(
  CliScriptTests::cliscript
  PROGRAMS "ninja=${NINJA_PROGRAM}" "redis-server=${REDIS_SERVER_PROGRAM}" "redis-cli=${REDIS_CLI_PROGRAM}"
  DIRECTORY .
  COMMANDS commands
  TEST_PREFIX reports.
  TIMEOUT 60
)
