# Makes SUITE_SETUP and SUITE_TEARDOWN a ctest fixture. runner/cli/suite_fixture.h describes the runner's part.

# Sets these in the caller. All are empty if the call has no suite script.
#   suite_ENTRIES   the names of the setup's and the teardown's entry
#   suite_FIXTURE   the name of the fixture, and of the environment variable that has the suite's address
function(_cliscript_describe_suite)
  set(suite_ENTRIES "")
  set(suite_FIXTURE "")
  if(NOT "${arg_SUITE_SETUP}${arg_SUITE_TEARDOWN}" STREQUAL "")
    if(CMAKE_HOST_WIN32 OR (WIN32 AND runner_IS_EMULATED))
      _cliscript_fail("SUITE_SETUP and SUITE_TEARDOWN are not supported on Windows; use SETUP and TEARDOWN, or a ctest fixture of your own")
    endif()
    set(
      suite_ENTRIES
      "${search_PREFIX}suite-setup${search_SUFFIX}"
      "${search_PREFIX}suite-teardown${search_SUFFIX}"
    )
    _cliscript_require_unique_names("${suite_ENTRIES}" "SUITE_SETUP;SUITE_TEARDOWN")
    string(MD5 hash "${CMAKE_BINARY_DIR};${suite_ENTRIES}")
    set(suite_FIXTURE "CLISCRIPT_SUITE_${hash}")
  endif()
  return(PROPAGATE suite_ENTRIES suite_FIXTURE)
endfunction()

# Adds the two entries, with the caller's `command` and `properties`, and makes its `tests` require them.
function(_cliscript_add_suite_entries)
  set(phases setup teardown)
  set(roles FIXTURES_SETUP FIXTURES_CLEANUP)
  foreach(entry phase role IN ZIP_LISTS suite_ENTRIES phases roles)
    add_test(NAME "${entry}" COMMAND ${command} --suite-entry=${phase})
    cmake_language(EVAL CODE "set_tests_properties(\"\${entry}\" PROPERTIES ${properties})")
    # These describe the call's tests, and could hide a failure of an entry.
    foreach(property IN LISTS roles ITEMS WILL_FAIL PASS_REGULAR_EXPRESSION SKIP_REGULAR_EXPRESSION)
      set_property(TEST "${entry}" PROPERTY ${property})
    endforeach()
    set_property(TEST "${entry}" PROPERTY ${role} ${suite_FIXTURE})
    string(TOUPPER "arg_SUITE_${phase}" keyword)
    if(NOT "${${keyword}}" STREQUAL "")
      _cliscript_decode("${${keyword}}" script)
      set_property(TEST "${entry}" PROPERTY DEF_SOURCE_LINE "${script}:1")
    endif()
  endforeach()
  # Deferred, since the caller may still replace the property through TEST_LIST.
  _cliscript_quote(arguments ${suite_FIXTURE} "${tests}")
  cmake_language(EVAL CODE "cmake_language(DEFER CALL _cliscript_require_fixture${arguments})")
endfunction()

function(_cliscript_require_fixture fixture tests)
  set_property(TEST ${tests} APPEND PROPERTY FIXTURES_REQUIRED ${fixture})
endfunction()
