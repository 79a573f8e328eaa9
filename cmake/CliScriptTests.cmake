#[=======================================================================[.rst:
CliScriptTests
--------------

Tests command-line programs with txtar or Markdown scripts. Each script is one
ctest entry, or one for each case if it is a table.

.. command:: add_cli_script_tests

  .. code-block:: cmake

    add_cli_script_tests(<target>...
      [DIRECTORY <dir>...] [SCRIPTS <file>...] [EXCLUDE <glob>...]
      [PROGRAMS <name>=<path>...]
      [TEST_PREFIX <text>] [TEST_SUFFIX <text>] [TEST_LIST <variable>]
      [LABELS <label>...] [TIMEOUT <seconds>]
      [ENVIRONMENT <NAME>=<value>...] [PASS_ENVIRONMENT <NAME>...]
      [CONDITIONS <name>=<boolean>...]
      [SETUP <script>] [TEARDOWN <script>] [COMMANDS <dir>]
      [SUITE_SETUP <script>] [SUITE_TEARDOWN <script>]
      [LAUNCHER <command> <arg>...]
      [WRITABLE_DIRECTORIES <dir>...] [UNCONFINED]
      [DIALECT testscript|go] [EXTRA_ARGS <runner argument>...]
      [PROPERTIES <name> <value>...])

  For example, this makes ``tests/scripts/backup.txtar`` the test
  ``eon.backup``, in which ``exec eon`` runs the program just built::

    add_cli_script_tests(eon DIRECTORY tests/scripts SCRIPTS README.md)

  Every run of ctest finds the scripts and reads their directives again, so a
  change to them needs no build. The manual's ``docs/cmake.md`` describes each
  keyword.
#]=======================================================================]

if(CMAKE_VERSION VERSION_LESS 4.4)
  message(FATAL_ERROR "CliScriptTests requires CMake 4.4 or later, but this is CMake ${CMAKE_VERSION}")
endif()

include_guard(GLOBAL)
cmake_policy(VERSION 4.4)

include("${CMAKE_CURRENT_LIST_DIR}/CliScriptTests/Encoding.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/CliScriptTests/Arguments.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/CliScriptTests/Programs.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/CliScriptTests/Search.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/CliScriptTests/Discovery.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/CliScriptTests/Settings.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/CliScriptTests/BuildTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/CliScriptTests/Suite.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/CliScriptTests/Generation.cmake")

function(add_cli_script_tests)
  # PARSE_ARGV would keep a `;`, but drop an empty value, and join values after a `[` or a `\`.
  set(arguments "")
  set(index 0)
  while(index LESS ARGC)
    _cliscript_encode("${ARGV${index}}" argument)
    _cliscript_require_closed_expressions("${argument}")
    list(APPEND arguments "${argument}")
    math(EXPR index "${index} + 1")
  endwhile()
  # Each step sets variables that the later ones read: arg_*, runner_*, programs_*, search_*, suite_*, tests
  # and scripts.
  _cliscript_parse_arguments()
  _cliscript_describe_runner()
  _cliscript_describe_programs()
  _cliscript_describe_search()
  _cliscript_discover_tests(tests scripts)
  _cliscript_describe_suite()

  _cliscript_get_test_properties(properties)
  _cliscript_generate_call_files("${properties}" command)

  # ctest parses each test's call stack whenever it starts, so a helper function here would slow it down.
  foreach(test script IN ZIP_LISTS tests scripts)
    add_test(NAME "${test}" COMMAND ${command} "${script}")
    set_tests_properties("${test}" PROPERTIES DEF_SOURCE_LINE "${script}:1")
  endforeach()
  cmake_language(EVAL CODE "set_tests_properties(\${tests} PROPERTIES ${properties})")
  if(suite_FIXTURE)
    _cliscript_add_suite_entries()
  endif()

  if(tests MATCHES "[^-A-Za-z0-9_./:+;]")
    # Without this policy ctest splits such names. CMake reads it from the caller's directory, at its end.
    cmake_language(DEFER CALL cmake_policy SET CMP0110 NEW)
  endif()
  if(DEFINED arg_TEST_LIST)
    _cliscript_decode("${arg_TEST_LIST}" variable)
    set("${variable}" "${tests}" PARENT_SCOPE)
  endif()
endfunction()
