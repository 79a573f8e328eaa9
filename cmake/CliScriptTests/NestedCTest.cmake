# Runs in ctest, which does not expose its list of tests, and gets that list from a nested `ctest -N`.

# Returns an encoded <number>:<name> for each test below `root`, or NOTFOUND if ctest fails. With the `mode`
# "configured", the list has the tests that CMake added; with "current", also the new scripts and the cases.
function(_cliscript_query_tests root mode out)
  # The nested ctest has its own directory, so that it replaces none of the logs in `root`.
  set(test_directory "${root}/Testing/Temporary/CliScriptTests/${mode}")
  _cliscript_quote(quoted_root "${root}")
  file(
    CONFIGURE
    OUTPUT "${test_directory}/CTestTestfile.cmake"
    CONTENT "set_property(GLOBAL PROPERTY _CLISCRIPT_NESTED_MODE @mode@)\nsubdirs(@quoted_root@)\n"
    @ONLY
  )
  execute_process(
    COMMAND "${CMAKE_CTEST_COMMAND}" --test-dir "${test_directory}" -N -C "${CTEST_CONFIGURATION_TYPE}"
    OUTPUT_VARIABLE output
    ERROR_QUIET
    RESULT_VARIABLE status
    ENCODING UTF-8
  )
  set(tests NOTFOUND)
  if(status STREQUAL "0")
    string(REPLACE " (Disabled)\n" "\n" output "${output}")
    _cliscript_encode("${output}" output)
    string(REGEX MATCHALL "\n +Test +#[0-9]+: [^\n]*" tests "${output}")
    list(TRANSFORM tests REPLACE "\n +Test +#([0-9]+): " "\\1:")
  endif()
  set(${out} "${tests}" PARENT_SCOPE)
endfunction()

# Returns the directories in which ctest may have started, from the caller's CMAKE_CURRENT_BINARY_DIR upwards.
# ctest does not expose the actual one.
function(_cliscript_list_start_directories out)
  set(directories "")
  set(directory "${CMAKE_CURRENT_BINARY_DIR}")
  string(REGEX QUOTE top_pattern "${CMAKE_BINARY_DIR}")
  while(directory MATCHES "^${top_pattern}/.")
    list(APPEND directories "${directory}")
    cmake_path(GET directory PARENT_PATH directory)
  endwhile()
  set(${out} ${directories} "${CMAKE_BINARY_DIR}" PARENT_SCOPE)
endfunction()
