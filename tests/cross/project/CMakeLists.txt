# A user's project for cross builds. GET_PACKAGE is the CMake file that gets CliScriptTests.
cmake_minimum_required(VERSION 4.4)
project(Guest C)

add_library(greeting SHARED greeting.c)
# Away from the program, where Windows would not look by itself.
set_target_properties(greeting PROPERTIES RUNTIME_OUTPUT_DIRECTORY libraries)

add_executable(guest guest.c)
target_link_libraries(guest PRIVATE greeting)

include("${GET_PACKAGE}")
enable_testing()
add_cli_script_tests(guest DIRECTORY scripts)
