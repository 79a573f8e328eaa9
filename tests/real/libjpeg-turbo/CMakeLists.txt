cmake_minimum_required(VERSION 4.4)
project(LibjpegTurboTests NONE)

find_package(CliScriptTests REQUIRED)
foreach(
  program
  IN
  ITEMS cjpeg djpeg jpegtran rdjpgcom wrjpgcom
)
  string(TOUPPER "${program}_PROGRAM" variable)
  find_program(${variable} ${program} REQUIRED)
  list(APPEND programs "${program}=${${variable}}")
endforeach()

enable_testing()
add_cli_script_tests(PROGRAMS ${programs} DIRECTORY scripts COMMANDS commands SETUP setup.txtar TIMEOUT 60)
