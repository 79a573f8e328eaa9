cmake_minimum_required(VERSION 4.4)
project(CurlTests NONE)

find_package(CliScriptTests REQUIRED)
find_program(CURL_PROGRAM curl REQUIRED)
find_program(PROBE_PROGRAM probe REQUIRED)

enable_testing()
add_cli_script_tests(
  PROGRAMS "curl=${CURL_PROGRAM}" "probe=${PROBE_PROGRAM}"
  DIRECTORY .
  TIMEOUT 60
)
