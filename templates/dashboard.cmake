# Configures, builds and tests a project, and submits the results to CDash. From the project's directory:
#
#   ctest -S dashboard.cmake -DCTEST_SUBMIT_URL=https://cdash.example.com/submit.php?project=NAME
#
# It exits non-zero if a step or a test fails, if there is no test, or if the memory checker finds a defect.
# It reports the current Git commit, and never changes the sources. If CDash needs a token, put it in the
# environment variable CDASH_TOKEN, which the build and the tests do not inherit. Further -D settings:
#
#   CTEST_SOURCE_DIRECTORY      default: the current directory
#   CTEST_BINARY_DIRECTORY      default: build/dashboard in the source directory
#   CTEST_CMAKE_GENERATOR       default: $CMAKE_GENERATOR, else Unix Makefiles (Ninja on Windows)
#   CTEST_SITE                  default: the host's name
#   CTEST_BUILD_NAME            default: the system, the configuration (-C, default Debug) and the shard
#   CTEST_COVERAGE_COMMAND      such as gcov; adds the coverage step
#   CTEST_TEST_COVERAGE_TOOL    LLVM-COV, for Clang's source-based coverage; likewise
#   CTEST_MEMORYCHECK_COMMAND   such as valgrind; adds the memory check
#   CTEST_MEMORYCHECK_TYPE      such as AddressSanitizer; likewise
#   DASHBOARD_MODEL             Experimental (the default), Nightly or Continuous
#   CTEST_NIGHTLY_START_TIME    when a Nightly's day starts; default: as in CTestConfig.cmake, else 00:00:00 UTC
#   DASHBOARD_OPTIONS           a list of arguments for cmake, such as -DCMAKE_C_FLAGS=--coverage
#   DASHBOARD_SHARD             K/N runs every Nth test, starting with the Kth; a shard may be empty

cmake_minimum_required(VERSION 4.4)

# ctest has a built-in address to fall back on, which must not receive the test output.
if(NOT CTEST_SUBMIT_URL MATCHES "^https?://[^/]")
  message(
    FATAL_ERROR
    "Refusing to submit without an explicit address: pass -DCTEST_SUBMIT_URL=https://HOST/submit.php?project=NAME"
  )
endif()
# The project's CTestConfig.cmake may overwrite the variable.
set(submit_url "${CTEST_SUBMIT_URL}")
string(STRIP "$ENV{CDASH_TOKEN}" token)
unset(ENV{CDASH_TOKEN})

function(set_default variable value)
  if("${${variable}}" STREQUAL "")
    set(${variable} "${value}" PARENT_SCOPE)
  endif()
endfunction()

set_default(CTEST_SOURCE_DIRECTORY .)
cmake_path(ABSOLUTE_PATH CTEST_SOURCE_DIRECTORY NORMALIZE)
set_default(CTEST_BINARY_DIRECTORY "${CTEST_SOURCE_DIRECTORY}/build/dashboard")
cmake_path(ABSOLUTE_PATH CTEST_BINARY_DIRECTORY NORMALIZE)
set_default(CTEST_CMAKE_GENERATOR "$ENV{CMAKE_GENERATOR}")
if(CMAKE_HOST_WIN32)
  set_default(CTEST_CMAKE_GENERATOR Ninja)
else()
  set_default(CTEST_CMAKE_GENERATOR "Unix Makefiles")
endif()
set_default(CTEST_CONFIGURATION_TYPE Debug)
set_default(DASHBOARD_MODEL Experimental)
# ctest would treat any other word as Experimental.
string(TOLOWER "${DASHBOARD_MODEL}" model)
if(NOT model MATCHES "^(experimental|nightly|continuous)$")
  message(FATAL_ERROR "DASHBOARD_MODEL is \"${DASHBOARD_MODEL}\", not Experimental, Nightly or Continuous")
endif()
set_default(CTEST_NIGHTLY_START_TIME "00:00:00 UTC")
cmake_host_system_information(RESULT host QUERY HOSTNAME)
set_default(CTEST_SITE "${host}")
foreach(tool IN ITEMS CTEST_COVERAGE_COMMAND CTEST_MEMORYCHECK_COMMAND)
  if(${tool})
    find_program(${tool}_PATH "${${tool}}" REQUIRED)
    set(${tool} "${${tool}_PATH}")
  endif()
endforeach()

set(coverage_option "")
if("${CTEST_TEST_COVERAGE_TOOL}" STREQUAL "LLVM-COV")
  # ctest_test() of 4.4 ignores the variable.
  set(coverage_option COVERAGE_TOOL LLVM-COV)
elseif(CTEST_TEST_COVERAGE_TOOL)
  message(FATAL_ERROR "CTEST_TEST_COVERAGE_TOOL is \"${CTEST_TEST_COVERAGE_TOOL}\", not LLVM-COV")
endif()

cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
set(selection PARALLEL_LEVEL ${cores})
set(build_name "${CMAKE_HOST_SYSTEM_NAME}-${CTEST_CONFIGURATION_TYPE}")
if(DEFINED DASHBOARD_SHARD)
  if(NOT DASHBOARD_SHARD MATCHES "^([1-9][0-9]*)/([1-9][0-9]*)$" OR CMAKE_MATCH_1 GREATER CMAKE_MATCH_2)
    message(FATAL_ERROR "DASHBOARD_SHARD is \"${DASHBOARD_SHARD}\", not K/N with K from 1 to N")
  endif()
  set(shard_number ${CMAKE_MATCH_1})
  set(shard_count ${CMAKE_MATCH_2})
  list(APPEND selection START ${shard_number} STRIDE ${shard_count})
  string(APPEND build_name "-shard${shard_number}of${shard_count}")
endif()
set_default(CTEST_BUILD_NAME "${build_name}")

set(steps "")
set(failed "")
macro(record_step step status)
  list(APPEND steps ${step})
  if(NOT "${status}" EQUAL 0)
    list(APPEND failed ${step})
  endif()
endmacro()

# Returns whether the suite has enabled tests, but the shard has none. ctest would run the whole suite for a
# START after the last test.
function(check_shard_is_empty out)
  execute_process(
    COMMAND "${CMAKE_CTEST_COMMAND}" -N -C "${CTEST_CONFIGURATION_TYPE}"
    WORKING_DIRECTORY "${CTEST_BINARY_DIRECTORY}"
    OUTPUT_VARIABLE listing
    ERROR_QUIET
  )
  string(REGEX REPLACE "\n[^\n]* \\(Disabled\\)" "" listing "${listing}")
  string(REGEX MATCHALL "\n *Test +#[0-9]+" entries "${listing}")
  set(${out} FALSE)
  foreach(entry IN LISTS entries)
    string(REGEX MATCH "[0-9]+" number "${entry}")
    math(EXPR shard "(${number} - 1) % ${shard_count} + 1")
    if(shard EQUAL shard_number)
      set(${out} FALSE)
      break()
    endif()
    set(${out} TRUE)
  endforeach()
  return(PROPAGATE ${out})
endfunction()

# Runs the coverage step for Clang in a second ctest, since a script of ctest 4.4 cannot name LLVM's tools.
function(run_llvm_coverage status_out)
  set(script "${CTEST_BINARY_DIRECTORY}/Testing/Temporary/coverage.cmake")
  file(WRITE "${script}" "ctest_start(APPEND)\nctest_coverage()\n")
  execute_process(
    COMMAND
      "${CMAKE_CTEST_COMMAND}" -S "${script}" "-DCTEST_SOURCE_DIRECTORY=${CTEST_SOURCE_DIRECTORY}"
      "-DCTEST_BINARY_DIRECTORY=${CTEST_BINARY_DIRECTORY}" "-DCTEST_SITE=${CTEST_SITE}"
      "-DCTEST_BUILD_NAME=${CTEST_BUILD_NAME}" "-DCTEST_NIGHTLY_START_TIME=${CTEST_NIGHTLY_START_TIME}"
      --overwrite CTestTestCoverageMergeExecutable=llvm-profdata --overwrite
      CTestTestCoverageDataExecutable=llvm-cov
    RESULT_VARIABLE ${status_out}
  )
  return(PROPAGATE ${status_out})
endfunction()

ctest_start(${DASHBOARD_MODEL})
# The commit is empty outside a repository, or without git.
execute_process(
  COMMAND git rev-parse --verify --quiet HEAD
  WORKING_DIRECTORY "${CTEST_SOURCE_DIRECTORY}"
  OUTPUT_VARIABLE commit
  OUTPUT_STRIP_TRAILING_WHITESPACE
  ERROR_QUIET
)
if(NOT commit STREQUAL "")
  set(CTEST_UPDATE_COMMAND git)
  ctest_update(VERSION_OVERRIDE "${commit}")
  list(APPEND steps Update)
endif()
ctest_configure(OPTIONS "${DASHBOARD_OPTIONS}" RETURN_VALUE status)
record_step(Configure "${status}")
if(NOT failed)
  ctest_build(PARALLEL_LEVEL ${cores} RETURN_VALUE status)
  record_step(Build "${status}")
endif()
set(is_empty_shard FALSE)
if(NOT failed AND DEFINED DASHBOARD_SHARD)
  check_shard_is_empty(is_empty_shard)
endif()
if(is_empty_shard)
  message("The shard ${DASHBOARD_SHARD} has no test to run")
elseif(NOT failed)
  ctest_test(${selection} ${coverage_option} RETURN_VALUE status CAPTURE_CMAKE_ERROR error)
  record_step(Test "${status}")
  record_step(Test "${error}")
  if(CTEST_TEST_COVERAGE_TOOL)
    run_llvm_coverage(status)
    record_step(Coverage "${status}")
  elseif(CTEST_COVERAGE_COMMAND)
    ctest_coverage(RETURN_VALUE status)
    record_step(Coverage "${status}")
  endif()
  if(CTEST_MEMORYCHECK_COMMAND OR CTEST_MEMORYCHECK_TYPE)
    ctest_memcheck(${selection} RETURN_VALUE status DEFECT_COUNT defects)
    record_step(MemCheck "${status}")
    record_step(MemCheck "${defects}")
  endif()
endif()
# Without PARTS, files left by another run in the same minute would be sent as well.
set(
  submission
  PARTS
  ${steps}
  Done
  RETURN_VALUE
  status
)
if(token STREQUAL "")
  ctest_submit(${submission} SUBMIT_URL "${submit_url}")
else()
  # Without QUIET, ctest --debug prints the header.
  ctest_submit(${submission} SUBMIT_URL "${submit_url}" HTTPHEADER "Authorization: Bearer ${token}" QUIET)
endif()
record_step(Submit "${status}")

if(failed)
  list(REMOVE_DUPLICATES failed)
  list(JOIN failed ", " failed)
  message(FATAL_ERROR "These steps failed: ${failed}")
endif()
