# Runs in ctest, and keeps --rerun-failed correct. That option selects tests by the numbers in LastTestsFailed.log,
# which shift when a script or a case is added or removed. ctest reads the log after the tests, so there is time
# to recompute the numbers from the names beside them.

# Reads the caller's `directory` and its settings. `listing` is the runner's answer.
function(_cliscript_renumber_failed_tests listing)
  get_property(is_nested GLOBAL PROPERTY _CLISCRIPT_IS_NESTED)
  if(is_nested)
    return()
  endif()
  # ctest does not expose the directory in which it started, so each candidate is checked.
  set(root "${CMAKE_CURRENT_BINARY_DIR}")
  string(REGEX QUOTE top_pattern "${CMAKE_BINARY_DIR}")
  while(root MATCHES "^${top_pattern}/.")
    _cliscript_renumber_log("${root}" "${listing}")
    cmake_path(GET root PARENT_PATH root)
  endwhile()
  _cliscript_renumber_log("${CMAKE_BINARY_DIR}" "${listing}")
endfunction()

# Renumbers the log of the runs that started in `root`, unless neither it nor the tests have changed since the
# last time.
function(_cliscript_renumber_log root listing)
  _cliscript_find_latest_log("${root}/Testing/Temporary" log)
  if(log STREQUAL "")
    return()
  endif()
  file(READ "${log}" entries)
  file(SHA1 "${manifest}" manifest_hash)
  string(SHA1 tests_hash "${manifest_hash}${listing}")
  set(work_directory "${root}/Testing/Temporary/CliScriptTests")
  if(EXISTS "${work_directory}/stamp")
    file(READ "${work_directory}/stamp" stamp)
    if(stamp STREQUAL "${tests_hash}${entries}")
      return()
    endif()
  endif()

  # The nested ctest has its own directory, so that it replaces none of the logs in `root`.
  _cliscript_quote(quoted_root "${root}")
  file(
    CONFIGURE
    OUTPUT "${work_directory}/CTestTestfile.cmake"
    CONTENT "set_property(GLOBAL PROPERTY _CLISCRIPT_IS_NESTED TRUE)\nsubdirs(@quoted_root@)\n"
    @ONLY
  )
  execute_process(
    COMMAND "${CMAKE_CTEST_COMMAND}" --test-dir "${work_directory}" -N -C "${CTEST_CONFIGURATION_TYPE}"
    OUTPUT_VARIABLE test_list
    ERROR_QUIET
    RESULT_VARIABLE status
    ENCODING UTF-8
  )
  # The outer ctest reads the same files, and reports their errors itself.
  if(status STREQUAL "0")
    _cliscript_renumber_entries("${entries}" "${test_list}" entries)
    file(WRITE "${log}" "${entries}")
    file(WRITE "${work_directory}/stamp" "${tests_hash}${entries}")
  endif()
endfunction()

# Returns the log that --rerun-failed reads, or an empty string. A dashboard run adds its tag to the name.
function(_cliscript_find_latest_log directory out)
  _cliscript_escape_glob("${directory}" literal_directory)
  file(GLOB logs "${literal_directory}/LastTestsFailed*.log")
  set(latest "")
  foreach(log IN LISTS logs)
    if("${log}" IS_NEWER_THAN "${latest}")
      set(latest "${log}")
    endif()
  endforeach()
  set(${out} "${latest}" PARENT_SCOPE)
endfunction()

# Returns the <number>:<name> lines of `entries` with the numbers from `test_list`, the output of ctest -N. A test
# that no longer exists is dropped; if none remains, --rerun-failed runs all tests.
function(_cliscript_renumber_entries entries test_list out)
  _cliscript_encode("${test_list}" test_list)
  string(REGEX MATCHALL "\n +Test +#[0-9]+: [^\n]*" lines "${test_list}")
  foreach(line IN LISTS lines)
    string(REGEX MATCH "#([0-9]+): (.*)" match "${line}")
    list(APPEND "numbers ${CMAKE_MATCH_2}" "${CMAKE_MATCH_1}")
  endforeach()

  _cliscript_encode("\n${entries}" entries)
  string(REGEX MATCHALL "\n[0-9]+:[^\n]*" names "${entries}")
  list(TRANSFORM names REPLACE "^\n[0-9]+:" "")
  list(REMOVE_DUPLICATES names)
  set(renumbered "")
  foreach(name IN LISTS names)
    foreach(number IN LISTS "numbers ${name}")
      string(APPEND renumbered "${number}:${name}\n")
    endforeach()
  endforeach()
  _cliscript_decode("${renumbered}" ${out})
  return(PROPAGATE ${out})
endfunction()
