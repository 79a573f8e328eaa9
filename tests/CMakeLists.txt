set(CLISCRIPT_SHARED_DIR "" CACHE PATH "Directory with other projects' suites/ and CDash's cdash-schemas/")
set(CLISCRIPT_TOOLS_DIR "" CACHE PATH "Directory with the tools and library sources that ./dev installs")
option(CLISCRIPT_QUICK_TESTS "Add only the unit and script tests, which need no other tools" OFF)
option(CLISCRIPT_FUZZ "Build the libFuzzer targets (needs Clang)" OFF)

include(../cmake/internal/GoogleTest.cmake)
include(../cmake/internal/Warnings.cmake)

# Tests that require this fixture find the package in ${PROJECT_BINARY_DIR}/installed.
add_test(
  NAME package.install
  COMMAND
    "${CMAKE_COMMAND}" --install "${PROJECT_BINARY_DIR}" --prefix "${PROJECT_BINARY_DIR}/installed" --config
    "$<CONFIG>"
)
set_tests_properties(package.install PROPERTIES FIXTURES_SETUP installed_package LABELS package)

# The probe comes first because other directories' scripts run it.
set(directories probe unit scripts)
# The rest need a POSIX shell and a runner for this machine. All but the cases also drive other tools.
if(NOT CMAKE_CROSSCOMPILING AND NOT WIN32)
  list(APPEND directories cases)
  if(NOT CLISCRIPT_QUICK_TESTS)
    file(GLOB all_directories RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *)
    list(REMOVE_ITEM all_directories ${directories} fuzz)
    list(APPEND directories ${all_directories})
  endif()
endif()
if(CLISCRIPT_FUZZ)
  list(APPEND directories fuzz)
endif()
foreach(directory IN LISTS directories)
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${directory}/CMakeLists.txt")
    add_subdirectory(${directory})
  endif()
endforeach()
