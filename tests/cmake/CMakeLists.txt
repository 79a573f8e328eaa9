# The scripts act as a user of the installed package: they configure, build and test a project of their own.

function(add_module_tests directory generator suffix)
  add_cli_script_tests(
    PROGRAMS
      "cmake=${CMAKE_COMMAND}" "ctest=${CMAKE_CTEST_COMMAND}" show-tests=tools/show_tests.py
      receiver=tools/receiver.py
    DIRECTORY ${directory}
    SETUP setup.txtar
    COMMANDS commands
    TEST_PREFIX cmake.
    TEST_SUFFIX "${suffix}"
    LABELS cmake
    ENVIRONMENT
      "CMAKE_GENERATOR=${generator}" CMAKE_BUILD_TYPE=Debug "CMAKE_CONFIGURATION_TYPES=Debug;Release"
      "CMAKE_PREFIX_PATH=${PROJECT_BINARY_DIR}/installed" "SOURCE=${PROJECT_SOURCE_DIR}"
      "SCHEMAS=${schemas}"
    CONDITIONS
      "multi=$<STREQUAL:${generator},Ninja Multi-Config>" "make=$<STREQUAL:${generator},Unix Makefiles>"
      "schemas=${has_schemas}"
    PROPERTIES FIXTURES_REQUIRED installed_package
  )
endfunction()

set(schemas "${CLISCRIPT_SHARED_DIR}/cdash-schemas")
set(has_schemas TRUE)
if(NOT EXISTS "${schemas}")
  set(has_schemas FALSE)
  message(STATUS "Not validating dashboard files: CLISCRIPT_SHARED_DIR has no cdash-schemas")
endif()

add_module_tests(function "Unix Makefiles" .make)
add_module_tests(function Ninja .ninja)
add_module_tests(function "Ninja Multi-Config" .multi)
add_module_tests(dashboard "Unix Makefiles" .make)
add_module_tests(dashboard "Ninja Multi-Config" .multi)
add_module_tests(single-generator Ninja "")

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(
  NAME cmake.discovery_model
  COMMAND
    Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/discovery_model/check_discovery.py" --prefix
    "${PROJECT_BINARY_DIR}/installed" --cmake "${CMAKE_COMMAND}" --ctest "${CMAKE_CTEST_COMMAND}"
)
set_tests_properties(cmake.discovery_model PROPERTIES LABELS cmake FIXTURES_REQUIRED installed_package)
