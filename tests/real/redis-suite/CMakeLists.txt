cmake_minimum_required(VERSION 4.4)
project(RedisSuiteTests NONE)

find_package(CliScriptTests REQUIRED)
find_program(REDIS_SERVER_PROGRAM redis-server REQUIRED)
find_program(REDIS_CLI_PROGRAM redis-cli REQUIRED)

enable_testing()
add_cli_script_tests(
  PROGRAMS "redis-server=${REDIS_SERVER_PROGRAM}" "redis-cli=${REDIS_CLI_PROGRAM}"
  DIRECTORY .
  SUITE_SETUP start-server.txtar
  SUITE_TEARDOWN stop-server.txtar
  COMMANDS commands
  TEST_PREFIX redis.
  TIMEOUT 60
)
