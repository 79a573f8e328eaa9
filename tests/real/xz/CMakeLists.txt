cmake_minimum_required(VERSION 4.4)
project(XzTests NONE)

find_package(CliScriptTests REQUIRED)
find_program(XZ_PROGRAM xz REQUIRED)
find_program(PROBE_PROGRAM probe REQUIRED)

enable_testing()
add_cli_script_tests(
  PROGRAMS "xz=${XZ_PROGRAM}" "xzcat=${XZ_PROGRAM}" "probe=${PROBE_PROGRAM}"
  DIRECTORY .
  TIMEOUT 60
)
