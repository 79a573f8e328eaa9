cmake_minimum_required(VERSION 4.4)
project(
  CliScriptTests
  VERSION 0.3.0
  DESCRIPTION "Script tests for command-line programs, run by CTest"
  LANGUAGES NONE
)

include(cmake/CliScriptTests/VersionGuard.cmake)
_cliscript_require_single_version("${PROJECT_VERSION}" "${PROJECT_SOURCE_DIR}")

# No source is a C++ module, and scanning for them silently disables a unity build under Ninja.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests of CliScriptTests" ON)
  enable_language(CXX)
  add_subdirectory(runner)
  include(cmake/internal/Install.cmake)
elseif(CMAKE_CROSSCOMPILING)
  include(cmake/internal/HostRunner.cmake)
else()
  enable_language(CXX)
  include(cmake/internal/Subproject.cmake)
  add_subdirectory(runner)
endif()

include(cmake/CliScriptTests.cmake)

if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
