# Runs each time ctest starts, and updates the configured tests from the scripts. The runner reads the scripts of
# all calls at once, and answers with code that calls the functions here and in Tables.cmake.
#
# An error here stops ctest. A failing test would not be enough, since -L or -R could omit it.

include_guard(GLOBAL)
cmake_policy(VERSION 4.4)

include("${CMAKE_CURRENT_LIST_DIR}/Encoding.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/NestedCTest.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/RerunFailed.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Tables.cmake")

# Sets the variables of the call's settings file. Reads the caller's `directory` and `is_multi_config`.
macro(_cliscript_load_settings)
  set(variant "")
  if(is_multi_config)
    string(TOLOWER "-${CTEST_CONFIGURATION_TYPE}" variant)
  endif()
  include("${directory}/settings${variant}.cmake" OPTIONAL RESULT_VARIABLE settings_file)
  if(NOT settings_file)
    _cliscript_fail("${directory} has no settings for the configuration \"${CTEST_CONFIGURATION_TYPE}\"; give ctest a configuration that is built, such as -C Debug")
  endif()
endmacro()

# Runs before ctest reads the configured tests of the call whose files are in `directory`.
function(_cliscript_begin_call directory is_multi_config)
  _cliscript_load_settings()
  if(programs_NOTICE MATCHES "(.+)\n$")
    message("${CMAKE_MATCH_1}")
  endif()
  get_property(calls GLOBAL PROPERTY "_CLISCRIPT_CALLS ${manifest}")
  if(NOT calls)
    file(READ "${manifest}" manifest_text)
    string(REGEX MATCHALL "\ncall\t[^\n]*" calls "\n${manifest_text}")
    set_property(GLOBAL PROPERTY "_CLISCRIPT_CALLS ${manifest}" "${calls}")
    # The tests inherit this, so that their updates find each other's: see runner/cli/update_session.cpp.
    string(RANDOM LENGTH 16 run_id)
    set(ENV{CLISCRIPT_CTEST_RUN} "${run_id}")
    _cliscript_list_scripts()
  endif()
  # CMake leaves the files of a directory that the project no longer adds.
  if(NOT "\ncall\t${directory}" IN_LIST calls)
    _cliscript_fail("the build directory ${CMAKE_CURRENT_BINARY_DIR} is stale: the project no longer has its tests; remove it, and run ctest in ${CMAKE_BINARY_DIR}")
  endif()
  if(suite_FIXTURE)
    _cliscript_export_suite_address()
  endif()
  get_property(code GLOBAL PROPERTY "_CLISCRIPT_BEFORE ${directory}")
  if(NOT "${code}" STREQUAL "")
    cmake_language(EVAL CODE "${code}")
  endif()
endfunction()

# Gives the call's entries an address that no other run of ctest has, and that names this process as the owner.
function(_cliscript_export_suite_address)
  execute_process(
    COMMAND ${runner_COMMAND} --suite-entry=address
    OUTPUT_VARIABLE address
    COMMAND_ERROR_IS_FATAL ANY
  )
  set(ENV{${suite_FIXTURE}} "${address}")
endfunction()

# Runs after ctest has read those tests.
function(_cliscript_end_call directory is_multi_config)
  get_property(code GLOBAL PROPERTY "_CLISCRIPT_AFTER ${directory}")
  if(NOT "${code}" STREQUAL "")
    _cliscript_load_settings()
    cmake_language(EVAL CODE "${code}")
  endif()
endfunction()

# Reads the caller's settings and `manifest_text`.
function(_cliscript_list_scripts)
  get_property(nested_mode GLOBAL PROPERTY _CLISCRIPT_NESTED_MODE)
  if(nested_mode STREQUAL "configured")
    return()
  endif()
  list(GET runner_COMMAND -1 runner)
  if(NOT EXISTS "${runner}")
    _cliscript_fail("the runner is not built: ${runner} does not exist; build it first")
  endif()
  if(manifest_text MATCHES "\n\n$")
    _cliscript_complete_manifest()
  endif()
  execute_process(
    COMMAND ${runner_COMMAND} "--list-for-ctest=${manifest}"
    OUTPUT_VARIABLE listing
    RESULT_VARIABLE status
    ENCODING UTF-8
  )
  if(NOT status STREQUAL "0" OR NOT listing MATCHES "^# cliscript listing\n")
    _cliscript_fail("${runner} did not list the scripts of ${manifest}, and its exit status was: ${status}; build the project again")
  endif()
  cmake_language(EVAL CODE "${listing}")
  if(NOT nested_mode)
    _cliscript_renumber_failed_tests("${listing}")
  endif()
endfunction()

# Appends the test names that CMake could not list to the caller's `manifest_text`, and sets its `manifest` to a
# file with the result.
function(_cliscript_complete_manifest)
  _cliscript_list_start_directories(directories)
  foreach(directory IN LISTS directories)
    if(EXISTS "${directory}/CTestTestfile.cmake")
      set(root "${directory}")
    endif()
  endforeach()
  _cliscript_query_tests("${root}" configured tests)
  if(tests STREQUAL "NOTFOUND")
    _cliscript_fail("cannot check that test names are unique, since ctest -N fails in ${root}; correct its CTestTestfile.cmake or TEST_INCLUDE_FILES")
  endif()
  string(REGEX REPLACE "[0-9]+:([^;]*);?" "\\1\n" names "${tests}")
  _cliscript_decode("${names}" names)
  string(APPEND manifest_text "${names}")
  string(APPEND manifest ".complete")
  file(CONFIGURE OUTPUT "${manifest}" CONTENT "@manifest_text@" @ONLY)
  return(PROPAGATE manifest manifest_text)
endfunction()

# Stores a call's code until ctest reaches that call, which it never does if it started in another subdirectory.
function(_cliscript_store_listing directory before_code after_code)
  set_property(GLOBAL PROPERTY "_CLISCRIPT_BEFORE ${directory}" "${before_code}")
  set_property(GLOBAL PROPERTY "_CLISCRIPT_AFTER ${directory}" "${after_code}")
endfunction()

# Adds the test of a script that is new since CMake last ran.
function(_cliscript_add_test test script)
  _cliscript_quote(quoted_test "${test}")
  _cliscript_quote(command ${runner_COMMAND} "--options=${options_file}" "${script}")
  _cliscript_quote(location DEF_SOURCE_LINE "${script}:1" WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  cmake_language(
    EVAL CODE
      "add_test(${quoted_test}${command})\nset_tests_properties(${quoted_test} PROPERTIES${location}${properties})"
  )
  if(suite_FIXTURE)
    set_tests_properties("${test}" PROPERTIES FIXTURES_REQUIRED ${suite_FIXTURE})
  endif()
  if(NOT labels_file STREQUAL "")
    file(READ "${labels_file}" labels)
    set_tests_properties("${test}" PROPERTIES LABELS "${labels}")
    message("CliScriptTests: ${test} is not in TEST_LIST until the next build, so it may lack properties")
  endif()
endfunction()
