cmake_minimum_required(VERSION 4.4)
project(Eon LANGUAGES CXX)

add_executable(eon src/daemon.cpp src/jobs.cpp src/main.cpp)
target_compile_features(eon PRIVATE cxx_std_23)
set_target_properties(eon PROPERTIES CXX_SCAN_FOR_MODULES OFF)

find_package(CliScriptTests REQUIRED)
enable_testing()
add_cli_script_tests(eon DIRECTORY tests/scripts SCRIPTS README.md)
