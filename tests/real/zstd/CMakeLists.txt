cmake_minimum_required(VERSION 4.4)
project(ZstdTests NONE)

find_package(CliScriptTests REQUIRED)
find_program(ZSTD_PROGRAM zstd REQUIRED)
find_program(PROBE_PROGRAM probe REQUIRED)

enable_testing()
add_cli_script_tests(
  PROGRAMS "zstd=${ZSTD_PROGRAM}" "zstdcat=${ZSTD_PROGRAM}" "unzstd=${ZSTD_PROGRAM}" "probe=${PROBE_PROGRAM}"
  DIRECTORY .
  TIMEOUT 60
)
